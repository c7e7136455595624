package store

import (
	"slices"
	"testing"

	"gamerelay/relay/store/kv"
	"gamerelay/relay/wire"
)

// notes is a kind index of so many records.
type notes struct {
	kv.Reader
	count int
}

func (n notes) Scan(_ kv.Range, visit func(key, value []byte) bool) error {
	for seq := 0; seq < n.count && visit(list{space: kindSpace}.key(posting{kind: 1, seq: uint64(seq)}), make([]byte, 200)); {
		seq++
	}
	return nil
}

func TestAShorterPageKeepsNoEarlierRecordsAlive(t *testing.T) {
	filter := wire.Everything()
	c := newCursor(list{space: kindSpace}, 1, &filter, true)
	defer c.release()
	for _, entries := range []int{50, 5} {
		_, err := c.fill(&View{Reader: notes{count: 100}}, pageSize{entries: entries, bytes: pageBytes, second: mergeEntries})
		if err != nil || len(c.page) != entries {
			t.Fatalf("got %d entries, want %d; error %v", len(c.page), entries, err)
		}
	}
	if slices.ContainsFunc(c.page[len(c.page):cap(c.page)], func(e candidate) bool { return e.record != nil }) {
		t.Error("a record lies past the end of the page")
	}
}
