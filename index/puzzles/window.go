package puzzles

import (
	"bytes"
	"slices"

	"gamerelay/index/keyspace"
	"gamerelay/relay/store/kv"
)

func comparePositions(a, b position) int { return bytes.Compare(a[:], b[:]) }

// endOfList is after every position.
var endOfList = position(bytes.Repeat([]byte{0xff}, len(position{})))

// window is all the positions of a source, from where it was asked up to and including end.
type window struct {
	positions []position
	end       position
}

// source is a set of terms whose lists together hold every selected puzzle, and perhaps others.
type source []keyspace.Term

func (s *selection) sources() []source {
	var sources []source
	for _, t := range s.terms {
		sources = append(sources, source{t})
	}
	if first, last := min(s.movesMin, longMoves), min(s.movesMax, longMoves); first > 1 || last < longMoves {
		var lengths source
		for moves := first; moves <= last; moves++ {
			lengths = append(lengths, movesTerm(moves))
		}
		sources = append(sources, lengths)
	}
	if len(sources) == 0 {
		return []source{{keyspace.TermOf(byNothing, "")}}
	}
	return sources
}

// nextWindow reads about size positions from each source, and keeps those of
// the one that got furthest. That is the most selective one, at least here.
func (s *selection) nextWindow(after position, size int) (best window, err error) {
	for _, src := range s.sources() {
		w, err := s.readWindow(src, after, size)
		if err != nil {
			return window{}, err
		}
		if comparePositions(w.end, best.end) > 0 {
			best = w
		}
		if best.end == endOfList {
			break
		}
	}
	return best, nil
}

func (s *selection) readWindow(src source, after position, size int) (window, error) {
	w := window{end: endOfList}
	share := size/max(1, len(src)*len(s.validators)) + 1
	for _, validator := range s.validators {
		for _, t := range src {
			prefix, left := key(listTable, validator[:], t[:]), share
			err := s.view.Scan(kv.Range{Prefix: prefix, From: slices.Concat(prefix, after[:], []byte{0})}, func(key, _ []byte) bool {
				s.budget.Read(0)
				at := position(key[len(prefix):])
				if comparePositions(at, w.end) > 0 {
					return false
				}
				w.positions = append(w.positions, at)
				if left--; left == 0 {
					w.end = at
				}
				return left > 0
			})
			if err != nil {
				return window{}, err
			}
		}
	}
	return w, nil
}

// inOrder returns each position of the window once.
func (w window) inOrder() []position {
	positions := slices.DeleteFunc(w.positions, func(at position) bool { return comparePositions(at, w.end) > 0 })
	slices.SortFunc(positions, comparePositions)
	return slices.Compact(positions)
}
