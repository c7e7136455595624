package wire

import (
	"bytes"
	"cmp"
	"slices"
	"sort"
)

// Probe is one event made ready to meet many filters: its tags are read and
// sorted once, so that a filter costs the same however many there are.
// The zero Probe is ready for Reset.
type Probe struct {
	event  Packed
	tags   []tagValue
	sorted bool
}

type tagValue struct{ name, value []byte }

// Reset makes the probe stand for another event, or with nil lets go of the last.
func (p *Probe) Reset(event Packed) {
	clear(p.tags)
	p.event, p.tags, p.sorted = event, p.tags[:0], false
}

// Meets gives the answer of filter.Matches.
func (p *Probe) Meets(filter *Filter) bool {
	if !filter.matchesFields(p.event) {
		return false
	}
	for i := range filter.Tags {
		if !p.hasAny(&filter.Tags[i]) {
			return false
		}
	}
	return true
}

// hasAny walks the shorter of the two lists and searches the other.
func (p *Probe) hasAny(wanted *TagFilter) bool {
	if !p.sorted {
		for name, value := range p.event.TagValues() {
			p.tags = append(p.tags, tagValue{name, value})
		}
		slices.SortFunc(p.tags, func(a, b tagValue) int { return cmp.Or(bytes.Compare(a.name, b.name), bytes.Compare(a.value, b.value)) })
		p.sorted = true
	}
	if len(p.tags) <= len(wanted.Values) {
		return slices.ContainsFunc(p.tags, func(t tagValue) bool { return string(t.name) == wanted.Name && wanted.has(t.value) })
	}
	return slices.ContainsFunc(wanted.Values, func(value string) bool {
		at := sort.Search(len(p.tags), func(i int) bool {
			t := p.tags[i]
			return string(t.name) > wanted.Name || string(t.name) == wanted.Name && string(t.value) >= value
		})
		return at < len(p.tags) && string(p.tags[at].name) == wanted.Name && string(p.tags[at].value) == value
	})
}
