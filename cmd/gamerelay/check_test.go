package main

import (
	"encoding/json"
	"net/http"
	"slices"
	"testing"

	"gamerelay/bench/traffic"
	"gamerelay/cmd/gamerelay/node"
	"gamerelay/cmd/gamerelay/node/nodetest"
	"gamerelay/index"
	"gamerelay/relay/store"
	"gamerelay/relay/store/kv"
)

// plant changes the first key with the prefix whose value is no record.
func plant(t *testing.T, r *nodetest.Relay, prefix string, damage func(tx *store.Tx, key, value []byte)) {
	t.Helper()
	err := r.Store.Update(func(tx *store.Tx) error {
		return tx.Scan(kv.Range{Prefix: []byte(prefix)}, func(key, value []byte) bool {
			isRecord := prefix[0] != store.ViewSpace && len(value) > 100
			if !isRecord {
				damage(tx, slices.Clone(key), slices.Clone(value))
			}
			return isRecord
		})
	})
	if err != nil {
		t.Fatal(err)
	}
}

func lose(tx *store.Tx, key, _ []byte)       { tx.Delete(key) }
func invent(tx *store.Tx, key, value []byte) { tx.Set(append(key, 1), value) }
func garble(tx *store.Tx, key, _ []byte)     { tx.Set(key, []byte{0xff}) }

func TestCheckFindsAndRepairsEachKindOfDamage(t *testing.T) {
	r, deleted := livedIn(t)
	data := "--data=" + r.Settings().Data
	requireOutcome(t, 0, "every index agrees", "check", data)
	events, changes := requireOutcome(t, 0, "", "export", data), "/api/v1/puzzles/changes?validator="+traffic.NamedKey("validator").Public
	var page struct {
		Next string `json:"next_cursor"`
	}
	if err := json.Unmarshal([]byte(r.Get(changes).Body), &page); err != nil {
		t.Fatal(err)
	}
	for _, c := range []struct {
		prefix, finding string
		damage          func(*store.Tx, []byte, []byte)
	}{
		{"i", "id index: 1 missing", lose},
		{"x", "author and tag index: 0 missing, 1 stray", invent},
		{"k", "kind index: 0 missing, 0 stray, 1 wrong", garble},
		{"e", "thread index: 1 missing", lose},
		{"z", "expiry index: 1 missing", lose},
		{"a", "address memory: 1 missing", lose},
		{"vg", "games view: 0 missing, 0 stray, 1 wrong", garble},
		{"vps", "puzzles view: 0 missing, 0 stray, 1 wrong", garble},
		{"vpb", "puzzles view: 1 missing", lose},
	} {
		plant(t, r, c.prefix, c.damage)
		requireOutcome(t, 0, c.finding, "check", data, "--repair")
	}
	requireOutcome(t, 0, "every index agrees", "check", data)
	requireOutcome(t, 0, events, "export", data)
	r.Connect().Answers(deleted, "blocked: the event was deleted")
	if answer := r.Get(changes + "&cursor=" + page.Next); answer.Status != http.StatusGone {
		t.Errorf("an old cursor got %d", answer.Status)
	}
	plant(t, r, "i", lose)
	requireOutcome(t, 1, "found damage", "check", data)
}

func TestRepairKeepsWhatArrivesMeanwhile(t *testing.T) {
	r, _ := livedIn(t)
	data, c, game := "--data="+r.Settings().Data, r.Connect(), r.Traffic.Game(traffic.GameOptions{HeadEvery: 1}).Stored()
	c.Accepts(game[:len(game)/2]...)
	plant(t, r, "x", lose)
	rebuild, err := r.Store.Rebuild(t.Context(), store.RebuildOptions{Projections: index.Projections, Progress: func(_, _ int) error { return nil }})
	if err != nil {
		t.Fatal(err)
	}
	requireOutcome(t, 1, "another check is running", "check", data)
	c.Accepts(game[len(game)/2:]...)
	events := requireOutcome(t, 0, "", "export", data)
	if err := rebuild.Repair(t.Context(), node.NewEpoch); err != nil {
		t.Fatal(err)
	}
	if err := rebuild.Close(); err != nil {
		t.Fatal(err)
	}
	requireOutcome(t, 0, events, "export", data)
	requireOutcome(t, 0, "every index agrees", "check", data)
}
