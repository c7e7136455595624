package sashite

// IsABI reports whether s can name a module's interface: ^[!-~]{1,64}$.
func IsABI(s string) bool { return isABI(s) }
