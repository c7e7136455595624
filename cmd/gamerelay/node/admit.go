package node

import (
	"context"
	"slices"

	"gamerelay/relay/store"
	"gamerelay/relay/verify"
	"gamerelay/relay/wire"
)

// screen prepares events that the operator brings in, as by import or sync. It
// checks their signatures and every rule but the clock window and the rates, and
// returns a write for each. Those that need not reach the store have their
// Outcome set, and no Event. It may run on several goroutines at once.
func (n *Node) screen(ctx context.Context, events []*wire.Event) []*store.Write {
	rules, snapshot := n.timelessRules(), n.Store.Snapshot()
	defer snapshot.Release()
	writes := make([]*store.Write, len(events))
	var unchecked []*store.Write
	var checks []verify.Check
	for i, event := range events {
		w := &store.Write{Outcome: store.Refused}
		writes[i] = w
		if held, err := snapshot.Has(event.Packed.ID()); err != nil {
			w.Outcome, w.Err = store.Failed, err
		} else if held {
			w.Outcome = store.Duplicate
		} else if w.Reason = wire.FirstRefusal(ctx, rules, event); w.Reason == "" {
			w.Event, unchecked = event, append(unchecked, w)
			checks = append(checks, verify.Check{PubKey: event.Packed.Author(), Message: event.Packed.ID(), Sig: event.Packed.Sig()})
		}
	}
	for batch := range slices.Chunk(checks, 64) {
		n.Verifier.Verify(batch)
	}
	for i, w := range unchecked {
		if !checks[i].Valid {
			w.Event, w.Reason = nil, wire.BadSignature
		}
	}
	return writes
}

// admit applies the screened events in order, and sets the outcomes of their writes.
// Members-only mode refuses a move until the start that seats its player is held,
// so there a refused event is screened again once those before it are stored.
func (n *Node) admit(ctx context.Context, events []*wire.Event, writes []*store.Write) {
	admitted := 0
	for i := 0; i < len(writes) && n.Settings().MembersOnly; i++ {
		if writes[i].Reason == "" {
			continue
		}
		if writes[i] = n.screen(ctx, events[i:i+1])[0]; writes[i].Reason != "" {
			n.commit(writes[admitted:i])
			writes[i], admitted = n.screen(ctx, events[i:i+1])[0], i
		}
	}
	n.commit(writes[admitted:])
}

// commit applies the screened writes that still have an Event, in order and in one commit.
func (n *Node) commit(screened []*store.Write) {
	n.Store.Apply(slices.DeleteFunc(slices.Clone(screened), func(w *store.Write) bool { return w.Event == nil })...)
}
