package wire

import (
	"encoding/binary"
	"slices"
)

const hexDigits = "0123456789abcdef"

// lowerHex maps a lowercase hex digit to its value, and any other byte to 0xff.
var lowerHex = func() (table [256]byte) {
	for i := range table {
		table[i] = 0xff
	}
	for value, digit := range []byte(hexDigits) {
		table[digit] = byte(value)
	}
	return table
}()

// decodeHex fills dst from text. Unlike encoding/hex it refuses uppercase,
// which would give one key many spellings.
func decodeHex[T string | []byte](dst []byte, text T) bool {
	if len(text) != 2*len(dst) {
		return false
	}
	var seen byte
	for i := range dst {
		high, low := lowerHex[text[2*i]], lowerHex[text[2*i+1]]
		dst[i] = high<<4 | low
		seen |= high | low
	}
	return seen <= 0x0f
}

// hexPairs maps a byte to its two digits, the first in the low half.
var hexPairs = func() (table [256]uint16) {
	for i := range table {
		table[i] = uint16(hexDigits[i>>4]) | uint16(hexDigits[i&15])<<8
	}
	return table
}()

// appendHex is for ids, keys and signatures, whose lengths are multiples of four.
// With encoding/hex they take a tenth of the time of sending a stored event.
func appendHex(dst, src []byte) []byte {
	start := len(dst)
	dst = slices.Grow(dst, 2*len(src))[:start+2*len(src)]
	for text := dst[start:]; len(src) >= 4 && len(text) >= 8; src, text = src[4:], text[8:] {
		binary.LittleEndian.PutUint64(text, uint64(hexPairs[src[0]])|uint64(hexPairs[src[1]])<<16|
			uint64(hexPairs[src[2]])<<32|uint64(hexPairs[src[3]])<<48)
	}
	return dst
}
