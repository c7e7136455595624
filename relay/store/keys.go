package store

import (
	"crypto/sha256"
	"encoding/binary"
	"slices"

	"gamerelay/relay/wire"
)

// The first byte of every key. Numbers are big-endian, widths are in bytes, and
// ~time is wire.MaxTime minus the creation time, so that the newest sorts first.
//
// An event's record is the value of one of its own index keys, its home: in the
// thread of its game if it has one, else in the kind index. Its other keys
// point there by the thread's term, which is left out for the kind index.
const (
	// e | term 8 | kind 2 | time 5 | seq 5 → record, or id 8 | home 8
	threadSpace = 'e'
	// k | kind 2 | ~time 5 | id 8 | seq 5 → record, or home 8
	kindSpace = 'k'
	// x | term 8 | kind 2 | ~time 5 | id 8 | seq 5 → home 8; authors, and tags other than e
	termSpace = 'x'
	// i | last 16 bytes of id → kind 2 | time 5 | seq 5 | home 8
	idSpace = 'i'
	// z | expiration 5 | id 32
	expirySpace = 'z'
	// t | id 32 | key that asked for its deletion 32
	tombstoneSpace = 't'
	// a | kind 2 | author 32 | SHA-256 of d 32 → see addressState
	addressSpace = 'a'
	// s → the last seq given out 5
	seqSpace = 's'

	// ViewSpace starts the keys of projections, which can be rebuilt from the events.
	ViewSpace = 'v'
	// OperatorSpace starts the keys of what the operator has decided, which cannot.
	OperatorSpace = 'o'
	// The migrations package keeps its progress under 'm'.
)

func append40(dst []byte, n uint64) []byte {
	return binary.BigEndian.AppendUint32(append(dst, byte(n>>32)), uint32(n))
}

func read40(src []byte) uint64 { return uint64(src[0])<<32 | uint64(binary.BigEndian.Uint32(src[1:])) }

// noThread is the home of an event that belongs to no game.
const noThread wire.Term = 0

// posting is what any index entry says of an event: enough to order it and to find its record.
type posting struct {
	kind    int
	created int64
	idStart uint64 // orders the events of one second
	seq     uint64 // numbers events as they arrive
	home    wire.Term
}

func idStart(id wire.ID) uint64 { return binary.BigEndian.Uint64(id[:]) }

// list is the entries of one index under one term, kind by kind.
type list struct {
	space byte
	term  wire.Term // unused in kindSpace
}

func (l list) appendPrefix(dst []byte) []byte {
	if dst = append(dst, l.space); l.space == kindSpace {
		return dst
	}
	return binary.BigEndian.AppendUint64(dst, uint64(l.term))
}

// keyRoom is enough for any key of a list.
const keyRoom = 32

func (l list) kindPrefix(kind int) []byte { return l.appendKindPrefix(make([]byte, 0, keyRoom), kind) }

func (l list) appendKindPrefix(dst []byte, kind int) []byte {
	return binary.BigEndian.AppendUint16(l.appendPrefix(dst), uint16(kind))
}

func (l list) key(p posting) []byte { return l.appendKey(make([]byte, 0, keyRoom), p) }

func (l list) appendKey(dst []byte, p posting) []byte {
	key := l.appendKindPrefix(dst, p.kind)
	if l.space == threadSpace {
		return append40(append40(key, uint64(p.created)), p.seq)
	}
	key = append40(key, uint64(wire.MaxTime-p.created))
	return append40(binary.BigEndian.AppendUint64(key, p.idStart), p.seq)
}

