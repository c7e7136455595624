package rulesystems

import (
	"encoding/binary"

	"github.com/nbd-wtf/go-nostr"

	"gamerelay/protocol/sashite"
	"gamerelay/protocol/tag"
	"gamerelay/relay/store"
	"gamerelay/relay/store/kv"
	"gamerelay/relay/wire"
)

// Usage counts the held events that name one rule system, and its game. Anyone can
// publish those, so a count is no endorsement. On disk it is the fields in order, 8 bytes each.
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

func loadUsage(keys kv.Reader, key []byte) (Usage, error) {
	value, err := keys.Get(key)
	if value == nil {
		return Usage{}, err
	}
	var usage Usage
	_, err = binary.Decode(value, binary.BigEndian, &usage)
	return usage, err
}

func updateUsage(tx *store.Tx, key []byte, kind int, held bool) error {
	usage, err := loadUsage(tx, key)
	if err != nil {
		return err
	}
	if held {
		usage.add(kind, 1)
	} else {
		usage.add(kind, -1)
	}
	if usage == (Usage{}) {
		tx.Delete(key)
		return nil
	}
	value, err := binary.Append(nil, binary.BigEndian, usage)
	if err == nil {
		tx.Set(key, value)
	}
	return err
}
