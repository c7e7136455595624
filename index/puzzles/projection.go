package puzzles

import (
	"bytes"
	"encoding/binary"
	"fmt"

	"gamerelay/index/hotkeys"
	"gamerelay/index/idfilter"
	"gamerelay/protocol/sashite"
	"gamerelay/relay/store"
	"gamerelay/relay/store/kv"
	"gamerelay/relay/wire"
)

// Projection keeps the view in one store.
type Projection struct {
	referenced *idfilter.Filter // the ids that compositions name as their rules
	hot        *hotkeys.Cache   // of standings, tallies, facets and their blocks
}

var _ store.Projection = (*Projection)(nil)

// NewProjection returns a projection that no store uses yet.
func NewProjection() *Projection {
	return &Projection{referenced: idfilter.New(key(referencedTable)), hot: hotkeys.New()}
}

func hotOf(view *store.View) *hotkeys.Cache { return hotkeys.Of[*Projection](view) }

// HotKeys implements hotkeys.Owner.
func (p *Projection) HotKeys() *hotkeys.Cache { return p.hot }

// Added implements store.Projection.
func (p *Projection) Added(tx *store.Tx, event *wire.Event) error { return p.update(tx, event, true) }

// Removed implements store.Projection.
func (p *Projection) Removed(tx *store.Tx, event *wire.Event) error {
	return p.update(tx, event, false)
}

func (p *Projection) update(tx *store.Tx, event *wire.Event, held bool) error {
	err := p.referenced.Load(tx)
	if err == nil && p.referenced.MayHold(event.Packed.ID()) {
		err = updateRulesTarget(tx, event, held)
	}
	if err == nil && event.Kind == sashite.KindComposition {
		err = p.updateComposition(tx, event, held)
	}
	if err == nil && event.Kind == sashite.KindValidation {
		err = updateVerdict(tx, event, held)
	}
	if err != nil {
		return fmt.Errorf("update puzzles: %w", err)
	}
	return nil
}

func (p *Projection) updateComposition(tx *store.Tx, event *wire.Event, held bool) error {
	composition, err := sashite.ParseComposition(&event.Event)
	if err != nil {
		return nil //nolint:nilerr // a composition that does not conform is ignored
	}
	s, eligible := newSubject(event.Packed.ID(), event.Packed.Author()), held
	if rules, ok := wire.ParseID(composition.RulesID); ok {
		p.referenced.Add(rules)
		if err := updateReference(tx, rules, s, composition.Game, held); err != nil {
			return err
		}
		target, err := tx.Find(rules)
		if err != nil {
			return err
		}
		eligible = held && (target == nil || ruledGame(target) == composition.Game)
	}
	return setEligible(tx, eligible, s)
}

// ruledGame returns the game whose compositions may name the event as their rules, if any.
func ruledGame(event *wire.Event) string {
	rules, err := sashite.ParseRuleSystem(&event.Event)
	if err != nil {
		return ""
	}
	return rules.Game
}

func updateReference(tx *store.Tx, rules wire.ID, s subject, game string, held bool) error {
	countKey, referenceKey := key(referencedTable, rules[:]), key(referenceTable, rules[:], s[:])
	value, err := tx.Get(countKey)
	if err != nil {
		return err
	}
	var count uint64
	if value != nil {
		count = binary.BigEndian.Uint64(value)
	}
	if held {
		tx.Set(referenceKey, []byte(game))
		tx.Set(countKey, number(count+1))
		return nil
	}
	tx.Delete(referenceKey)
	if count == 1 {
		tx.Delete(countKey)
	} else {
		tx.Set(countKey, number(count-1))
	}
	return nil
}

// updateRulesTarget keeps out, for as long as the target is held, the compositions that are wrong to name it.
func updateRulesTarget(tx *store.Tx, target *wire.Event, held bool) error {
	id := target.Packed.ID()
	if count, err := tx.Get(key(referencedTable, id[:])); count == nil {
		return err
	}
	var wrong []subject
	prefix, game := key(referenceTable, id[:]), []byte(ruledGame(target))
	err := tx.Scan(kv.Range{Prefix: prefix}, func(key, value []byte) bool {
		if !bytes.Equal(value, game) {
			wrong = append(wrong, subject(key[len(prefix):]))
		}
		return true
	})
	if err != nil {
		return err
	}
	return setEligible(tx, !held, wrong...)
}

// setEligible brings all of the subjects' judgements into the join, or takes them out. It reads
// before it writes, since each scan of a transaction steps over all that has been written in it.
func setEligible(tx *store.Tx, eligible bool, subjects ...subject) error {
	type judged struct {
		*entry
		by []judge
	}
	var changing []judged
	for _, s := range subjects {
		e, err := loadEntry(tx, s)
		if err != nil {
			return err
		}
		if e.eligible == eligible {
			continue
		}
		judges, err := e.loadJudges(tx)
		if err != nil {
			return err
		}
		changing = append(changing, judged{e, judges})
	}
	for _, e := range changing {
		if err := e.setEligible(tx, eligible, e.by); err != nil {
			return err
		}
	}
	return nil
}

func (e *entry) setEligible(tx *store.Tx, eligible bool, judges []judge) error {
	e.eligible = eligible
	for _, judge := range judges {
		before, after := judgement{}, judge.judgement
		if !eligible {
			before, after = after, before
		}
		if err := e.rejudge(tx, judge.validator, before, after); err != nil {
			return err
		}
	}
	if !eligible {
		if err := e.leaveFacets(tx); err != nil {
			return err
		}
	}
	e.save(tx)
	return nil
}

type judge struct {
	validator wire.Key
	judgement judgement
}

func (e *entry) loadJudges(keys kv.Reader) (judges []judge, err error) {
	if e.judges == 0 {
		return nil, nil
	}
	prefix := key(judgementTable, e.subject[:])
	err = keys.Scan(kv.Range{Prefix: prefix}, func(key, value []byte) bool {
		judges = append(judges, judge{wire.Key(key[len(prefix):]), decodeJudgement(value)})
		return uint64(len(judges)) < e.judges
	})
	return judges, err
}
