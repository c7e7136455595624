package puzzles_test

import (
	"fmt"
	"testing"

	"github.com/nbd-wtf/go-nostr"

	"gamerelay/bench/traffic"
	"gamerelay/index/paging"
	"gamerelay/index/puzzles"
	"gamerelay/index/puzzles/puzzlestest"
	"gamerelay/relay/store"
	"gamerelay/relay/store/kv"
)

// meter counts the pending changes that a transaction's scans have to step over.
type meter struct {
	*kv.Batch
	steps int
}

func (m *meter) Scan(keys kv.Range, visit func(key, value []byte) bool) error {
	m.steps += m.Len()
	return m.Batch.Scan(keys, visit)
}

// costOfRemoving returns the steps of the removal's scans, and how many keys it changes.
func (w *world) costOfRemoving(event *nostr.Event) (steps, keys int) {
	w.t.Helper()
	err := w.Update(func(tx *store.Tx) error {
		m := &meter{Batch: tx.Reader.(*kv.Batch)}
		tx.Reader = m
		_, err := tx.Remove(idOf(event))
		steps, keys = m.steps, m.Len()
		return err
	})
	if err != nil {
		w.t.Fatal(err)
	}
	return steps, keys
}

func TestAWrongRulesTargetCostsInProportionToItsPuzzles(t *testing.T) {
	const count = 200
	w := newWorld(t, 1)
	validator, target := w.Key(), w.Key().Sign(nostr.Event{Kind: 7})
	template, events := w.composition(traffic.CompositionOptions{Rules: target.ID}), []*nostr.Event{target}
	for i := range count {
		composition := puzzlestest.Copy(w.Generator, template)
		events = append(events, composition, puzzlestest.Verdict(w.Generator, composition, validator.Public, i, "pin"))
	}
	w.Add(events...)
	steps, keys := w.costOfRemoving(target)
	if listed := len(w.list(puzzles.Filter{Validators: keysOf(validator)})); listed != count || steps > keys {
		t.Errorf("bringing back %d puzzles took %d steps for %d keys", listed, steps, keys)
	}
}

func TestASmallVerdictMovesFewKeysOfALargeOne(t *testing.T) {
	w := newWorld(t, 1)
	validator, composition := w.Key(), w.composition(traffic.CompositionOptions{})
	themes := make([]string, 1000)
	for i := range themes {
		themes[i] = fmt.Sprint("theme", i+1)
	}
	earlier := w.valid(composition, validator, 0)
	w.Add(composition, earlier, w.valid(composition, validator, 1, themes...))
	if _, keys := w.costOfRemoving(earlier); keys > 200 {
		t.Errorf("it changed %d keys", keys)
	}
	for theme, want := range map[string]int{"theme64": 1, "theme65": 0} {
		if got := w.list(puzzles.Filter{Validators: keysOf(validator), Theme: theme}); len(got) != want {
			t.Errorf("%s selects %d puzzles, want %d", theme, len(got), want)
		}
	}
}

func TestProofsKeepToTheRequestsBytes(t *testing.T) {
	w := newWorld(t, 1)
	validator, composition := w.Key(), w.composition(traffic.CompositionOptions{})
	w.Add(composition)
	for i := range 3 {
		proof := puzzlestest.Copy(w.Generator, composition)
		w.Add(proof, puzzlestest.Verdict(w.Generator, proof, validator.Public, i, "pin"))
	}
	d := ask(w, func(view *store.View) (puzzles.Detail, error) {
		return puzzles.Find(view, idOf(composition), keysOf(validator), paging.Request{MaxBytes: 1})
	})
	if len(d.Proofs) != 1 || !d.MoreProofs {
		t.Errorf("got %d proofs, more: %t", len(d.Proofs), d.MoreProofs)
	}
}
