package puzzles

import (
	"gamerelay/index/fields"
	"gamerelay/relay/store"
	"gamerelay/relay/store/kv"
	"gamerelay/relay/wire"
)

func flag(set bool) uint64 { return uint64(fields.Flag(set)) }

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
	if f := fields.Reader(value); value != nil {
		e.eligible, e.judges, e.standings = f.Unsigned() == 1, f.Unsigned(), f.Unsigned()
		e.size, e.moves, e.terms = f.Unsigned(), f.Number(), f.Bytes()
		for len(f) > 0 {
			e.places = append(e.places, facetPlace{facet: f.Bytes(), serial: f.Unsigned()})
		}
	}
	return e, err
}

func (e *entry) save(tx *store.Tx) {
	if !e.eligible && e.judges == 0 {
		tx.Delete(key(entryTable, e.subject[:]))
		return
	}
	value := fields.AppendBytes(fields.AppendNumbers(nil, flag(e.eligible), e.judges, e.standings, e.size, uint64(e.moves)), e.terms)
	for _, place := range e.places {
		value = fields.AppendNumbers(fields.AppendBytes(value, place.facet), place.serial)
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

func decodeJudgement(f fields.Reader) judgement {
	if f == nil {
		return judgement{}
	}
	return judgement{verdicts: f.Unsigned(), valid: f.Unsigned() == 1, counting: rank(f.Take(len(rank{})))}
}

func (j judgement) encode() []byte {
	return append(fields.AppendNumbers(nil, j.verdicts, flag(j.valid)), j.counting[:]...)
}

// profile is all that places a standing in lists and matches it to filters.
type profile struct {
	position position
	began    uint64 // the number of the change that made it
	moves    int64
	terms    []byte // one after another
}

func readProfile(f *fields.Reader) profile {
	return profile{position: position(f.Take(len(position{}))), began: f.Unsigned(), moves: f.Number(), terms: f.Bytes()}
}

func (p profile) encode() []byte {
	return fields.AppendBytes(fields.AppendNumbers(p.position[:], p.began, uint64(p.moves)), p.terms)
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

func decodeStanding(f fields.Reader) standing {
	return standing{profile: readProfile(&f), verdict: f.Bytes(), composition: f.Bytes()}
}

func (s standing) encode() []byte {
	return fields.AppendBytes(fields.AppendBytes(s.profile.encode(), s.verdict), s.composition)
}

// tally sums up a validator's work on eligible compositions.
type tally struct {
	judged, validated uint64
	lastChange        uint64
}

func loadTally(get func(key []byte) ([]byte, error), validator wire.Key) (tally, error) {
	value, err := get(key(tallyTable, validator[:]))
	if value == nil {
		return tally{}, err
	}
	f := fields.Reader(value)
	return tally{judged: f.Unsigned(), validated: f.Unsigned(), lastChange: f.Unsigned()}, nil
}

func (t tally) encode() []byte { return fields.AppendNumbers(nil, t.judged, t.validated, t.lastChange) }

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
	f := fields.Reader(value)
	return logHead{last: f.Unsigned(), began: f.Unsigned()}, nil
}

func nextChange(tx *store.Tx) (uint64, error) {
	head, err := loadHead(tx)
	if err != nil {
		return 0, err
	}
	if head.last++; head.last == 1 {
		head.began = uint64(tx.Now().UnixMicro())
	}
	tx.Set(key(headTable), fields.AppendNumbers(nil, head.last, head.began))
	return head.last, nil
}
