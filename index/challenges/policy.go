// Package challenges finds a player's challenge policy, and works out what it
// would make of a direct challenge. The answer is advice: no event is refused for it.
package challenges

import (
	"gamerelay/protocol/sashite"
	"gamerelay/relay/store"
	"gamerelay/relay/wire"
)

// Source says which step of the look-up found a policy.
type Source string

// The steps, in the order in which they are tried.
const (
	SourceGame     Source = "game"
	SourceWildcard Source = "wildcard"
	SourceDefault  Source = "default"
)

// Policy is the challenge policy that applies to one player and game.
type Policy struct {
	Mode     sashite.Mode `json:"mode" enum:"everyone,following,rating,nobody"`
	MaxDelta *int         `json:"max_delta" doc:"The largest difference in rating that passes. Null unless the mode is rating."`
	Source   Source       `json:"source" enum:"game,wildcard,default"`
	Event    wire.Packed  `json:"event" doc:"Null if the source is default."`
}

// Lookup returns the player's policy for the game, else their wildcard, else the
// default. An empty game stands for any game that has no policy of its own.
func Lookup(view *store.View, player wire.Key, game string) (Policy, error) {
	if game != "" {
		if policy, found, err := load(view, player, game, SourceGame); found || err != nil {
			return policy, err
		}
	}
	if policy, found, err := load(view, player, sashite.AnyGame, SourceWildcard); found || err != nil {
		return policy, err
	}
	return Policy{Mode: sashite.ModeEveryone, Source: SourceDefault}, nil
}

func load(view *store.View, player wire.Key, scope string, source Source) (Policy, bool, error) {
	record, held, err := view.Current(wire.Address{Kind: sashite.KindChallengePolicy, Author: player, D: scope})
	if !held {
		return Policy{}, false, err
	}
	parsed, err := sashite.ParseChallengePolicy(&record.Unpack().Event)
	if err != nil {
		return Policy{}, false, nil //nolint:nilerr // the look-up passes over a policy that does not conform
	}
	policy := Policy{Mode: parsed.Mode, Source: source, Event: record.Packed}
	if parsed.Mode == sashite.ModeRating {
		policy.MaxDelta = &parsed.MaxDelta
	}
	return policy, true, nil
}
