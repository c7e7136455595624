package nipgm

import (
	"bytes"
	"crypto/sha256"
	"encoding/binary"
	"maps"
	"math"
	"slices"
	"strconv"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/go-json-experiment/json/jsontext"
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
	sum, _ := fingerprint(text)
	return sum
}

// fingerprint takes valid JSON without leading space, and also returns what follows its first value.
// It reads the text itself because jsontext turns every lone surrogate into the same character.
func fingerprint(text []byte) (Fingerprint, []byte) {
	switch text[0] {
	case '{':
		return fingerprintObject(text)
	case '[':
		summary := []byte{'['}
		for text = nextToken(text[1:]); text[0] != ']'; text = nextToken(text) {
			var element Fingerprint
			element, text = fingerprint(text)
			chained := sha256.Sum256(append(summary, element[:]...))
			summary = append(summary[:1], chained[:]...)
		}
		return sha256.Sum256(summary), text[1:]
	case '"':
		units, rest := codeUnits(text)
		return sha256.Sum256(units), rest
	}
	end := bytes.IndexAny(text, ",]} \t\r\n")
	if end < 0 {
		end = len(text)
	}
	return fingerprintLiteral(text[:end]), text[end:]
}

func fingerprintObject(text []byte) (Fingerprint, []byte) {
	members := map[string]Fingerprint{}
	for text = nextToken(text[1:]); text[0] != '}'; text = nextToken(text) {
		name, rest := codeUnits(text)
		members[string(name)], text = fingerprint(nextToken(rest))
	}
	summary := []byte{'{'}
	for _, name := range slices.Sorted(maps.Keys(members)) {
		member := members[name]
		summary = binary.AppendUvarint(summary, uint64(len(name)))
		summary = append(append(summary, name...), member[:]...)
	}
	return sha256.Sum256(summary), text[1:]
}

func fingerprintLiteral(literal []byte) Fingerprint {
	number, err := strconv.ParseFloat(string(literal), 64)
	switch {
	case math.IsInf(number, 0):
		return sha256.Sum256([]byte("null"))
	case err != nil: // true, false or null
		return sha256.Sum256(literal)
	case number == 0:
		number = 0 // not -0
	}
	return sha256.Sum256(binary.BigEndian.AppendUint64([]byte{'#'}, math.Float64bits(number)))
}

func nextToken(text []byte) []byte { return bytes.TrimLeft(text, ",: \t\r\n") }

var shortEscapes = [256]rune{'"': '"', '\\': '\\', '/': '/', 'b': '\b', 'f': '\f', 'n': '\n', 'r': '\r', 't': '\t'}

// codeUnits returns the string that text begins with as a quote and then UTF-16, and what follows it.
func codeUnits(text []byte) (units, rest []byte) {
	units = append(make([]byte, 0, 32), '"')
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

// whole returns the value if it is a whole number from 0 to JavaScript's largest safe integer.
func (v Value) whole() (int64, bool) {
	number, err := strconv.ParseFloat(string(v.text), 64)
	if err != nil || number < 0 || number >= 1<<53 || number != math.Trunc(number) {
		return 0, false
	}
	return int64(number), true
}
