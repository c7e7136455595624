package puzzles

import (
	"encoding/binary"

	"gamerelay/index/fields"
	"gamerelay/index/keyspace"
	"gamerelay/index/paging"
	"gamerelay/relay/store/kv"
	"gamerelay/relay/wire"
)

// moment is a point in the log of changes. In a cursor: | log 8 | change 8 |
type moment struct {
	log    uint64 // tells one build of the log from another
	change uint64
}

const momentSize = 16

func (m moment) encode() []byte { return append(number(m.log), number(m.change)...) }

// now returns the last change of the selection's validators, so that other
// validators' work changes neither a cursor nor the page that carries it.
func (s *selection) now() (moment, error) {
	var now moment
	for _, validator := range s.validators {
		t, err := loadTally(s.hot.Get, validator)
		if err != nil {
			return moment{}, err
		}
		now.change = max(now.change, t.lastChange)
	}
	head, err := loadHead(s.view)
	if err != nil {
		return moment{}, err
	}
	epoch, err := keyspace.Epoch(s.view)
	now.log = epoch ^ head.began
	return now, err
}

// recall reads a moment that a cursor says came before this one.
func (m moment) recall(encoded []byte) (moment, error) {
	then := moment{binary.BigEndian.Uint64(encoded), binary.BigEndian.Uint64(encoded[8:])}
	switch {
	case then.change == 0: // every log has the same start
		return moment{log: m.log}, nil
	case then.log != m.log:
		return moment{}, paging.ErrVoided
	case then.change > m.change:
		return moment{}, paging.ErrAhead
	}
	return then, nil
}

// scanLog visits a validator's changes after one, in changeTable or retiredTable. The profile is only lent.
func (s *selection) scanLog(table byte, validator wire.Key, after uint64, visit func(change uint64, p profile) bool) error {
	prefix := key(table, validator[:])
	return s.view.Scan(kv.Range{Prefix: prefix, From: key(table, validator[:], number(after+1))}, func(key, value []byte) bool {
		s.budget.Read(len(value))
		return visit(binary.BigEndian.Uint64(key[len(prefix):]), readProfile((*fields.Reader)(&value)))
	})
}
