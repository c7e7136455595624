package sashite

import (
	"errors"
	"strings"

	"gamerelay/relay/wire/tag"
)

const (
	maxTokenLength = 32
	maxABILength   = 64
)

var errGameTag = errors.New("exactly one game tag is required: a lowercase letter, then at most 31 lowercase letters or digits")

// IsGame reports whether s is a game identifier: ^[a-z][a-z0-9]{0,31}$.
func IsGame(s string) bool {
	return len(s) <= maxTokenLength && isWord(s)
}

// IsObjective reports whether s is an objective: ^[a-z][a-z0-9]*(\.[a-z][a-z0-9]*)*$, at most 32 long.
func IsObjective(s string) bool {
	if len(s) > maxTokenLength {
		return false
	}
	for word := range strings.SplitSeq(s, ".") {
		if !isWord(word) {
			return false
		}
	}
	return true
}

// IsTheme reports whether s is a puzzle theme: ^[a-z][a-z0-9]*(-[a-z0-9]+)*$.
func IsTheme(s string) bool {
	return isWordWith(s, "-") && !strings.HasSuffix(s, "-") && !strings.Contains(s, "--")
}

// isVerdict matches ^[a-z][a-z0-9_]{0,31}$.
func isVerdict(s string) bool {
	return len(s) <= maxTokenLength && isWordWith(s, "_")
}

// isWord matches ^[a-z][a-z0-9]*$.
func isWord(s string) bool { return isWordWith(s, "") }

// isWordWith is isWord with the characters of extra allowed after the first.
func isWordWith(s, extra string) bool {
	for i := range len(s) {
		c := s[i]
		if 'a' <= c && c <= 'z' {
			continue
		}
		digit := '0' <= c && c <= '9'
		if i == 0 || !digit && strings.IndexByte(extra, c) < 0 {
			return false
		}
	}
	return s != ""
}

// IsABI matches ^[!-~]{1,64}$.
func IsABI(s string) bool {
	return s != "" && len(s) <= maxABILength &&
		!strings.ContainsFunc(s, func(r rune) bool { return r < '!' || r > '~' })
}

// isPositive matches ^[1-9][0-9]*$.
func isPositive(s string) bool {
	return tag.IsDigits(s) && s[0] != '0'
}
