package puzzles

import (
	"encoding/binary"

	"gamerelay/relay/store"
	"gamerelay/relay/store/kv"
	"gamerelay/relay/wire"
)

// fields reads a stored value from left to right.
type fields []byte

func (f *fields) take(size int) []byte {
	taken := (*f)[:size:size]
	*f = (*f)[size:]
	return taken
}

func (f *fields) number() uint64 {
	n, size := binary.Uvarint(*f)
	*f = (*f)[size:]
	return n
}

func (f *fields) bytes() []byte { return f.take(int(f.number())) }

func appendNumbers(dst []byte, numbers ...uint64) []byte {
	for _, n := range numbers {
		dst = binary.AppendUvarint(dst, n)
	}
	return dst
}

func appendBytes(dst, field []byte) []byte {
	return append(appendNumbers(dst, uint64(len(field))), field...)
}

func flag(set bool) uint64 {
	if set {
		return 1
	}
	return 0
}

// entry is what is known of a subject.
type entry struct {
	subject subject
	// eligible means that the composition is held, and its rules are not known to be wrong.
	eligible  bool
	judges    uint64 // validators with a verdict
	standings uint64
	// The rest is set at the first standing, and kept while the composition is eligible.
	size   uint64 // of the composition
	moves  int64
	terms  []byte
	places []facetPlace
}

func loadEntry(keys kv.Reader, s subject) (*entry, error) {
	e := &entry{subject: s}
	value, err := keys.Get(key(entryTable, s[:]))
	if f := fields(value); value != nil {
		e.eligible, e.judges, e.standings = f.number() == 1, f.number(), f.number()
		e.size, e.moves, e.terms = f.number(), int64(f.number()), f.bytes()
		for len(f) > 0 {
			e.places = append(e.places, facetPlace{facet: f.bytes(), serial: f.number()})
		}
	}
	return e, err
}

func (e *entry) save(tx *store.Tx) {
	if !e.eligible && e.judges == 0 {
		tx.Delete(key(entryTable, e.subject[:]))
		return
	}
	value := appendBytes(appendNumbers(nil, flag(e.eligible), e.judges, e.standings, e.size, uint64(e.moves)), e.terms)
	for _, place := range e.places {
		value = appendNumbers(appendBytes(value, place.facet), place.serial)
	}
	tx.Set(key(entryTable, e.subject[:]), value)
}

// rank orders one validator's verdicts on a subject, and the least counts: | time 5 | id 32 |
type rank [timeSize + 32]byte

func rankOf(verdict wire.Packed) rank {
	return rank(append(timeBytes(verdict.CreatedAt()), verdict[:32]...))
}

func (r rank) id() wire.ID { return wire.ID(r[timeSize:]) }

// judgement sums up one validator's verdicts on a subject. The zero value means none.
type judgement struct {
	verdicts uint64
	counting rank
	valid    bool
}

func decodeJudgement(f fields) judgement {
	if f == nil {
		return judgement{}
	}
	return judgement{verdicts: f.number(), valid: f.number() == 1, counting: rank(f.take(len(rank{})))}
}

func (j judgement) encode() []byte {
	return append(appendNumbers(nil, j.verdicts, flag(j.valid)), j.counting[:]...)
}

// profile is all that places a standing in lists and matches it to filters.
type profile struct {
	position position
	began    uint64 // the number of the change that made it
	moves    int64
	terms    []byte // one after another
}

func (f *fields) profile() profile {
	return profile{position: position(f.take(len(position{}))), began: f.number(), moves: int64(f.number()), terms: f.bytes()}
}

func (p profile) encode() []byte {
	return appendBytes(appendNumbers(p.position[:], p.began, uint64(p.moves)), p.terms)
}

// standing says that a validator vouches for a composition. It holds copies of
// the events, so that an item of a page costs one look-up instead of five.
type standing struct {
	profile
	verdict     wire.Packed
	composition wire.Packed // empty if over maxCopiedSize
}

// maxCopiedSize keeps a small verdict from costing the disk a large composition again.
const maxCopiedSize = 2048

func decodeStanding(f fields) standing {
	return standing{profile: f.profile(), verdict: f.bytes(), composition: f.bytes()}
}

func (s standing) encode() []byte {
	return appendBytes(appendBytes(s.profile.encode(), s.verdict), s.composition)
}

// tally sums up a validator's work on eligible compositions.
type tally struct {
	judged, validated uint64
	lastChange        uint64
}

func loadTally(keys kv.Reader, validator wire.Key) (tally, error) {
	value, err := keys.Get(key(tallyTable, validator[:]))
	if value == nil {
		return tally{}, err
	}
	f := fields(value)
	return tally{judged: f.number(), validated: f.number(), lastChange: f.number()}, nil
}

func (t tally) encode() []byte { return appendNumbers(nil, t.judged, t.validated, t.lastChange) }

// logHead numbers the changes of all validators in commit order.
type logHead struct {
	last uint64
	// began is when the first change was received. It tells this log from that of a wiped store.
	began uint64
}

func loadHead(keys kv.Reader) (logHead, error) {
	value, err := keys.Get(key(headTable))
	if value == nil {
		return logHead{}, err
	}
	f := fields(value)
	return logHead{last: f.number(), began: f.number()}, nil
}

func nextChange(tx *store.Tx) (uint64, error) {
	head, err := loadHead(tx)
	if err != nil {
		return 0, err
	}
	if head.last++; head.last == 1 {
		head.began = uint64(tx.Now().UnixMicro())
	}
	tx.Set(key(headTable), appendNumbers(nil, head.last, head.began))
	return head.last, nil
}
