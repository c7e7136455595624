package wire

import (
	"strconv"
	"strings"
)

// Address names the succession of versions of a replaceable or addressable event.
type Address struct {
	Kind   int
	Author Key
	D      string // empty for replaceable kinds
}

// Address returns the event's address; ok is false for kinds that have none.
// The first d tag counts, and a missing or valueless one means "".
func (e *Event) Address() (address Address, ok bool) {
	address = Address{Kind: e.Kind, Author: e.Packed.Author()}
	if !IsAddressable(e.Kind) {
		return address, IsReplaceable(e.Kind)
	}
	address.D = e.TagValue("d")
	return address, true
}

// ParseAddress reads the value of an a tag, kind:key:d. The d may hold colons.
func ParseAddress(text string) (Address, bool) {
	kindText, rest, _ := strings.Cut(text, ":")
	keyText, d, _ := strings.Cut(rest, ":")
	kind, err := strconv.ParseUint(kindText, 10, 16)
	author, isKey := ParseKey(keyText)
	hasAddress := IsAddressable(int(kind)) || IsReplaceable(int(kind)) && d == ""
	return Address{Kind: int(kind), Author: author, D: d}, err == nil && isKey && hasAddress
}
