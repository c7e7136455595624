package store

import (
	"encoding/binary"
	"time"

	"gamerelay/relay/wire"
)

// Record is a stored event and what the store knows of it. On disk:
//
//	0                       8            13
//	| received, Unix micros | expiration | wire.Packed |
type Record struct {
	wire.Packed
	// Seq numbers events in the order they were stored. It is never reused.
	Seq        uint64
	Received   time.Time
	Expiration int64 // wire.Never if there is none

	home wire.Term
}

const recordHeader = 13

func (r Record) encode() []byte {
	value := make([]byte, 0, recordHeader+len(r.Packed))
	value = binary.BigEndian.AppendUint64(value, uint64(r.Received.UnixMicro()))
	return append(append40(value, uint64(r.Expiration)), r.Packed...)
}

func decodeRecord(p posting, value []byte) Record {
	return Record{
		Packed: value[recordHeader:], Seq: p.seq, home: p.home,
		Received:   time.UnixMicro(int64(binary.BigEndian.Uint64(value))),
		Expiration: int64(read40(value[8:])),
	}
}

func (r Record) posting() posting {
	return posting{kind: r.Kind(), created: r.CreatedAt(), idStart: idStart(r.ID()), seq: r.Seq, home: r.home}
}
