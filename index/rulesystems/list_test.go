package rulesystems

import (
	"encoding/binary"
	"testing"
	"time"

	"gamerelay/bench/traffic"
	"gamerelay/index/paging"
	"gamerelay/relay/store"
	"gamerelay/relay/store/storetest"
)

// The entries are written directly, since as many events would make the test slow.
func TestALongSearchIsSpreadOverPages(t *testing.T) {
	s, filter := storetest.Open(t, t.TempDir(), store.Options{}), Filter{ABI: "common", Game: "rare"}
	err := s.Update(func(tx *store.Tx) error {
		list, otherTerms := filter.terms()[0], make([]byte, termsSize)
		for i := range uint64(20_001) {
			var at position
			binary.BigEndian.PutUint64(at[:], i)
			tx.Set(listKey(list, at[:]), otherTerms)
		}
		return nil
	})
	if err != nil {
		t.Fatal(err)
	}
	var request paging.Request
	for _, wantMore := range []bool{true, false} {
		err := s.Read(t.Context(), func(view *store.View) error {
			page, err := List(view, filter, request, nil)
			request.Cursor = page.Next
			return err
		})
		if err != nil || (request.Cursor != "") != wantMore {
			t.Fatalf("got cursor %q and %v; want more: %t", request.Cursor, err, wantMore)
		}
	}
}

func TestAPageKeepsToTheRequestsBytes(t *testing.T) {
	s := storetest.Open(t, t.TempDir(), store.Options{Projections: []store.Projection{NewProjection()}})
	g, options := traffic.New(1, time.Now()), traffic.RuleSystemOptions{Work: traffic.NoWork}
	s.Add(g.RuleSystem(options), g.RuleSystem(options))
	snapshot := s.Snapshot()
	defer snapshot.Release()
	page, err := List(&snapshot.View, Filter{}, paging.Request{MaxBytes: 1}, func([32]byte) bool { return false })
	if err != nil || len(page.Items) != 1 || page.Next == "" {
		t.Errorf("got %d items, cursor %q and %v", len(page.Items), page.Next, err)
	}
}
