package policies

import (
	"context"
	"errors"

	"github.com/nbd-wtf/go-nostr"

	"gamerelay/protocol/nipgm"
	"gamerelay/protocol/sashite"
)

// Finder returns the held event with the given id, or nil and no error if there is none. It gets the
// hook's own context. Its error reaches the client only as LookupFailed, so it should log the cause.
type Finder = func(ctx context.Context, id string) (*nostr.Event, error)

// Counter returns how many held events match the filter, up to its limit. As with a Finder, its
// error reaches the client only as LookupFailed.
type Counter = func(ctx context.Context, filter nostr.Filter) (int, error)

// LookupFailed is the refusal of a policy whose Finder returned an error. It is no verdict on the
// event, and must never cause a held one to be removed.
const LookupFailed = "error: could not look up the event that this one refers to; send it again"

// maxRulesReferences bounds the lookups that one event can cause. A conforming event needs one.
const maxRulesReferences = 4

// OnlyTheGM refuses a state, response or head for a held game unless the author of the game's start
// signed it. One for an unknown game passes; see AwaitingStart. Run it after Conforming, which
// ensures that an event names a single game.
func OnlyTheGM(find Finder) RejectEvent {
	return func(ctx context.Context, event *nostr.Event) (bool, string) {
		if !nipgm.SpeaksForGM(event) {
			return false, ""
		}
		gameID, ok := nipgm.Root(event)
		if !ok || gameID == event.ID {
			return false, ""
		}
		start, err := find(ctx, gameID)
		if err != nil {
			return true, LookupFailed
		}
		if start != nil && start.PubKey != event.PubKey && nipgm.IsStart(start) {
			return true, "restricted: only the GM who signed a game's start may publish its states, responses and head"
		}
		return false, ""
	}
}

// AwaitingStart returns, for a game's start, filters for the held events that may have passed
// OnlyTheGM while the game was unknown, and nil for any other event. Once the start is held, put
// each match through OnlyTheGM again and remove those refused as "restricted:".
//
// A match alone is no ground for removal. A GM can put the id of an unpublished start, signed by a
// second key, in any spare tag of a real record; OnlyTheGM goes by the root alone, so publishing
// that start later erases nothing.
func AwaitingStart(event *nostr.Event) []nostr.Filter {
	if !nipgm.IsStart(event) {
		return nil
	}
	return awaitingGame(event.ID)
}

func awaitingGame(id string) []nostr.Filter {
	return []nostr.Filter{
		{Kinds: []int{nipgm.KindMessage, nipgm.KindState}, Tags: nostr.TagMap{"e": {id}}},
		{Kinds: []int{nipgm.KindHead}, Tags: nostr.TagMap{"d": {id}}},
	}
}

// RulesMatchGame refuses a Sashité challenge, pairing, session or composition whose rules reference
// names a held event that is not a rule system for the same game. An unknown target passes.
func RulesMatchGame(find Finder) RejectEvent {
	return func(ctx context.Context, event *nostr.Event) (bool, string) {
		return rejectWrongRules(ctx, event, find)
	}
}

// rejectWrongRules is not part of the closure because there the loop would allocate for every event.
func rejectWrongRules(ctx context.Context, event *nostr.Event, find Finder) (reject bool, msg string) {
	lookups := 0
	for id := range sashite.RulesReferences(event) {
		if lookups++; lookups > maxRulesReferences {
			return refuseShape(event, errors.New("a game has one rule system: mark only one e tag as rules"))
		}
		target, err := find(ctx, id)
		if err != nil {
			return true, LookupFailed
		}
		if target == nil {
			continue
		}
		if err := sashite.CheckRulesTarget(event, target); err != nil {
			return refuseShape(event, err)
		}
	}
	return false, ""
}
