package policies

import "slices"

// Amend returns the set with each kind of admitted put in or taken out.
func (s KindSet) Amend(admitted map[int]bool) KindSet {
	var edges []int // between two of them, all kinds fare alike
	for _, r := range s.ranges {
		edges = append(edges, r.first, r.last+1)
	}
	for kind := range admitted {
		edges = append(edges, kind, kind+1)
	}
	slices.Sort(edges)
	edges = slices.Compact(edges)
	var ranges []kindRange
	for i := 1; i < len(edges); i++ {
		span := kindRange{edges[i-1], edges[i] - 1}
		in, amended := admitted[span.first]
		switch {
		case !in && (amended || !s.Contains(span.first)):
		case len(ranges) > 0 && ranges[len(ranges)-1].last+1 == span.first:
			ranges[len(ranges)-1].last = span.last
		default:
			ranges = append(ranges, span)
		}
	}
	return KindSet{ranges: ranges}
}

// List returns the kinds in ascending order.
func (s KindSet) List() []int {
	var kinds []int
	for _, r := range s.ranges {
		for kind := r.first; kind <= r.last; kind++ {
			kinds = append(kinds, kind)
		}
	}
	return kinds
}
