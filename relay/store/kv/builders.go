package kv

import (
	"reflect"

	"github.com/dgraph-io/badger/v4"
	"github.com/dgraph-io/ristretto/v2/z"
)

// pooledBuilders is how many buffers for building tables Badger keeps. Each grows
// to the largest table that it has built, and stays for as long as writes go on.
const pooledBuilders = 8

// dropBuilderBuffers frees the buffers that are not in use, which would be most of
// the heap. No option or method leads to their pool, so a test pins the field's name.
func dropBuilderBuffers(db *badger.DB) {
	pool := (*z.AllocatorPool)(reflect.ValueOf(db).Elem().FieldByName("allocPool").UnsafePointer())
	for range pooledBuilders {
		pool.Get(0, "").Release()
	}
}
