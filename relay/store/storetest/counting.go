package storetest

import "gamerelay/relay/store/kv"

// CountingReader measures a query in entries read, which unlike time is the same on every run.
type CountingReader struct {
	kv.Reader
	Reads int
}

// Get counts one read, whether or not the key is held.
func (c *CountingReader) Get(key []byte) ([]byte, error) {
	c.Reads++
	return c.Reader.Get(key)
}

// Scan counts one read for each entry visited.
func (c *CountingReader) Scan(keys kv.Range, visit func(key, value []byte) bool) error {
	return c.Reader.Scan(keys, func(key, value []byte) bool {
		c.Reads++
		return visit(key, value)
	})
}
