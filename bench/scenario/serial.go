package scenario

import (
	"github.com/nbd-wtf/go-nostr"

	"gamerelay/bench/traffic"
)

// serialGM is the reference GM: one queue for all its games, and an OK awaited for every event, status included.
func serialGM(t *trial) error {
	gm := t.traffic.Key()
	games := t.traffic.Games(t.crowd(16), traffic.GameOptions{GM: gm, Rounds: t.size(40), Seconds: freshSeconds})
	return t.measureIngest(deal(pick(games, func(event *nostr.Event) bool { return event.PubKey == gm.Public }), 1), 1)
}
