package puzzles_test

import (
	"cmp"
	"context"
	"slices"
	"testing"
	"time"

	"github.com/nbd-wtf/go-nostr"

	"gamerelay/bench/traffic"
	"gamerelay/index/paging"
	"gamerelay/index/puzzles"
	"gamerelay/internal/clock"
	"gamerelay/protocol/sashite"
	"gamerelay/relay/store"
	"gamerelay/relay/store/storetest"
	"gamerelay/relay/wire"
)

var start = time.Unix(1_800_000_000, 0)

// world is a store with the view, and a source of events for it.
type world struct {
	*storetest.Store
	*traffic.Generator
	t     *testing.T
	dir   string
	clock *clock.Manual
}

func newWorld(t *testing.T, seed uint64) *world {
	w := &world{Generator: traffic.New(seed, start), t: t, dir: t.TempDir(), clock: clock.NewManual(start)}
	w.open()
	return w
}

func (w *world) open() {
	rules := store.Rules{Projections: []store.Projection{puzzles.NewProjection()}}
	w.Store = storetest.Open(w.t, w.dir, store.Options{Rules: rules, Now: w.clock.Now})
}

func (w *world) restart() {
	w.Close()
	w.open()
}

func (w *world) composition(options traffic.CompositionOptions) *nostr.Event {
	options.Work = traffic.NoWork
	return w.Composition(options)
}

// valid returns the validator's valid verdict, dated this many seconds after the start.
func (w *world) valid(composition *nostr.Event, validator traffic.Key, second int, themes ...string) *nostr.Event {
	return w.Verdict(composition, traffic.VerdictOptions{Validator: validator, CreatedAt: w.Now() + nostr.Timestamp(second), Themes: themes})
}

// remove acts as the operator.
func (w *world) remove(event *nostr.Event) {
	w.t.Helper()
	err := w.Update(func(tx *store.Tx) error {
		_, err := tx.Remove(idOf(event))
		return err
	})
	if err != nil {
		w.t.Fatal(err)
	}
}

func try[T any](w *world, query func(*store.View) (T, error)) (answer T, err error) {
	err = w.Read(context.Background(), func(view *store.View) error {
		answer, err = query(view)
		return err
	})
	return answer, err
}

func ask[T any](w *world, query func(*store.View) (T, error)) T {
	w.t.Helper()
	answer, err := try(w, query)
	if err != nil {
		w.t.Fatal(err)
	}
	return answer
}

// walkAll follows a list's cursors to the end, and calls between before each further page.
func walkAll[T any](w *world, limit int, between func(), list func(*store.View, paging.Request) (paging.Page[T], error)) (items []T) {
	w.t.Helper()
	for request := (paging.Request{Limit: limit}); ; between() {
		page := ask(w, func(view *store.View) (paging.Page[T], error) { return list(view, request) })
		if len(page.Items) > limit {
			w.t.Fatalf("a page has %d items, over its limit of %d", len(page.Items), limit)
		}
		if items = append(items, page.Items...); page.Next == "" {
			return items
		}
		request.Cursor = page.Next
	}
}

func (w *world) walk(filter puzzles.Filter, limit int, between func()) (rows []row) {
	w.t.Helper()
	for _, p := range walkAll(w, limit, between, func(view *store.View, request paging.Request) (paging.Page[puzzles.Puzzle], error) {
		return puzzles.List(view, filter, request)
	}) {
		rows = append(rows, rowOf(p.Composition, p.Validations))
	}
	return rows
}

func (w *world) list(filter puzzles.Filter) []row { return w.walk(filter, 100, func() {}) }

func (w *world) facets(validators []wire.Key, namespace string, limit int) []puzzles.Facet {
	return walkAll(w, limit, func() {}, func(view *store.View, request paging.Request) (paging.Page[puzzles.Facet], error) {
		return puzzles.Facets(view, validators, namespace, request)
	})
}

// row is a puzzle in a form that compares: its id, and its verdicts' ids in one string.
type row struct{ id, verdicts string }

func rowOf(composition wire.Packed, verdicts []wire.Packed) row {
	r := row{id: composition.ID().String()}
	for _, verdict := range verdicts {
		r.verdicts += verdict.ID().String()
	}
	return r
}

func idOf(event *nostr.Event) wire.ID {
	id, _ := wire.ParseID(event.ID)
	return id
}

