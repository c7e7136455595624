package rulesystems

import (
	"fmt"

	"gamerelay/index/hotkeys"
	"gamerelay/index/keyspace"
	"gamerelay/protocol/sashite"
	"gamerelay/relay/store"
	"gamerelay/relay/wire"
)

// Projection keeps the view in one store.
type Projection struct {
	hot *hotkeys.Cache // of the usage counts
}

var _ store.Projection = (*Projection)(nil)

// NewProjection returns a projection that no store uses yet.
func NewProjection() *Projection { return &Projection{hotkeys.New()} }

// HotKeys implements hotkeys.Owner.
func (p *Projection) HotKeys() *hotkeys.Cache { return p.hot }

// Added implements store.Projection.
func (p *Projection) Added(tx *store.Tx, event *wire.Event) error { return p.update(tx, event, true) }

// Removed implements store.Projection.
func (p *Projection) Removed(tx *store.Tx, event *wire.Event) error {
	return p.update(tx, event, false)
}

func (p *Projection) update(tx *store.Tx, event *wire.Event, held bool) error {
	if event.Kind == sashite.KindRuleSystem {
		updateLists(tx, event, held)
	} else if rules, game, ok := reference(&event.Event); ok {
		key := usageKey(rules, game)
		p.hot.Touch(tx, key)
		if err := updateUsage(tx, key, event.Kind, held); err != nil {
			return fmt.Errorf("update rule system usage: %w", err)
		}
	}
	return nil
}

func updateLists(tx *store.Tx, event *wire.Event, held bool) {
	rules, err := sashite.ParseRuleSystem(&event.Event)
	if err != nil {
		return // a rule system that does not conform is ignored
	}
	terms := Filter{Publisher: new(event.Packed.Author()), Digest: rules.Digest, ABI: rules.ABI, Game: rules.Game}.terms()
	var value []byte
	for _, t := range terms {
		value = append(value, t[:]...)
	}
	if len(event.Packed) <= maxInlineEvent {
		value = summarize(event.Packed, rules).appendSummary(value)
	}
	at := positionOf(event.Packed)
	write := func(list keyspace.Term, value []byte) {
		if held {
			tx.Set(listKey(list, at[:]), value)
		} else {
			tx.Delete(listKey(list, at[:]))
		}
	}
	for _, t := range terms {
		write(t, value)
	}
	if rules.SpecDigest != "" {
		write(keyspace.TermOf(bySpec, rules.SpecDigest), nil)
	}
}
