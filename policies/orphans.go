package policies

import (
	"context"
	"fmt"
	"strings"
	"sync"

	"github.com/nbd-wtf/go-nostr"

	"gamerelay/internal/recent"
	"gamerelay/protocol/nipgm"
	"gamerelay/protocol/sashite"
	"gamerelay/relay/wire"
)

// OrphanLimits says how many held events may name one event that is not held.
type OrphanLimits struct {
	// Game is for the messages, states and heads of a game whose start is missing.
	Game int
	// Rules is for the compositions that name a missing rule system.
	Rules int
}

// DefaultOrphanLimits keep the commit of a late start or rule system well under the second that bots wait for an OK.
var DefaultOrphanLimits = OrphanLimits{Game: 5000, Rules: 1000}

// LimitOrphans refuses an event that names a missing start or rule system which too many held events
// name already. They are all judged again in the commit that stores it, while every other write waits.
//
// A count is good for at least a tenth of the limit in further events, so that counting stays cheap
// beside storing; a limit can be passed by that much, and by the events still on their way to the store.
func LimitOrphans(find Finder, count Counter, limits OrphanLimits) RejectEvent {
	o := &orphanage{find: find, count: count, tallies: recent.New[parent, *tally](4096)}
	return func(ctx context.Context, event *nostr.Event) (bool, string) {
		if event.Kind == sashite.KindComposition {
			// Conforming allows a composition one such reference.
			for id := range sashite.RulesReferences(event) {
				return o.reject(ctx, parent{id, "rule system"}, limits.Rules, awaitingRules)
			}
		}
		gameID, ok := nipgm.Root(event)
		if !ok || gameID == event.ID || event.Kind == nipgm.KindLobby || wire.IsEphemeral(event.Kind) {
			return false, ""
		}
		return o.reject(ctx, parent{gameID, "game start"}, limits.Game, awaitingGame)
	}
}

func awaitingRules(id string) []nostr.Filter {
	return []nostr.Filter{{Kinds: []int{sashite.KindComposition}, Tags: nostr.TagMap{"e": {id}}}}
}

// parent is a missing event, and what its orphans take it for.
type parent struct{ id, role string }

// tally is the verdict of the last count, and how many more events it stands for.
type tally struct {
	full    bool
	goodFor int
}

type orphanage struct {
	find  Finder
	count Counter

	mu      sync.Mutex
	tallies *recent.Map[parent, *tally]
}

func (o *orphanage) reject(ctx context.Context, p parent, limit int, orphansOf func(id string) []nostr.Filter) (bool, string) {
	held, err := o.find(ctx, p.id)
	if err != nil {
		return true, LookupFailed
	}
	if held != nil {
		return false, ""
	}
	full, known := o.recall(p)
	if !known {
		if full, err = o.recount(ctx, p, limit, orphansOf(p.id)); err != nil {
			return true, LookupFailed
		}
	}
	if full {
		return true, fmt.Sprintf("blocked: %d events already name this %s, which the relay does not hold: publish it first", limit, p.role)
	}
	return false, ""
}

func (o *orphanage) recall(p parent) (full, known bool) {
	o.mu.Lock()
	defer o.mu.Unlock()
	t, found := o.tallies.Get(p)
	if !found || t.goodFor <= 0 {
		return false, false
	}
	t.goodFor--
	return t.full, true
}

// recount asks the store, since events that passed may have been forged, and held ones removed.
func (o *orphanage) recount(ctx context.Context, p parent, limit int, filters []nostr.Filter) (full bool, _ error) {
	room := limit
	for i := 0; i < len(filters) && room > 0; i++ {
		filters[i].Limit = room
		held, err := o.count(ctx, filters[i])
		if err != nil {
			return false, err
		}
		room -= held
	}
	p.id = strings.Clone(p.id) // or it would keep its whole event alive
	o.mu.Lock()
	defer o.mu.Unlock()
	o.tallies.Put(p, &tally{full: room <= 0, goodFor: max(room, limit/10) - 1})
	return room <= 0, nil
}
