package rulesystems

import (
	"github.com/nbd-wtf/go-nostr"

	"gamerelay/index/fields"
	"gamerelay/protocol/sashite"
	"gamerelay/relay/store"
	"gamerelay/relay/wire"
	"gamerelay/relay/wire/tag"
)

// Usage counts the held events that name one rule system, and its game. Anyone can
// publish those, so a count is no endorsement. On disk it is the fields in order.
type Usage struct {
	OpenChallenges   int64 `json:"open_challenges"`
	Pairings         int64 `json:"pairings"`
	DirectChallenges int64 `json:"direct_challenges"`
	Sessions         int64 `json:"sessions"`
	Compositions     int64 `json:"compositions"`
}

func (u *Usage) add(kind int, change int64) {
	switch kind {
	case sashite.KindOpenChallenge:
		u.OpenChallenges += change
	case sashite.KindPairing:
		u.Pairings += change
	case sashite.KindDirectChallenge:
		u.DirectChallenges += change
	case sashite.KindGameSession:
		u.Sessions += change
	case sashite.KindComposition:
		u.Compositions += change
	}
}

// reference returns the one rule system and the one game that an event names.
func reference(event *nostr.Event) (rules wire.ID, game string, ok bool) {
	var named string
	for id := range sashite.RulesReferences(event) {
		if named != "" && id != named {
			return wire.ID{}, "", false
		}
		named = id
	}
	if named == "" {
		return wire.ID{}, "", false
	}
	rules, ok = wire.ParseID(named)
	game = tag.Agreed(event.Tags, "game")
	return rules, game, ok && sashite.IsGame(game)
}

func decodeUsage(f fields.Reader) Usage {
	return Usage{f.Number(), f.Number(), f.Number(), f.Number(), f.Number()}
}

func updateUsage(tx *store.Tx, key []byte, kind int, held bool) error {
	value, err := tx.Get(key)
	if err != nil {
		return err
	}
	usage := decodeUsage(value)
	if held {
		usage.add(kind, 1)
	} else {
		usage.add(kind, -1)
	}
	if usage == (Usage{}) {
		tx.Delete(key)
		return nil
	}
	tx.Set(key, fields.AppendNumbers(nil, usage.OpenChallenges, usage.Pairings, usage.DirectChallenges, usage.Sessions, usage.Compositions))
	return nil
}
