package puzzles

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"

	"gamerelay/index/hotkeys"
	"gamerelay/index/keyspace"
	"gamerelay/index/paging"
	"gamerelay/relay/store"
	"gamerelay/relay/wire"
)

// ErrNoValidators is returned for a query that trusts nobody. It is never read
// as trusting everybody, since anyone can validate their own spam.
var ErrNoValidators = errors.New("no validator is named")

// Filter selects among the puzzles that any of Validators vouches for. The other
// fields are optional, and all that are set must hold.
type Filter struct {
	Validators         []wire.Key
	Namespace          string
	Label              string // at any of the three levels
	Game               string
	Objective          string
	MovesMin, MovesMax int64
	Composer           *wire.Key
	// Theme leaves out of the selection, and of its order, the verdicts that lack it.
	Theme string
	Rules *wire.ID
}

// Puzzle is a composition and the verdicts that validate it.
type Puzzle struct {
	ID          wire.ID       `json:"id" doc:"The composition's id."`
	Composition wire.Packed   `json:"composition"`
	Validations []wire.Packed `json:"validations" doc:"The valid verdicts that count, of the validators asked for, newest first."`
}

// selection is a Filter at work in one view.
type selection struct {
	view               *store.View
	hot                hotkeys.Reader
	budget             paging.Budget
	validators         []wire.Key // sorted
	terms              []keyspace.Term
	movesMin, movesMax int64
}

func newSelection(view *store.View, f Filter) (*selection, error) {
	if len(f.Validators) == 0 {
		return nil, ErrNoValidators
	}
	hot, err := hotOf(view).Open(view)
	if err != nil {
		return nil, err
	}
	s := &selection{
		view: view, hot: hot, validators: sortedKeys(f.Validators),
		movesMin: max(f.MovesMin, 1), movesMax: cmp.Or(f.MovesMax, math.MaxInt64),
	}
	s.require(byNamespace, f.Namespace)
	s.require(byLabel, f.Label)
	s.require(byLabel, f.Game)
	s.require(byObjective, f.Objective)
	s.require(byTheme, f.Theme)
	if f.Composer != nil {
		s.require(byComposer, f.Composer.String())
	}
	if f.Rules != nil {
		s.require(byRules, f.Rules.String())
	}
	return s, nil
}

func compareKeys(a, b wire.Key) int { return bytes.Compare(a[:], b[:]) }

func sortedKeys(keys []wire.Key) []wire.Key {
	return slices.Compact(slices.SortedFunc(slices.Values(keys), compareKeys))
}

func (s *selection) require(field byte, value string) {
	if value != "" {
		s.terms = append(s.terms, keyspace.TermOf(field, value))
	}
}

// scope ties a cursor to one list of this selection.
func (s *selection) scope(list string) paging.Scope {
	return paging.Scope(fmt.Sprintf("%s %s %x %d %d", list, s.validators, s.terms, s.movesMin, s.movesMax))
}

func (s *selection) matches(p profile) bool {
	return s.movesMin <= p.moves && p.moves <= s.movesMax && keyspace.HasTerms(p.terms, s.terms)
}

// getHot reads a standing, a facet or a block.
func (s *selection) getHot(key []byte) ([]byte, error) {
	value, err := s.hot.Get(key)
	s.budget.Read(len(value))
	return value, err
}

// standings returns the composition's standings with the validators, newest
// first, and whether any of them matches.
func (s *selection) standings(id wire.ID) (standings []standing, selected bool, err error) {
	for _, validator := range s.validators {
		value, err := s.getHot(key(standingTable, validator[:], id[:]))
		if err != nil {
			return nil, false, err
		}
		if value != nil {
			found := decodeStanding(value)
			standings, selected = append(standings, found), selected || s.matches(found.profile)
		}
	}
	slices.SortStableFunc(standings, func(a, b standing) int { return comparePositions(a.position, b.position) })
	return standings, selected, nil
}

func (s *selection) event(id wire.ID) (wire.Packed, error) {
	event, err := indexedEvent(s.view, id)
	s.budget.Read(len(event))
	return event, err
}

func (s *selection) puzzle(standings []standing) (puzzle Puzzle, err error) {
	puzzle = Puzzle{ID: standings[0].position.id(), Composition: standings[0].composition, Validations: verdictsOf(standings)}
	if len(puzzle.Composition) == 0 {
		puzzle.Composition, err = s.event(puzzle.ID)
	}
	return puzzle, err
}

func verdictsOf(standings []standing) []wire.Packed {
	verdicts := make([]wire.Packed, len(standings))
	for i, s := range standings {
		verdicts[i] = s.verdict
	}
	return verdicts
}
