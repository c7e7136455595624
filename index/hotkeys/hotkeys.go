// Package hotkeys keeps the values that queries have lately read, for as long as
// no commit touches their keys. A reader gets exactly what its view holds.
package hotkeys

import (
	"hash/maphash"
	"sync"
	"sync/atomic"

	"gamerelay/index/keyspace"
	"gamerelay/internal/recent"
	"gamerelay/relay/store"
)

const (
	generationBytes = 4 << 20
	entryOverhead   = 200 // the key, and the map's own share
	// maxValueSize keeps one value from pushing out many.
	maxValueSize = 16 << 10
	// Keys share slots, so a change to one may cost another a look-up.
	slots = 1 << 15
)

// Cache belongs to one store. It is safe for concurrent use. A nil one keeps nothing.
type Cache struct {
	seed maphash.Seed
	// touched holds the last commit that has changed, or may yet change, a key of each slot.
	touched [slots]atomic.Uint64

	mu     sync.Mutex
	values *recent.Map[string, reading]
}

// reading is a key's value as of one commit.
type reading struct {
	value         []byte
	commit, epoch uint64
}

// New returns an empty cache.
func New() *Cache {
	weight := func(r reading) int { return entryOverhead + len(r.value) }
	return &Cache{seed: maphash.MakeSeed(), values: recent.NewWeighted[string](generationBytes, weight)}
}

// Owner is a projection that has a cache, and touches in it each key that it changes.
type Owner interface {
	store.Projection
	HotKeys() *Cache
}

// Of returns the cache of the P that the view's store runs, or nil if it runs none.
func Of[P Owner](view *store.View) *Cache {
	if owner, ok := store.ProjectionOf[P](view); ok {
		return owner.HotKeys()
	}
	return nil
}

func (c *Cache) slot(key []byte) *atomic.Uint64 { return &c.touched[maphash.Bytes(c.seed, key)%slots] }

// Touch must be called in every transaction that changes a key which is read
// through the cache. If that is abandoned, the key only costs a look-up more.
func (c *Cache) Touch(tx *store.Tx, key []byte) {
	if c != nil {
		base, _ := tx.Commit()
		c.slot(key).Store(base + 1)
	}
}

// Set is tx.Set with Touch.
func (c *Cache) Set(tx *store.Tx, key, value []byte) {
	c.Touch(tx, key)
	tx.Set(key, value)
}

// Delete is tx.Delete with Touch.
func (c *Cache) Delete(tx *store.Tx, key []byte) {
	c.Touch(tx, key)
	tx.Delete(key)
}

// Reader reads one view through a cache.
type Reader struct {
	view          *store.View
	cache         *Cache // nil if nothing may be kept
	commit, epoch uint64
}

// Open returns a reader of the view.
func (c *Cache) Open(view *store.View) (Reader, error) {
	commit, exact := view.Commit()
	if c == nil || !exact {
		return Reader{view: view}, nil
	}
	// A repair changes keys without a projection, and sets a new epoch.
	epoch, err := keyspace.Epoch(view)
	return Reader{view, c, commit, epoch}, err
}

// Get is the view's Get. The value is shared and must not be changed.
func (r Reader) Get(key []byte) ([]byte, error) {
	return r.Derive(key, func() ([]byte, error) { return r.view.Get(key) })
}

// Derive is Get for a value that is not stored: work makes it from the view, and
// the key is only the name under which the writer touches it.
func (r Reader) Derive(key []byte, work func() ([]byte, error)) ([]byte, error) {
	c := r.cache
	if c == nil {
		return work()
	}
	c.mu.Lock()
	kept, found := c.values.Get(string(key))
	c.mu.Unlock()
	touched := c.slot(key).Load()
	if found && kept.epoch == r.epoch && touched <= min(kept.commit, r.commit) {
		return kept.value, nil
	}
	value, err := work()
	if err == nil && touched <= r.commit && len(value) <= maxValueSize {
		c.mu.Lock()
		defer c.mu.Unlock()
		c.values.Delete(string(key)) // or the new value would not be weighed
		c.values.Put(string(key), reading{value, r.commit, r.epoch})
	}
	return value, err
}
