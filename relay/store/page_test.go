package store

import (
	"log/slog"
	"slices"
	"testing"

	"gamerelay/relay/store/kv"
	"gamerelay/relay/wire"
)

func TestAShorterPageKeepsNoEarlierRecordsAlive(t *testing.T) {
	db, err := kv.Open(t.TempDir(), slog.New(slog.DiscardHandler))
	if err != nil {
		t.Fatal(err)
	}
	defer db.Close()
	notes := db.Begin()
	for seq := range uint64(100) {
		notes.Set(list{space: kindSpace}.key(posting{kind: 1, seq: seq}), make([]byte, 200))
	}
	if _, err := db.Commit(notes); err != nil {
		t.Fatal(err)
	}
	snapshot := db.Snapshot()
	defer snapshot.Release()
	filter := wire.Everything()
	c := newCursor(list{space: kindSpace}, 1, &filter, true)
	defer c.release()
	for _, entries := range []int{50, 5} {
		_, err := c.fill(&View{Reader: snapshot}, pageSize{entries: entries, bytes: pageBytes, second: mergeEntries})
		if err != nil || len(c.page) != entries {
			t.Fatalf("got %d entries, want %d; error %v", len(c.page), entries, err)
		}
	}
	if slices.ContainsFunc(c.page[len(c.page):cap(c.page)], func(e candidate) bool { return e.record != nil }) {
		t.Error("a record lies past the end of the page")
	}
}
