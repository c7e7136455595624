package nipgm

import (
	"bytes"
	"crypto/sha256"
	"encoding/binary"
	"encoding/json/jsontext"
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"
	"unicode/utf16"
	"unicode/utf8"
)

// Value is JSON whose meaning is the game module's. The zero Value is an absent member, which counts as null.
type Value struct{ text jsontext.Value }

// UnmarshalJSONFrom keeps the text of the next value.
func (v *Value) UnmarshalJSONFrom(in *jsontext.Decoder) error {
	text, err := in.ReadValue()
	v.text = text.Clone()
	return err
}

// IsNull reports whether the value is null or absent.
func (v Value) IsNull() bool { return len(v.text) == 0 || v.text.Kind() == 'n' }

// Fingerprint stands for a value's meaning.
type Fingerprint [sha256.Size]byte

// Fingerprint is equal for two values exactly when JavaScript would hold them equal after JSON.parse
// and JSON.stringify: spacing, escapes and the order of names do not count, the last of a repeated
// name wins, numbers are doubles, and one too large for a double is null.
func (v Value) Fingerprint() Fingerprint {
	text := v.text
	if v.IsNull() {
		text = jsontext.Value("null")
	}
	meaning, _ := appendMeaning(nil, text)
	return sha256.Sum256(meaning)
}

// appendMeaning adds an unambiguous form of the first value in valid JSON, and returns what follows that
// value. It reads the text itself because jsontext turns every lone surrogate into the same character.
func appendMeaning(dst, text []byte) (meaning, rest []byte) {
	switch text[0] {
	case '{':
		return appendObject(dst, text)
	case '[':
		dst = append(dst, '[')
		for text = nextToken(text[1:]); text[0] != ']'; text = nextToken(text) {
			dst, text = appendMeaning(dst, text)
		}
		return append(dst, ']'), text[1:]
	case '"':
		units, rest := codeUnits(text)
		return appendString(dst, units), rest
	case 't', 'n':
		return append(dst, text[0]), text[len("true"):]
	case 'f':
		return append(dst, text[0]), text[len("false"):]
	}
	rest = bytes.TrimLeft(text, "0123456789+-.eE")
	number := parseNumber(string(text[:len(text)-len(rest)]))
	if math.IsInf(number, 0) {
		return append(dst, 'n'), rest
	}
	if number == 0 {
		return append(dst, '0'), rest // -0 too
	}
	return binary.BigEndian.AppendUint64(append(dst, '#'), math.Float64bits(number)), rest
}

// appendObject hashes each member, so that sorting does not copy nested values again at every level.
func appendObject(dst, text []byte) (meaning, rest []byte) {
	members, start := map[string]Fingerprint{}, len(dst)
	for text = nextToken(text[1:]); text[0] != '}'; text = nextToken(text) {
		name, rest := codeUnits(text)
		dst, text = appendMeaning(dst, nextToken(rest))
		members[string(name)], dst = sha256.Sum256(dst[start:]), dst[:start]
	}
	dst = append(dst, '{')
	for _, name := range slices.Sorted(maps.Keys(members)) {
		member := members[name]
		dst = append(appendString(dst, []byte(name)), member[:]...)
	}
	return append(dst, '}'), text[1:]
}

func appendString(dst, units []byte) []byte {
	return append(binary.AppendUvarint(append(dst, '"'), uint64(len(units))), units...)
}

// parseNumber returns the double nearest to a JSON number, or an infinity.
func parseNumber(literal string) float64 {
	// ParseFloat misplaces the point if thousands of digits cancel the exponent, so move it first.
	const harmlessLength = 100
	if len(literal) > harmlessLength {
		unsigned := strings.TrimPrefix(literal, "-")
		mantissa, power, _ := strings.Cut(strings.ToLower(unsigned), "e")
		whole, fraction, _ := strings.Cut(mantissa, ".")
		digits := strings.TrimLeft(whole+fraction, "0")
		exponent, _ := strconv.ParseInt(power, 10, 32) // 0 if absent, and clamped if huge
		literal = fmt.Sprintf("%s0.%s0e%d", literal[:len(literal)-len(unsigned)], digits, exponent+int64(len(digits)-len(fraction)))
	}
	number, _ := strconv.ParseFloat(literal, 64) // the only error left is an overflow, which gives the infinity
	return number
}

func nextToken(text []byte) []byte { return bytes.TrimLeft(text, ",: \t\r\n") }

var shortEscapes = [256]rune{'"': '"', '\\': '\\', '/': '/', 'b': '\b', 'f': '\f', 'n': '\n', 'r': '\r', 't': '\t'}

// codeUnits returns the string that text begins with as UTF-16, and what follows it.
func codeUnits(text []byte) (units, rest []byte) {
	for text = text[1:]; text[0] != '"'; {
		char, width := utf8.DecodeRune(text)
		switch {
		case char == '\\' && text[1] == 'u':
			unit, _ := strconv.ParseUint(string(text[2:6]), 16, 16) // valid JSON has four hex digits here
			char, width = rune(unit), 6
		case char == '\\':
			char, width = shortEscapes[text[1]], 2
		case char > 0xffff:
			var high rune
			high, char = utf16.EncodeRune(char)
			units = binary.BigEndian.AppendUint16(units, uint16(high))
		}
		units, text = binary.BigEndian.AppendUint16(units, uint16(char)), text[width:]
	}
	return units, text[1:]
}

// whole returns the value if it is a whole number from 0 to JavaScript's largest safe integer, or else NoNumber.
func (v Value) whole() int64 {
	if v.text.Kind() != '0' {
		return NoNumber
	}
	number := parseNumber(string(v.text))
	if number < 0 || number >= 1<<53 || number != math.Trunc(number) {
		return NoNumber
	}
	return int64(number)
}
