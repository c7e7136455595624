// Package fields writes and reads the values that views store: numbers and byte
// strings, one after another, with no names.
package fields

import "encoding/binary"

// AppendNumbers appends numbers that are not negative, as varints.
func AppendNumbers[T int64 | uint64](dst []byte, numbers ...T) []byte {
	for _, n := range numbers {
		dst = binary.AppendUvarint(dst, uint64(n))
	}
	return dst
}

// Flag is the number that stands for a bool.
func Flag(set bool) int64 {
	if set {
		return 1
	}
	return 0
}

// AppendBytes appends the field after its length.
func AppendBytes[T ~string | ~[]byte](dst []byte, field T) []byte {
	return append(AppendNumbers(dst, int64(len(field))), field...)
}

// AppendTexts is AppendBytes for each of the texts.
func AppendTexts(dst []byte, texts ...string) []byte {
	for _, text := range texts {
		dst = AppendBytes(dst, text)
	}
	return dst
}

// Reader is the unread rest of a value. It trusts the value, and what it returns shares its memory.
type Reader []byte

// Take reads a field of a known size.
func (r *Reader) Take(size int) []byte {
	taken := (*r)[:size:size]
	*r = (*r)[size:]
	return taken
}

// Number reads one number of AppendNumbers. Past the end it gives zero.
func (r *Reader) Number() int64 { return int64(r.Unsigned()) }

// Unsigned is Number for a uint64.
func (r *Reader) Unsigned() uint64 {
	n, size := binary.Uvarint(*r)
	*r = (*r)[size:]
	return n
}

// Bytes reads a field of AppendBytes. An empty one is nil, as is one past the end.
func (r *Reader) Bytes() []byte {
	if size := r.Number(); size > 0 {
		return r.Take(int(size))
	}
	return nil
}

// Text is Bytes as a string, which has its own memory.
func (r *Reader) Text() string { return string(r.Bytes()) }
