package puzzles_test

import (
	"cmp"
	"slices"
	"testing"

	"github.com/nbd-wtf/go-nostr"

	"gamerelay/bench/traffic"
	"gamerelay/index/paging"
	"gamerelay/index/puzzles"
	"gamerelay/index/puzzles/puzzlestest"
	"gamerelay/relay/store"
	"gamerelay/relay/wire"
)

func (c *chaos) compareValidators(m model) {
	c.t.Helper()
	trusted := keysOf(pick(c, c.validators...))
	var want []puzzles.Validator
	for _, key := range keysOf(c.validators...) {
		v := puzzles.Validator{Key: key, Trusted: key == trusted[0]}
		for composition := range m.eligible() {
			if verdict := m.counting(composition, key); verdict != nil {
				if v.Judged++; verdict.Content == "valid" {
					v.Validated++
				}
			}
		}
		if v.Trusted || v.Judged > 0 {
			want = append(want, v)
		}
	}
	order := func(v puzzles.Validator) string {
		if v.Trusted {
			return ""
		}
		return v.Key.String()
	}
	slices.SortFunc(want, func(a, b puzzles.Validator) int { return cmp.Compare(order(a), order(b)) })
	got := walkAll(c.world, pick(c, 1, 2, 9), func() {}, func(view *store.View, r paging.Request) (paging.Page[puzzles.Validator], error) {
		return puzzles.Validators(view, trusted, r)
	})
	if !slices.Equal(got, want) {
		c.t.Fatalf("validators are %v, want %v", got, want)
	}
}

func TestTrustedVerdictsLeadACrowd(t *testing.T) {
	w := newWorld(t, 1)
	trusted, composition := w.Keys(3), w.composition(traffic.CompositionOptions{})
	decline := w.Verdict(composition, traffic.VerdictOptions{Validator: trusted[1], Verdict: "unsupported"})
	events := []*nostr.Event{decline, w.valid(composition, trusted[1], 1)}
	for range 250 {
		events = append(events, puzzlestest.Verdict(w.Generator, composition, w.ID(), 0, "pin"))
	}
	w.Add(append(events, composition)...)
	verdicts := walkAll(w, 100, func() {}, func(view *store.View, r paging.Request) (paging.Page[wire.Packed], error) {
		d, err := puzzles.Find(view, idOf(composition), keysOf(trusted...), r)
		if d.Validated {
			t.Error("a later verdict or a stranger's validated the puzzle")
		}
		return paging.Page[wire.Packed]{Items: d.Verdicts, Next: d.Next}, err
	})
	if len(verdicts) != 251 || verdicts[0].ID() != idOf(decline) {
		t.Fatalf("got %d verdicts, led by %s", len(verdicts), verdicts[0].ID())
	}
}

func TestProofsAreBounded(t *testing.T) {
	w := newWorld(t, 1)
	validator, composition := w.Key(), w.composition(traffic.CompositionOptions{})
	events := []*nostr.Event{composition, w.valid(composition, validator, 50)}
	for i := range 101 {
		proof := puzzlestest.Copy(w.Generator, composition)
		events = append(events, proof, puzzlestest.Verdict(w.Generator, proof, validator.Public, i, "pin"))
	}
	w.Add(events...)
	for _, more := range []bool{true, false} {
		d := ask(w, func(view *store.View) (puzzles.Detail, error) {
			return puzzles.Find(view, idOf(composition), keysOf(validator), paging.Request{})
		})
		if len(d.Proofs) != 100 || d.MoreProofs != more {
			t.Fatalf("got %d proofs, more: %v", len(d.Proofs), d.MoreProofs)
		}
		w.remove(events[2])
	}
}
