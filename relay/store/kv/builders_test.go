package kv

import (
	"log/slog"
	"reflect"
	"strings"
	"testing"

	"github.com/dgraph-io/badger/v4"
	"github.com/dgraph-io/ristretto/v2/z"
)

func TestMaintainFreesBadgersIdleBuffers(t *testing.T) {
	if field, _ := reflect.TypeFor[badger.DB]().FieldByName("allocPool"); field.Type != reflect.TypeFor[*z.AllocatorPool]() {
		t.Fatal("this version of Badger keeps its buffers in another way")
	}
	db, err := Open(t.TempDir(), slog.New(slog.DiscardHandler))
	if err != nil {
		t.Fatal(err)
	}
	batch := db.Begin()
	batch.Set([]byte("key"), nil)
	_, err = db.Commit(batch)
	if err == nil {
		err = db.badger.DropPrefix([]byte("key")) // builds a table at once
	}
	if before := z.Allocators(); err != nil || !strings.Contains(before, "Builder") {
		t.Fatalf("the buffers are %q; error %v", before, err)
	}
	if err := db.Maintain(); err != nil || z.Allocators() != "" {
		t.Errorf("afterwards the buffers are %q; error %v", z.Allocators(), err)
	}
	if err := db.Close(); err != nil {
		t.Error(err)
	}
}
