package cluster

import (
	"encoding/binary"
	"errors"
	"fmt"
	"slices"
	"time"

	"gamerelay/relay/store"
	"gamerelay/relay/wire"
)

// header starts every message, in the log or ephemeral. Numbers are big-endian.
//
//	0        1        9        17
//	| layout | origin | number | after |
type header struct {
	// origin is the sending process, which counts its batches and its ephemeral events apart.
	origin, number uint64
	// after ties the two channels together. For a batch it is the number of the origin's last
	// ephemeral event; for an ephemeral event, the origin's position in the log.
	after uint64
}

const (
	layout     = 1
	headerSize = 25
)

var errUnreadable = errors.New("it is damaged, or was written by a newer gamerelay")

func (h header) encode() []byte {
	data := []byte{layout}
	for _, number := range []uint64{h.origin, h.number, h.after} {
		data = binary.BigEndian.AppendUint64(data, number)
	}
	return data
}

func decodeHeader(data []byte) (h header, body []byte, err error) {
	if len(data) < headerSize || data[0] != layout {
		return h, nil, errUnreadable
	}
	order := binary.BigEndian
	return header{order.Uint64(data[1:]), order.Uint64(data[9:]), order.Uint64(data[17:])}, data[headerSize:], nil
}

// entry is one write of a batch. With no name it is an event or, with no data either, only a place in the order.
//
//	0                       8                9                13
//	| received, Unix micros | length of name | length of data | name | data |
type entry struct {
	received time.Time
	name     string
	data     []byte
}

const entryHead = 13

func entryOf(w *store.Write) entry {
	e := entry{received: w.Received}
	if w.Command != nil {
		e.name, e.data = w.Command.Name, w.Command.Data
	} else if w.Event != nil {
		e.data = w.Event.Packed
	}
	return e
}

func (e entry) size() int { return entryHead + len(e.name) + len(e.data) }

func (e entry) appendTo(dst []byte) []byte {
	dst = append(binary.BigEndian.AppendUint64(dst, uint64(e.received.UnixMicro())), byte(len(e.name)))
	return append(append(binary.BigEndian.AppendUint32(dst, uint32(len(e.data))), e.name...), e.data...)
}

func decodeEntries(body []byte) (entries []entry, err error) {
	for len(body) > 0 {
		if len(body) < entryHead {
			return nil, errUnreadable
		}
		nameEnd := entryHead + int(body[8])
		end := nameEnd + int(binary.BigEndian.Uint32(body[9:]))
		if end > len(body) {
			return nil, errUnreadable
		}
		entries = append(entries, entry{time.UnixMicro(int64(binary.BigEndian.Uint64(body))), string(body[entryHead:nameEnd]), body[nameEnd:end]})
		body = body[end:]
	}
	return entries, nil
}

// unpack copies the event, since a cache that kept it would keep its whole batch.
func unpack(data []byte) (event *wire.Event, err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("%w: %v", errUnreadable, cause)
		}
	}()
	return wire.Packed(slices.Clone(data)).Unpack(), nil
}
