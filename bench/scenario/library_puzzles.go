package scenario

import (
	"fmt"
	"slices"
	"time"

	"github.com/nbd-wtf/go-nostr"

	"gamerelay/bench/traffic"
)

const (
	libraryPuzzles = 200_000
	puzzlesAPart   = 200 // each part has a composer, a rule system and a second validator of its own
	commonLabel    = "sanki:mate:2"
	commonTheme    = "back-rank-mate"
	rareTheme      = "underpromotion"
)

// puzzleStock is the library's Sashité half. Its lists are newest first.
type puzzleStock struct {
	validator              traffic.Key
	namespace              string
	compositions, verdicts int // the latter by validator, those that do not count included
	validated              []stockedPuzzle
	ruleSystems            []string
	otherValidators        []string
	policy                 *nostr.Event
}

type stockedPuzzle struct {
	id, objective, theme string
	moves                int
}

func (p stockedPuzzle) label() string { return fmt.Sprintf("sanki:%s:%d", p.objective, p.moves) }

// puzzleAt says what the library's i-th newest puzzle is like.
func puzzleAt(i int) stockedPuzzle {
	p := stockedPuzzle{objective: "mate", moves: 1 + i%3, theme: "quiet-key"}
	if i%7 == 6 {
		p.objective = "draw"
	}
	switch {
	case i%1000 == 0:
		p.theme = rareTheme
	case i%40 == 10:
		p.theme = commonTheme
	}
	return p
}

// puzzlePart is what one part adds to the stock.
type puzzlePart struct {
	validated             []stockedPuzzle
	verdicts              int
	ruleSystem, validator string
}

func (s *puzzleStock) load(t *trial) error {
	s.validator = traffic.NamedKey(fmt.Sprint("bench validator ", t.Settings.Seed))
	s.namespace, s.compositions = "bench.n"+t.traffic.ID()[:8], t.size(libraryPuzzles)
	s.policy = t.traffic.ChallengePolicy(traffic.ChallengePolicyOptions{Mode: "following"})
	parts := make([]puzzlePart, (s.compositions+puzzlesAPart-1)/puzzlesAPart)
	err := t.publishParts("puzzles", len(parts), func(part int, seed uint64) []*nostr.Event {
		first := part * puzzlesAPart
		return s.sign(t.ago(seed, time.Duration(first)*time.Second), first, &parts[part])
	})
	for _, part := range parts {
		s.validated, s.verdicts = append(s.validated, part.validated...), s.verdicts+part.verdicts
		s.ruleSystems, s.otherValidators = append(s.ruleSystems, part.ruleSystem), append(s.otherValidators, part.validator)
	}
	return err
}

// sign makes the part that begins with puzzle number first, a second apart and oldest first. One in ten
// is validated. One in a hundred is declined and then called valid, which a join must not believe.
func (s *puzzleStock) sign(g *traffic.Generator, first int, part *puzzlePart) (events []*nostr.Event) {
	composer, other := g.Key(), g.Key()
	rules := g.RuleSystem(traffic.RuleSystemOptions{Publisher: composer, Work: traffic.NoWork})
	part.ruleSystem, part.validator = rules.ID, other.Public
	for i := first; i < min(first+puzzlesAPart, s.compositions); i++ {
		p, at := puzzleAt(i), g.Now()-nostr.Timestamp(i-first)
		composition := g.Composition(traffic.CompositionOptions{
			Composer: composer, CreatedAt: at - 1, Objective: p.objective, Moves: p.moves, Namespace: s.namespace,
			Validators: []traffic.Key{s.validator}, Rules: rules.ID, Work: traffic.NoWork,
		})
		judge := func(validator traffic.Key, at nostr.Timestamp, verdict string, themes ...string) {
			events = append(events, g.Verdict(composition, traffic.VerdictOptions{Validator: validator, CreatedAt: at, Verdict: verdict, Themes: themes}))
		}
		switch {
		case i%10 == 0:
			judge(s.validator, at, "valid", p.theme)
			p.id = composition.ID
			part.validated, part.verdicts = append(part.validated, p), part.verdicts+1
		case i%100 == 5:
			judge(s.validator, at, "valid")
			judge(s.validator, at-1, "depth_mismatch")
			part.verdicts += 2
		}
		if i == first {
			judge(other, at, "valid")
		}
		events = append(events, composition)
	}
	events = append(events, rules)
	if first == 0 {
		events = append(events, s.policy)
	}
	slices.Reverse(events)
	return events
}

// puzzleIDs returns the validated puzzles that keep accepts, in the order of the API.
func (s *puzzleStock) puzzleIDs(keep func(stockedPuzzle) bool) []string {
	return selectIDs(s.validated, func(p stockedPuzzle) (string, bool) { return p.id, keep(p) })
}

func anyPuzzle(stockedPuzzle) bool { return true }

func hasCommonLabel(p stockedPuzzle) bool { return p.label() == commonLabel }
