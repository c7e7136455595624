package wire

import (
	"iter"
	"slices"

	"github.com/cespare/xxhash/v2"
)

// Term is a hash of one indexed fact about an event: its id, author or kind,
// or the value of one of its tags. The store and the live index both file by
// terms. Two facts may share one, so whatever a term finds is then matched in full.
// Terms are part of the on-disk format.
type Term uint64

// IsIndexedTag reports whether tags of this name have terms: single letters,
// and "game", by which NIP-GM clients list lobbies.
func IsIndexedTag(name string) bool {
	return len(name) == 1 && name[0]|0x20 >= 'a' && name[0]|0x20 <= 'z' || name == "game"
}

// term mixes a field's mark into the hash of a value.
func term(mark, hash uint64) Term { return Term(hash + mark*0x9e3779b97f4a7c15) }

// tagMark includes the name's length, so that "g" and "game" differ.
func tagMark[T string | []byte](name T) uint64 { return uint64(name[0]) + uint64(len(name))<<8 }

// IDTerm is the term of an event's id.
func IDTerm(id ID) Term { return term(1, xxhash.Sum64(id[:])) }

// AuthorTerm is the term of an event's author.
func AuthorTerm(author Key) Term { return term(2, xxhash.Sum64(author[:])) }

// KindTerm is the term of an event's kind.
func KindTerm(kind int) Term { return term(3, uint64(kind)) }

// TagTerm is the term of an indexed tag and its escaped value.
func TagTerm(name, value string) Term {
	return term(tagMark(name), xxhash.Sum64String(value))
}

// TagTerms yields the name and term of each indexed tag, repeats included.
func (p Packed) TagTerms() iter.Seq2[[]byte, Term] {
	return func(yield func([]byte, Term) bool) {
		for name, value := range p.TagValues() {
			if !IsIndexedTag(string(name)) {
				continue
			}
			if !yield(name, term(tagMark(name), xxhash.Sum64(value))) {
				return
			}
		}
	}
}

// Condition is one indexed field of a filter: an event that matches the filter
// has at least one of its Terms.
type Condition struct {
	Field string // FieldIDs, FieldAuthors, FieldKinds, or a tag name
	Terms []Term // sorted, without repeats
}

// The fields of a filter that are not tags.
const (
	FieldIDs     = "ids"
	FieldAuthors = "authors"
	FieldKinds   = "kinds"
)

// Conditions returns the filter's indexed fields, the one that usually matches
// the fewest events first.
func (f *Filter) Conditions() []Condition {
	var all []Condition
	if f.IDs != nil {
		all = append(all, condition(FieldIDs, f.IDs, IDTerm))
	}
	for _, tag := range f.Tags {
		if IsIndexedTag(tag.Name) {
			all = append(all, condition(tag.Name, tag.Values, func(value string) Term { return TagTerm(tag.Name, value) }))
		}
	}
	if f.Authors != nil {
		all = append(all, condition(FieldAuthors, f.Authors, AuthorTerm))
	}
	if f.Kinds != nil {
		all = append(all, condition(FieldKinds, f.Kinds, KindTerm))
	}
	slices.SortStableFunc(all, func(a, b Condition) int { return breadth(a.Field) - breadth(b.Field) })
	return all
}

func condition[T ID | Key | int | string](field string, values []T, termOf func(T) Term) Condition {
	terms := make([]Term, len(values))
	for i, value := range values {
		terms[i] = termOf(value)
	}
	slices.Sort(terms)
	return Condition{Field: field, Terms: slices.Compact(terms)}
}

// breadth ranks fields by how many events share one value. A GM authors most
// events of all its games, so the recipient comes before the author.
func breadth(field string) int {
	switch field {
	case FieldIDs:
		return 0
	case "e":
		return 1
	case "E", "d", "a", "A", "x":
		return 2
	case "p", "P":
		return 3
	case FieldAuthors:
		return 4
	case FieldKinds:
		return 6
	}
	return 5
}

// IsNarrow reports whether the filter names ids, authors or an indexed tag.
func (f *Filter) IsNarrow() bool {
	return f.IDs != nil || f.Authors != nil ||
		slices.ContainsFunc(f.Tags, func(tag TagFilter) bool { return IsIndexedTag(tag.Name) })
}
