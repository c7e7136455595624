package policies

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"gamerelay/relay/wire/tag"
)

const maxKind = math.MaxUint16

// KindSet is an immutable set of event kinds. The zero value is empty.
type KindSet struct {
	ranges []kindRange // ascending, with a gap between any two
}

type kindRange struct{ first, last int }

// ParseKinds reads a comma-separated list of kinds, inclusive ranges and the words "default" and
// "all", such as "default, 1, 30000-30010".
func ParseKinds(list string) (KindSet, error) {
	ranges, err := parseKindRanges(list)
	if err != nil {
		return KindSet{}, err
	}
	if len(ranges) == 0 {
		return KindSet{}, errors.New(`no kinds given: list some, or write "default" or "all"`)
	}
	slices.SortFunc(ranges, func(a, b kindRange) int { return cmp.Compare(a.first, b.first) })
	merged := []kindRange{ranges[0]}
	for _, next := range ranges[1:] {
		if previous := &merged[len(merged)-1]; next.first <= previous.last+1 {
			previous.last = max(previous.last, next.last)
		} else {
			merged = append(merged, next)
		}
	}
	return KindSet{ranges: merged}, nil
}

func parseKindRanges(list string) ([]kindRange, error) {
	var ranges []kindRange
	for item := range strings.SplitSeq(list, ",") {
		named, err := parseKindItem(strings.TrimSpace(item))
		if err != nil {
			return nil, err
		}
		ranges = append(ranges, named...)
	}
	return ranges, nil
}

func parseKindItem(item string) ([]kindRange, error) {
	switch item {
	case "":
		return nil, nil
	case "default":
		return parseKindRanges(defaultKinds)
	case "all":
		return []kindRange{{0, maxKind}}, nil
	}
	from, to, isRange := strings.Cut(item, "-")
	if !isRange {
		to = from
	}
	first, firstOK := tag.Decimal(strings.TrimSpace(from))
	last, lastOK := tag.Decimal(strings.TrimSpace(to))
	switch {
	case !firstOK || !lastOK:
		return nil, fmt.Errorf(`%q is not a kind, a range such as 3410-3441, "default" or "all"`, item)
	case max(first, last) > maxKind:
		return nil, fmt.Errorf("%q goes beyond the highest kind, %d", item, maxKind)
	case first > last:
		return nil, fmt.Errorf("range %q runs backwards: write %d-%d", item, last, first)
	}
	return []kindRange{{int(first), int(last)}}, nil
}

// Contains reports whether kind is in the set.
func (s KindSet) Contains(kind int) bool {
	i, _ := slices.BinarySearchFunc(s.ranges, kind, func(r kindRange, kind int) int { return cmp.Compare(r.last, kind) })
	return i < len(s.ranges) && s.ranges[i].first <= kind
}

// String lists the set as ascending kinds and ranges, in the syntax of ParseKinds.
func (s KindSet) String() string {
	items := make([]string, len(s.ranges))
	for i, r := range s.ranges {
		items[i] = strconv.Itoa(r.first)
		if r.last > r.first {
			items[i] += "-" + strconv.Itoa(r.last)
		}
	}
	return strings.Join(items, ",")
}

// MarshalText returns String.
func (s KindSet) MarshalText() ([]byte, error) { return []byte(s.String()), nil }

// UnmarshalText replaces the set with the result of ParseKinds. On an error the set is unchanged.
func (s *KindSet) UnmarshalText(text []byte) error {
	parsed, err := ParseKinds(string(text))
	if err != nil {
		return err
	}
	*s = parsed
	return nil
}

// IsAll reports whether the set has every kind.
func (s KindSet) IsAll() bool { return len(s.ranges) == 1 && s.ranges[0] == kindRange{0, maxKind} }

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
