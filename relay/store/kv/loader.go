package kv

import (
	"github.com/dgraph-io/badger/v4"
	"github.com/dgraph-io/badger/v4/pb"
)

const (
	// A request to Badger may take 15% of a memory table. Only a single value passes requestBytes.
	requestKeys, requestBytes = 8192, 1 << 20
	// deletedMark is how Badger's backup format marks a deletion. It is not exported, so a test pins it.
	deletedMark = 1
)

// loader hands Badger any number of changes. It costs more to start than a transaction,
// but does not shuffle the keys, so that their insertion stays in the CPU's cache.
//
// Each of Badger's loaders gets one request. Left to itself, one gathers enough large
// values to remap the value log under its readers, and hangs if two requests fail.
type loader struct {
	badger      *badger.DB
	request     *badger.KVLoader // nil if nothing is queued
	keys, bytes int
}

// add queues changes, which must stay as they are until flush has returned.
func (l *loader) add(version uint64, changes []byte) error {
	entry, deleted := &pb.KV{Version: version}, []byte{deletedMark}
	return eachChange(changes, func(key, value []byte) error {
		if entry.Key, entry.Value, entry.Meta = key, value, nil; value == nil {
			entry.Meta = deleted
		}
		return l.queue(entry)
	})
}

func (l *loader) queue(entry *pb.KV) error {
	size := len(entry.Key) + len(entry.Value)
	if l.keys == requestKeys || l.bytes+size > requestBytes {
		if err := l.flush(); err != nil {
			return err
		}
	}
	if l.request == nil {
		l.request = l.badger.NewKVLoader(1)
	}
	l.keys, l.bytes = l.keys+1, l.bytes+size
	if err := l.request.Set(entry); err != nil || l.bytes <= requestBytes {
		return err
	}
	return l.flush() // so that a check for room sees a large value
}

// flush returns when Badger has all that was queued.
func (l *loader) flush() error {
	request := l.request
	if l.request, l.keys, l.bytes = nil, 0, 0; request == nil {
		return nil
	}
	return request.Finish()
}
