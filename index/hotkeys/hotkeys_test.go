package hotkeys_test

import (
	"bytes"
	"errors"
	"fmt"
	"math/rand/v2"
	"testing"

	"gamerelay/index/hotkeys"
	"gamerelay/index/keyspace"
	"gamerelay/relay/store"
	"gamerelay/relay/store/storetest"
)

type world struct {
	*storetest.Store
	t     *testing.T
	cache *hotkeys.Cache
}

func newWorld(t *testing.T) world {
	return world{storetest.Open(t, t.TempDir(), store.Options{}), t, hotkeys.New()}
}

func (w world) must(err error) {
	w.t.Helper()
	if err != nil {
		w.t.Fatal(err)
	}
}

func key(n int) []byte { return keyspace.Games.Key('k', []byte{byte(n)}) }

const keys = 4

func (w world) compare(view *store.View) {
	w.t.Helper()
	reader, err := w.cache.Open(view)
	w.must(err)
	for n := range keys {
		got, err := reader.Get(key(n))
		w.must(err)
		want, err := view.Get(key(n))
		if w.must(err); !bytes.Equal(got, want) {
			w.t.Fatalf("key %d is %q, but reads as %q", n, want, got)
		}
	}
}

func TestOldNewAndAbandonedViewsEachReadTheirOwn(t *testing.T) {
	w, random, abandoned := newWorld(t), rand.New(rand.NewPCG(1, 0)), errors.New("abandoned")
	change := func(tx *store.Tx) error {
		if at := key(random.IntN(keys)); random.IntN(4) == 0 {
			w.cache.Delete(tx, at)
		} else {
			w.cache.Set(tx, at, fmt.Append(nil, random.Int()))
		}
		if w.compare(&tx.View); random.IntN(4) == 0 {
			return abandoned
		}
		return nil
	}
	var open []*store.View
	var deepen func(*store.View) error
	deepen = func(view *store.View) error {
		if open = append(open, view); len(open) == 100 {
			return nil
		}
		if err := w.Update(change); !errors.Is(err, abandoned) {
			w.must(err)
		}
		for range 4 {
			w.compare(open[max(0, len(open)-1-random.IntN(5))])
		}
		return w.Read(t.Context(), deepen)
	}
	w.must(w.Read(t.Context(), deepen))
}

func TestAValueIsWorkedOutAgainOnlyAfterATouchOrANewEpoch(t *testing.T) {
	w, worked := newWorld(t), 0
	for i, step := range []struct {
		change func(*store.Tx)
		worked int
	}{
		{func(*store.Tx) {}, 1},
		{func(*store.Tx) {}, 1},
		{func(tx *store.Tx) { w.cache.Touch(tx, key(0)) }, 2},
		{func(*store.Tx) {}, 2},
		{func(tx *store.Tx) { keyspace.SetEpoch(tx, 7) }, 3},
	} {
		w.must(w.Update(func(tx *store.Tx) error {
			tx.Set(key(1), nil)
			step.change(tx)
			return nil
		}))
		w.must(w.Read(t.Context(), func(view *store.View) error {
			reader, err := w.cache.Open(view)
			w.must(err)
			_, err = reader.Derive(key(0), func() ([]byte, error) {
				worked++
				return nil, nil
			})
			return err
		}))
		if worked != step.worked {
			t.Fatalf("after step %d it was worked out %d times, not %d", i, worked, step.worked)
		}
	}
}