func keysOf(keys ...traffic.Key) (parsed []wire.Key) {
	for _, key := range keys {
		k, _ := wire.ParseKey(key.Public)
		parsed = append(parsed, k)
	}
	return parsed
}

// model is the join done the slow and obvious way, on the held events by id.
type model map[string]*nostr.Event

func (w *world) model() model {
	return ask(w, func(view *store.View) (model, error) {
		m := model{}
		filter := wire.FilterFromNostr(nostr.Filter{Kinds: []int{1, 3417, 3440, 3441}, Limit: 100_000})
		return m, view.Each(filter, func(record store.Record) bool {
			m[record.ID().String()] = &slices.Clone(record.Packed).Unpack().Event
			return true
		})
	})
}

// eligible returns the compositions that a verdict can validate.
func (m model) eligible() map[*nostr.Event]sashite.Composition {
	all := map[*nostr.Event]sashite.Composition{}
	for _, event := range m {
		c, err := sashite.ParseComposition(event)
		if target := m[c.RulesID]; err == nil && (target == nil || sashite.CheckRulesTarget(event, target) == nil) {
			all[event] = c
		}
	}
	return all
}

func (m model) counting(composition *nostr.Event, validator wire.Key) (earliest *nostr.Event) {
	author := validator.String()
	for _, event := range m {
		if event.PubKey != author || len(event.Tags) == 0 || event.Tags[0][1] != composition.ID {
			continue
		}
		v, err := sashite.ParseValidation(event)
		if err == nil && v.CompositionID == composition.ID && v.Composer == composition.PubKey &&
			(earliest == nil || cmp.Or(cmp.Compare(event.CreatedAt, earliest.CreatedAt), cmp.Compare(event.ID, earliest.ID)) < 0) {
			earliest = event
		}
	}
	return earliest
}

func passes(f puzzles.Filter, event *nostr.Event, c sashite.Composition) bool {
	is := func(want, have string) bool { return want == "" || want == have }
	return is(f.Namespace, c.Namespace) && is(f.Game, c.Game) && is(f.Objective, c.Objective) &&
		(f.Label == "" || slices.Contains(c.Labels[:], f.Label)) &&
		c.Moves >= f.MovesMin && (f.MovesMax == 0 || c.Moves <= f.MovesMax) &&
		(f.Composer == nil || f.Composer.String() == event.PubKey) && (f.Rules == nil || f.Rules.String() == c.RulesID)
}

func (m model) list(f puzzles.Filter) (rows []row) {
	placed := map[string]nostr.Timestamp{}
	for event, c := range m.eligible() {
		var valid []*nostr.Event
		for _, validator := range f.Validators {
			if verdict := m.counting(event, validator); verdict != nil && verdict.Content == "valid" && passes(f, event, c) {
				valid = append(valid, verdict)
			}
		}
		slices.SortFunc(valid, func(a, b *nostr.Event) int {
			return cmp.Or(cmp.Compare(b.CreatedAt, a.CreatedAt), cmp.Compare(a.PubKey, b.PubKey))
		})
		r := row{id: event.ID}
		for _, verdict := range valid {
			r.verdicts += verdict.ID
			if v, _ := sashite.ParseValidation(verdict); f.Theme == "" || slices.Contains(v.Themes(), f.Theme) {
				placed[r.id] = max(placed[r.id], verdict.CreatedAt)
			}
		}
		if placed[r.id] > 0 {
			rows = append(rows, r)
		}
	}
	slices.SortFunc(rows, func(a, b row) int { return cmp.Or(cmp.Compare(placed[b.id], placed[a.id]), cmp.Compare(a.id, b.id)) })
	return rows
}

func (m model) facets(validators []wire.Key, namespace string) (facets []puzzles.Facet) {
	counts := map[[2]string]int{}
	for _, r := range m.list(puzzles.Filter{Validators: validators, Namespace: namespace}) {
		c, _ := sashite.ParseComposition(m[r.id])
		for _, label := range c.Labels {
			counts[[2]string{c.Namespace, label}]++
		}
	}
	for name, count := range counts {
		facets = append(facets, puzzles.Facet{Namespace: name[0], Label: name[1], Count: count})
	}
	slices.SortFunc(facets, func(a, b puzzles.Facet) int {
		return cmp.Or(cmp.Compare(a.Namespace, b.Namespace), cmp.Compare(a.Label, b.Label))
	})
	return facets
}
