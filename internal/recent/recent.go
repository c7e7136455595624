// Package recent is a map that forgets what has gone unused longest, so that
// clients cannot grow it without bound.
package recent

// Map keeps two generations of entries, and drops the older one whole when the
// newer is full. It is not safe for concurrent use.
type Map[K comparable, V any] struct {
	newer, older map[K]V
	weight       func(V) int
	capacity     int
	used         int
}

// New returns a map that holds at least the capacity most recently used entries, and at most twice that.
func New[K comparable, V any](capacity int) *Map[K, V] {
	return NewWeighted[K](capacity, func(V) int { return 1 })
}

// NewWeighted is New for entries that take different shares of the capacity.
func NewWeighted[K comparable, V any](capacity int, weight func(V) int) *Map[K, V] {
	return &Map[K, V]{newer: map[K]V{}, weight: weight, capacity: capacity}
}

// Get returns the key's value, and counts as a use of it.
func (m *Map[K, V]) Get(key K) (V, bool) {
	value, found := m.newer[key]
	if !found {
		if value, found = m.older[key]; found {
			m.Put(key, value)
		}
	}
	return value, found
}

// Put sets the key's value. One that replaces another may go unweighed, unless Delete comes first.
func (m *Map[K, V]) Put(key K, value V) {
	if m.used >= m.capacity {
		m.newer, m.older, m.used = map[K]V{}, m.newer, 0
	}
	before := len(m.newer)
	m.newer[key] = value
	if len(m.newer) > before {
		m.used += m.weight(value)
	}
}

// Delete forgets the key.
func (m *Map[K, V]) Delete(key K) {
	delete(m.newer, key)
	delete(m.older, key)
}

// Clear forgets every key.
func (m *Map[K, V]) Clear() { m.newer, m.older, m.used = map[K]V{}, nil, 0 }
