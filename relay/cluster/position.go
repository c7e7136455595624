package cluster

import (
	"encoding/binary"
	"errors"

	"gamerelay/relay/store"
	"gamerelay/relay/store/kv"
)

// The cluster's tables under store.OperatorSpace, of one key each.
const (
	positionTable = 'p'
	// When a snapshot was last claimed, in Unix seconds.
	claimTable = 's'
)

func keyOf(table byte) []byte { return []byte{store.OperatorSpace, table} }

// position is how far a store has followed which stream. On disk:
//
//	0     8          16
//	| seq | checksum | stream's id |
type position struct {
	stream string // empty for a folder that is no member
	seq    uint64
	// checksum is of the message at seq. It shows whether the stream has lost its end and been written anew.
	checksum uint64
}

func (p position) encode() []byte {
	return append(binary.BigEndian.AppendUint64(binary.BigEndian.AppendUint64(nil, p.seq), p.checksum), p.stream...)
}

func readPosition(db *kv.DB) (position, error) {
	snapshot := db.Snapshot()
	defer snapshot.Release()
	value, err := snapshot.Get(keyOf(positionTable))
	if value == nil {
		return position{}, err
	}
	if len(value) <= 16 {
		return position{}, errors.New("the record of the folder's place in its cluster is damaged; empty the folder")
	}
	return position{seq: binary.BigEndian.Uint64(value), checksum: binary.BigEndian.Uint64(value[8:]), stream: string(value[16:])}, nil
}

// IsMember reports whether the data follows a cluster's log, and so may change in no other way.
func IsMember(db *kv.DB) (bool, error) {
	at, err := readPosition(db)
	return at.stream != "", err
}

// Leave makes a copy of a member's data a relay of its own.
func Leave(tx *store.Tx) {
	tx.Delete(keyOf(positionTable))
	tx.Delete(keyOf(claimTable))
}

// Freeze refuses every write to a member's store that is open away from its cluster.
func Freeze(events *store.Store) { events.Follow(frozen{events}) }

type frozen struct{ store *store.Store }

func (f frozen) Append(writes []*store.Write) { f.store.Fail(writes, frozenError{}) }

type frozenError struct{}

func (frozenError) Error() string {
	return "this folder is a cluster node's, and can be changed only while that node is running"
}

func (frozenError) Unwrap() error { return store.ErrUnavailable }
