package puzzles_test

import (
	"errors"
	"slices"
	"strings"
	"testing"

	"github.com/nbd-wtf/go-nostr"

	"gamerelay/bench/traffic"
	"gamerelay/index/paging"
	"gamerelay/index/puzzles"
	"gamerelay/index/puzzles/puzzlestest"
	"gamerelay/relay/store"
	"gamerelay/relay/store/storetest"
	"gamerelay/relay/wire"
)

func TestWalkKeepsItsOrderWhenVerdictsMovePuzzles(t *testing.T) {
	w := newWorld(t, 1)
	a, b := w.Key(), w.Key()
	var compositions, verdicts []*nostr.Event
	for i := range 5 {
		compositions = append(compositions, w.composition(traffic.CompositionOptions{}))
		verdicts = append(verdicts, w.valid(compositions[i], a, -i))
		w.Add(compositions[i], verdicts[i])
	}
	rows := w.walk(puzzles.Filter{Validators: keysOf(a, b)}, 2, func() {
		w.Add(w.valid(compositions[0], a, -50)) // from before the cursor to after it
		w.Add(w.valid(compositions[3], b, 50))  // and the other way
		w.Add(w.valid(compositions[4], a, 60))
		w.remove(verdicts[4])
	})
	if !slices.EqualFunc(rows, compositions, func(r row, c *nostr.Event) bool { return r.id == c.ID }) {
		t.Fatalf("the walk gave %v", rows)
	}
}

func TestWrongRulesTargetIsNoticedAfterAnAbandonedTransaction(t *testing.T) {
	w := newWorld(t, 1)
	validator, target := w.Key(), w.Key().Sign(nostr.Event{Kind: 1})
	composition := w.composition(traffic.CompositionOptions{Rules: target.ID})
	w.Add(composition, w.valid(composition, validator, 0))
	w.restart()
	abandon := errors.New("abandon")
	err := w.Update(func(tx *store.Tx) error {
		_, err := tx.Remove(idOf(composition))
		return errors.Join(err, abandon)
	})
	f := puzzles.Filter{Validators: keysOf(validator)}
	if !errors.Is(err, abandon) || len(w.list(f)) != 1 {
		t.Fatalf("the abandoned removal took effect: %v", err)
	}
	if w.Add(target); len(w.list(f)) != 0 {
		t.Fatal("a puzzle whose rules are a note is still listed")
	}
	if w.remove(target); len(w.list(f)) != 1 {
		t.Fatal("the puzzle did not return once its rules were unknown again")
	}
}

func TestTextsLongerThanAKey(t *testing.T) {
	w := newWorld(t, 1)
	validator, long := w.Key(), strings.Repeat("a", 70_000)
	for _, namespace := range []string{long + "1", long + "2", "a\x00b"} {
		c := w.composition(traffic.CompositionOptions{Namespace: namespace})
		moves := strings.Repeat("9", 70_000)
		c.Tags[2][1], c.Tags[6][1] = moves, "sanki:mate:"+moves
		c = w.Key().Sign(*c)
		w.Add(c, w.valid(c, validator, 0, long))
		rows := w.list(puzzles.Filter{Validators: keysOf(validator), Namespace: namespace, Theme: long, MovesMin: 1000})
		facets := w.facets(keysOf(validator), namespace, 1)
		if len(rows) != 1 || len(facets) != 3 || facets[2] != (puzzles.Facet{Namespace: namespace, Label: c.Tags[6][1], Count: 1}) {
			t.Fatalf("got %d puzzles and %d facets", len(rows), len(facets))
		}
	}
}

func TestRareConditionsAndStrangersCostAPageNothing(t *testing.T) {
	w := newWorld(t, 1)
	validator, composer, rules := w.Key(), w.Key(), w.ID()
	rare := w.composition(traffic.CompositionOptions{Composer: composer, Rules: rules, Moves: 7, Objective: "draw"})
	common := w.composition(traffic.CompositionOptions{})
	events := []*nostr.Event{rare, w.valid(rare, validator, -1, "quiet-key")}
	for i := range 400 {
		c := puzzlestest.Copy(w.Generator, common)
		events = append(events, c, puzzlestest.Verdict(w.Generator, c, validator.Public, i, "pin"),
			puzzlestest.Verdict(w.Generator, rare, w.ID(), i, "quiet-key"))
	}
	w.Add(events...)
	rulesID, _ := wire.ParseID(rules)
	for name, f := range map[string]puzzles.Filter{
		"theme": {Theme: "quiet-key"}, "composer": {Composer: &keysOf(composer)[0]}, "rules": {Rules: &rulesID},
		"moves": {MovesMin: 3}, "objective": {Objective: "draw"},
	} {
		f.Validators, f.Game = keysOf(validator), "sanki"
		var counter storetest.CountingReader
		page := ask(w, func(view *store.View) (paging.Page[puzzles.Puzzle], error) {
			counter.Reader, view.Reader = view.Reader, &counter
			return puzzles.List(view, f, paging.Request{Limit: 10})
		})
		if len(page.Items) != 1 || page.Next != "" || counter.Reads > 30 {
			t.Errorf("a rare %s gave %d puzzles for %d keys", name, len(page.Items), counter.Reads)
		}
	}
}

func TestLargePuzzlesShortenThePage(t *testing.T) {
	w := newWorld(t, 1)
	validator := w.Key()
	large := w.composition(traffic.CompositionOptions{})
	large.Content = strings.Repeat("x", 900_000)
	for i := range 12 {
		c := puzzlestest.Copy(w.Generator, large)
		w.Add(c, w.valid(c, validator, i))
	}
	pages := 1
	if rows := w.walk(puzzles.Filter{Validators: keysOf(validator)}, 100, func() { pages++ }); len(rows) != 12 || pages != 2 {
		t.Fatalf("got %d puzzles in %d pages", len(rows), pages)
	}
}
