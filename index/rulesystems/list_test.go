package rulesystems

import (
	"encoding/binary"
	"testing"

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
