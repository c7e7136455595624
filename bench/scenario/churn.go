package scenario

import (
	"github.com/nbd-wtf/go-nostr"

	"gamerelay/bench/traffic"
)

// churn sends only the lobby and head versions of six-player games with a head for every delta.
// Each waits for its OK, as GMs do, so a relay cannot skip a version by seeing the next one early.
func churn(t *trial) error {
	games := t.cast(t.crowd(ingestGames), traffic.GameOptions{Seats: 6, Rounds: t.size(50), HeadEvery: 1})
	starts := make([]*nostr.Event, len(games))
	for i, game := range games {
		starts[i] = game.Start
	}
	l, err := t.connectOne()
	if err != nil {
		return err
	}
	if err := l.publish(newBatch(starts), pipelineDepth); err != nil {
		return err
	}
	return t.measureIngest(deal(pick(games, (*nostr.Event).IsAddressable), t.crowd(ingestConnections)), 1)
}
