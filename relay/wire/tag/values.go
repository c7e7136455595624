package tag

import (
	"math"
	"strconv"
	"strings"
)

// notHex is 0 for the lowercase hex digits and 1 for every other byte. Ids are random, so a
// comparison per character would be mispredicted half of the time.
var notHex = func() (table [256]byte) {
	for c := range table {
		if strings.IndexByte("0123456789abcdef", byte(c)) < 0 {
			table[c] = 1
		}
	}
	return table
}()

// IsHex32 reports whether s is 64 lowercase hex digits: an event id, a public key or a SHA-256.
func IsHex32(s string) bool {
	if len(s) != 64 {
		return false
	}
	var bad byte
	for i := 0; i < 64; i += 4 {
		bad |= notHex[s[i]] | notHex[s[i+1]] | notHex[s[i+2]] | notHex[s[i+3]]
	}
	return bad == 0
}

// IsDigits reports whether s is one or more decimal digits, with no sign.
func IsDigits(s string) bool {
	for i := range len(s) {
		if s[i] < '0' || s[i] > '9' {
			return false
		}
	}
	return s != ""
}

// Decimal reads s as unsigned decimal digits. ok is false for anything else and beyond int64.
func Decimal(s string) (n int64, ok bool) {
	if !IsDigits(s) {
		return 0, false
	}
	n, err := strconv.ParseInt(s, 10, 64)
	if err != nil {
		return 0, false
	}
	return n, true
}

// Address is the coordinate of a replaceable or addressable event, as written in an a tag.
type Address struct {
	Kind   int
	PubKey string
	D      string // may be empty or contain colons
}

// ParseAddress reads kind:pubkey:d. It returns the zero Address and false for anything else.
func ParseAddress(s string) (Address, bool) {
	digits, rest, _ := strings.Cut(s, ":")
	pubKey, d, complete := strings.Cut(rest, ":")
	kind, ok := Decimal(digits)
	if !complete || !ok || kind > math.MaxUint16 || !IsHex32(pubKey) {
		return Address{}, false
	}
	return Address{Kind: int(kind), PubKey: pubKey, D: d}, true
}

// String returns the address as kind:pubkey:d.
func (a Address) String() string {
	return strconv.Itoa(a.Kind) + ":" + a.PubKey + ":" + a.D
}
