package wire

import (
	"bytes"
	"crypto/sha256"
	"encoding/binary"
	"iter"
	"strconv"
)

// Packed is an event with its fixed fields in binary, and its tags and content
// in the JSON that its id was hashed over. Sending one is a copy and a little
// hex, and matching one needs no decoding.
//
//	0    32       64    128          133    135           139
//	| id | pubkey | sig | created_at | kind | length of t | t: tags | content |
type Packed []byte

const (
	authorAt  = 32
	sigAt     = 64
	createdAt = 128
	kindAt    = 133
	tagsLenAt = 135
	tagsAt    = 139
)

// ID returns the event's id.
func (p Packed) ID() ID { return ID(p[:authorAt]) }

// Author returns the event's public key.
func (p Packed) Author() Key { return Key(p[authorAt:sigAt]) }

// Sig returns the event's signature.
func (p Packed) Sig() [64]byte { return [64]byte(p[sigAt:createdAt]) }

// CreatedAt returns the event's creation time in Unix seconds.
func (p Packed) CreatedAt() int64 {
	return int64(p[createdAt])<<32 | int64(binary.BigEndian.Uint32(p[createdAt+1:]))
}

// Kind returns the event's kind.
func (p Packed) Kind() int { return int(binary.BigEndian.Uint16(p[kindAt:])) }

func (p Packed) tagsJSON() []byte {
	return p[tagsAt : tagsAt+binary.BigEndian.Uint32(p[tagsLenAt:])]
}

func (p Packed) contentJSON() []byte { return p[tagsAt+len(p.tagsJSON()):] }

// header is the fixed part of a Packed while it is being filled in.
type header [tagsAt]byte

func (h *header) pack(created int64, kind int, tagsJSON, contentJSON []byte) Packed {
	h[createdAt] = byte(created >> 32)
	binary.BigEndian.PutUint32(h[createdAt+1:], uint32(created))
	binary.BigEndian.PutUint16(h[kindAt:], uint16(kind))
	binary.BigEndian.PutUint32(h[tagsLenAt:], uint32(len(tagsJSON)))
	p := make(Packed, 0, len(h)+len(tagsJSON)+len(contentJSON))
	return append(append(append(p, h[:]...), tagsJSON...), contentJSON...)
}

// JSONSize is the number of bytes that AppendJSON adds.
func (p Packed) JSONSize() int {
	const names = len(`{"id":"","pubkey":"","created_at":,"kind":,"tags":,"content":,"sig":""}`)
	return names + 2*createdAt + digits(p.CreatedAt()) + digits(int64(p.Kind())) + len(p) - tagsAt
}

func digits(n int64) (count int) {
	for count = 1; n >= 10; n /= 10 {
		count++
	}
	return count
}

// AppendJSON appends the event as a JSON object with its seven fields.
func (p Packed) AppendJSON(dst []byte) []byte {
	dst = appendHex(append(dst, `{"id":"`...), p[:authorAt])
	dst = appendHex(append(dst, `","pubkey":"`...), p[authorAt:sigAt])
	dst = strconv.AppendInt(append(dst, `","created_at":`...), p.CreatedAt(), 10)
	dst = strconv.AppendInt(append(dst, `,"kind":`...), int64(p.Kind()), 10)
	dst = append(append(dst, `,"tags":`...), p.tagsJSON()...)
	dst = append(append(dst, `,"content":`...), p.contentJSON()...)
	dst = appendHex(append(dst, `,"sig":"`...), p[sigAt:createdAt])
	return append(dst, `"}`...)
}

// MarshalJSON returns the bytes of AppendJSON.
func (p Packed) MarshalJSON() ([]byte, error) {
	return p.AppendJSON(make([]byte, 0, p.JSONSize())), nil
}

// HasOwnID reports whether the id is the NIP-01 hash of the other fields.
func (p Packed) HasOwnID() bool {
	var start [96]byte
	text := appendHex(append(start[:0], `[0,"`...), p[authorAt:sigAt])
	text = strconv.AppendInt(append(text, `",`...), p.CreatedAt(), 10)
	text = strconv.AppendInt(append(text, ','), int64(p.Kind()), 10)
	hash := sha256.New()
	hash.Write(append(text, ','))
	hash.Write(p.tagsJSON())
	hash.Write([]byte{','})
	hash.Write(p.contentJSON())
	hash.Write([]byte{']'})
	return ID(hash.Sum(start[:0])) == p.ID()
}

// elements yields each string of each tag, still escaped, with its position in the tag.
func (p Packed) elements() iter.Seq2[int, []byte] {
	return func(yield func(int, []byte) bool) {
		rest, position := p.tagsJSON(), 0
		for len(rest) > 0 {
			if rest[0] != '"' {
				if rest[0] == '[' {
					position = 0
				}
				rest = rest[1:]
				continue
			}
			end := closingQuote(rest)
			if !yield(position, rest[1:end]) {
				return
			}
			rest, position = rest[end+1:], position+1
		}
	}
}

// closingQuote returns the index of the quote that ends the string at text[0].
func closingQuote(text []byte) int {
	for end := 0; ; {
		end += 1 + bytes.IndexByte(text[end+1:], '"')
		if !isEscaped(text, end) {
			return end
		}
	}
}

// isEscaped reports whether text[at] follows an odd number of backslashes. Text must not start with one.
func isEscaped(text []byte, at int) (escaped bool) {
	for ; text[at-1] == '\\'; at-- {
		escaped = !escaped
	}
	return escaped
}

// Recipients yields the keys in the p tags.
func (p Packed) Recipients() iter.Seq[Key] {
	return func(yield func(Key) bool) {
		for name, value := range p.TagValues() {
			var key Key
			if string(name) == "p" && decodeHex(key[:], value) && !yield(key) {
				return
			}
		}
	}
}

// TagValues yields the name and first value of each tag that has a value, both
// escaped as in JSON and without their quotes.
func (p Packed) TagValues() iter.Seq2[[]byte, []byte] {
	return func(yield func(name, value []byte) bool) {
		var name []byte
		for position, text := range p.elements() {
			if position == 0 {
				name = text
			} else if position == 1 && !yield(name, text) {
				return
			}
		}
	}
}
