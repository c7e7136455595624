package keyspace

import (
	"crypto/sha256"
	"slices"
)

// TermSize is the width of a Term in bytes.
const TermSize = 16

// Term is the hash of one fact that a list can be filtered by, so it is safe in a key whatever a user wrote.
type Term [TermSize]byte

// TermOf returns the term for a value. Each view has its own bytes for its kinds of fact.
func TermOf[T ~string | ~[]byte](fact byte, value T) Term {
	hash := sha256.Sum256(append([]byte{fact}, value...))
	return Term(hash[:])
}

// HasTerms reports whether held, which is terms laid end to end, has all that are wanted.
func HasTerms(held []byte, wanted []Term) bool {
	return !slices.ContainsFunc(wanted, func(term Term) bool {
		for candidate := range slices.Chunk(held, TermSize) {
			if Term(candidate) == term {
				return false
			}
		}
		return true
	})
}
