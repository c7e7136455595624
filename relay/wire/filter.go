package wire

import (
	"bytes"
	"encoding/json/jsontext"
	"slices"
	"sort"
	"strings"

	"github.com/nbd-wtf/go-nostr"
)

// NoLimit is the Limit of a filter that names none.
const NoLimit = -1

// Filter is a NIP-01 filter. Its lists are sorted and free of repeats; a nil
// list is no condition, and an empty one matches nothing. Get one from
// Everything, FilterFromNostr or the decoder: the zero Filter matches next to nothing.
type Filter struct {
	IDs          []ID
	Authors      []Key
	Kinds        []int
	Tags         []TagFilter
	Since, Until int64 // both inclusive
	Limit        int
}

// TagFilter asks for a tag whose first value is one of Values. Name and Values
// are escaped as Packed.TagValues yields them.
type TagFilter struct {
	Name   string
	Values []string
}

// Everything returns the filter {}.
func Everything() Filter { return Filter{Until: MaxTime, Limit: NoLimit} }

// Tag returns the values asked for under a tag name, or nil.
func (f *Filter) Tag(name string) []string {
	for _, tag := range f.Tags {
		if tag.Name == name {
			return tag.Values
		}
	}
	return nil
}

// HasKind reports whether the filter lets the kind through.
func (f *Filter) HasKind(kind int) bool {
	_, found := slices.BinarySearch(f.Kinds, kind)
	return found || f.Kinds == nil
}

// Matches reports whether the event meets every condition. Limit is not one.
func (f *Filter) Matches(event Packed) bool {
	if !f.matchesFields(event) {
		return false
	}
	for i := range f.Tags {
		if !f.Tags[i].matches(event) {
			return false
		}
	}
	return true
}

func (f *Filter) matchesFields(event Packed) bool {
	created := event.CreatedAt()
	return created >= f.Since && created <= f.Until && f.HasKind(event.Kind()) &&
		allows(f.IDs, event.ID()) && allows(f.Authors, event.Author())
}

func compare32[T ID | Key](a, b T) int { return bytes.Compare(a[:], b[:]) }

func allows[T ID | Key](list []T, value T) bool {
	if list == nil {
		return true
	}
	_, found := slices.BinarySearchFunc(list, value, compare32)
	return found
}

func (t *TagFilter) matches(event Packed) bool {
	for name, value := range event.TagValues() {
		if string(name) == t.Name && t.has(value) {
			return true
		}
	}
	return false
}

func (t *TagFilter) has(value []byte) bool {
	// Unlike slices.BinarySearch, this does not copy value to the heap.
	at := sort.Search(len(t.Values), func(i int) bool { return t.Values[i] >= string(value) })
	return at < len(t.Values) && t.Values[at] == string(value)
}

// normalize sorts the lists, and drops repeats and kinds that no event can have.
func (f *Filter) normalize() {
	slices.SortFunc(f.IDs, compare32)
	slices.SortFunc(f.Authors, compare32)
	slices.Sort(f.Kinds)
	f.IDs, f.Authors = slices.Compact(f.IDs), slices.Compact(f.Authors)
	f.Kinds = slices.DeleteFunc(slices.Compact(f.Kinds), func(kind int) bool { return kind < 0 || kind > maxKind })
	for i := range f.Tags {
		slices.Sort(f.Tags[i].Values)
		f.Tags[i].Values = slices.Compact(f.Tags[i].Values)
	}
	slices.SortFunc(f.Tags, func(a, b TagFilter) int { return strings.Compare(a.Name, b.Name) })
	f.Since, f.Until = max(f.Since, 0), min(f.Until, MaxTime)
}

// FilterFromNostr converts one of go-nostr's filters, ignoring its Search.
// Values that no event can have are left out.
func FilterFromNostr(from nostr.Filter) Filter {
	f := Everything()
	f.IDs, f.Authors = keepValid(from.IDs, ParseID), keepValid(from.Authors, ParseKey)
	f.Kinds = slices.Clone(from.Kinds)
	for name, values := range from.Tags {
		if values != nil {
			escapedName, _ := escape(name)
			f.Tags = append(f.Tags, TagFilter{Name: escapedName, Values: keepValid(values, escape)})
		}
	}
	if from.Since != nil {
		f.Since = int64(*from.Since)
	}
	if from.Until != nil {
		f.Until = int64(*from.Until)
	}
	if from.Limit > 0 || from.LimitZero {
		f.Limit = max(from.Limit, 0)
	}
	f.normalize()
	return f
}

func keepValid[T ID | Key | string](texts []string, parse func(string) (T, bool)) []T {
	if texts == nil {
		return nil
	}
	values := make([]T, 0, len(texts))
	for _, text := range texts {
		if value, ok := parse(text); ok {
			values = append(values, value)
		}
	}
	return values
}

func escape(text string) (string, bool) {
	quoted, err := jsontext.AppendQuote(nil, text)
	return string(quoted[1 : len(quoted)-1]), err == nil
}

// Footprint estimates the bytes that the filter takes while it is subscribed.
func (f *Filter) Footprint() int {
	const perFilter, perValue = 400, 96
	bytes := perFilter + perValue*(len(f.IDs)+len(f.Authors)+len(f.Kinds))
	for _, tag := range f.Tags {
		bytes += perValue + len(tag.Name)
		for _, value := range tag.Values {
			bytes += perValue + len(value)
		}
	}
	return bytes
}
