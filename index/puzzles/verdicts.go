package puzzles

import (
	"bytes"

	"gamerelay/protocol/sashite"
	"gamerelay/relay/store"
	"gamerelay/relay/store/kv"
	"gamerelay/relay/wire"
)

// updateVerdict works out which of its author's verdicts counts now that this one has come or gone.
func updateVerdict(tx *store.Tx, event *wire.Event, held bool) error {
	verdict, err := sashite.ParseValidation(&event.Event)
	if err != nil {
		return nil //nolint:nilerr // a verdict that does not conform is stored, and does not count
	}
	composition, _ := wire.ParseID(verdict.CompositionID)
	composer, _ := wire.ParseKey(verdict.Composer)
	s, validator, r := newSubject(composition, composer), event.Packed.Author(), rankOf(event.Packed)
	judgementKey, verdicts := key(judgementTable, s[:], validator[:]), key(verdictTable, s[:], validator[:])
	value, err := tx.Get(judgementKey)
	if err != nil {
		return err
	}
	before := decodeJudgement(value)
	after := before
	if held {
		after.add(tx, verdicts, r, verdict.Valid())
	} else if err := after.remove(tx, verdicts, r); err != nil {
		return err
	}
	if after.verdicts == 0 {
		tx.Delete(judgementKey)
	} else {
		tx.Set(judgementKey, after.encode())
	}
	if after.counting == before.counting {
		return nil
	}
	e, err := loadEntry(tx, s)
	if err != nil {
		return err
	}
	e.judges += flag(after.verdicts > 0) - flag(before.verdicts > 0)
	if e.eligible {
		if err := e.rejudge(tx, validator, before, after); err != nil {
			return err
		}
	}
	e.save(tx)
	return nil
}

func (j *judgement) add(tx *store.Tx, verdicts []byte, r rank, valid bool) {
	tx.Set(append(verdicts, r[:]...), []byte{byte(flag(valid))})
	if j.verdicts++; j.verdicts == 1 || bytes.Compare(r[:], j.counting[:]) < 0 {
		j.counting, j.valid = r, valid
	}
}

func (j *judgement) remove(tx *store.Tx, verdicts []byte, r rank) error {
	from := bytes.Join([][]byte{verdicts, r[:]}, nil)
	tx.Delete(from)
	if j.verdicts--; j.verdicts == 0 {
		*j = judgement{}
	}
	if j.counting != r {
		return nil
	}
	return tx.Scan(kv.Range{Prefix: verdicts, From: from}, func(key, value []byte) bool {
		j.counting, j.valid = rank(key[len(verdicts):]), value[0] == 1
		return false
	})
}