// decode reads an entry. The record is nil unless this is the event's home.
func (l list) decode(key, value []byte) (p posting, record []byte) {
	if key = key[1:]; l.space != kindSpace {
		key = key[8:]
	}
	p = posting{kind: int(binary.BigEndian.Uint16(key)), created: int64(read40(key[2:])), seq: read40(key[len(key)-5:])}
	if l.space != threadSpace {
		p.created, p.idStart = wire.MaxTime-p.created, binary.BigEndian.Uint64(key[7:])
	}
	if len(value) > 16 {
		p.idStart, p.home = binary.BigEndian.Uint64(value[recordHeader:]), l.term
		return p, value
	}
	if l.space == threadSpace {
		p.idStart, value = binary.BigEndian.Uint64(value), value[8:]
	}
	p.home = readHome(value)
	return p, nil
}

func appendHome(dst []byte, home wire.Term) []byte {
	if home == noThread {
		return dst
	}
	return binary.BigEndian.AppendUint64(dst, uint64(home))
}

func readHome(src []byte) wire.Term {
	if len(src) == 0 {
		return noThread
	}
	return wire.Term(binary.BigEndian.Uint64(src))
}

func (p posting) homeList() list {
	if p.home == noThread {
		return list{space: kindSpace}
	}
	return list{threadSpace, p.home}
}

// homeKey is the key that holds a record. Both kinds of home have this size, and end in the seq.
type homeKey [21]byte

func (p posting) homeKey() (key homeKey) {
	p.homeList().appendKey(key[:0], p)
	return key
}

func (k *homeKey) seq() uint64 { return read40(k[len(k)-5:]) }

// kindPrefix is what the keys of the same list and kind start with.
func (k *homeKey) kindPrefix() []byte {
	if k[0] == kindSpace {
		return k[:1+2]
	}
	return k[:1+8+2]
}

func listFor(field string, term wire.Term) list {
	if field == "e" {
		return list{threadSpace, term}
	}
	return list{termSpace, term}
}

// idKey uses the end of the id, since proof of work fills the start with zeros.
func idKey(id wire.ID) []byte { return append([]byte{idSpace}, id[16:]...) }

func (p posting) locator() []byte {
	value := binary.BigEndian.AppendUint16(make([]byte, 0, 20), uint16(p.kind))
	return appendHome(append40(append40(value, uint64(p.created)), p.seq), p.home)
}

func decodeLocator(id wire.ID, value []byte) posting {
	return posting{
		kind: int(binary.BigEndian.Uint16(value)), created: int64(read40(value[2:])),
		idStart: idStart(id), seq: read40(value[7:]), home: readHome(value[12:]),
	}
}

func expiryKey(at int64, id wire.ID) []byte {
	return append(append40([]byte{expirySpace}, uint64(at)), id[:]...)
}

func tombstoneKey(id wire.ID, deleter wire.Key) []byte {
	return slices.Concat([]byte{tombstoneSpace}, id[:], deleter[:])
}

func addressKey(address wire.Address) []byte {
	d := sha256.Sum256([]byte(address.D))
	return slices.Concat([]byte{addressSpace, byte(address.Kind >> 8), byte(address.Kind)}, address.Author[:], d[:])
}

// eachEntry yields every key of an event with its value; the key is only lent.
// Saving and removing both use it, so the two cannot drift apart.
func eachEntry(record Record, yield func(key, value []byte)) {
	p := record.posting()
	home := p.homeList()
	// An entry that is not the home holds the start of the id if its key does not, and the home.
	key, pointer := make([]byte, 0, keyRoom), appendHome(binary.BigEndian.AppendUint64(make([]byte, 0, 16), p.idStart), p.home)
	point := func(l list) {
		switch {
		case l == home:
		case l.space == threadSpace:
			yield(l.appendKey(key, p), pointer)
		default:
			yield(l.appendKey(key, p), pointer[8:])
		}
	}
	yield(home.appendKey(key, p), record.encode())
	yield(idKey(record.ID()), p.locator())
	point(list{space: kindSpace})
	point(list{termSpace, wire.AuthorTerm(record.Author())})
	for name, term := range record.TagTerms() {
		point(listFor(string(name), term))
	}
	if record.Expiration != wire.Never {
		yield(expiryKey(record.Expiration, record.ID()), nil)
	}
}
