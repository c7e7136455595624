package scenario

import (
	"fmt"

	"github.com/nbd-wtf/go-nostr"

	"gamerelay/bench/traffic"
)

func newKeys(t *trial) error {
	events := t.size(30_000)
	return ingestMovesBy(t, events, events)
}

// hotKeys cycles through more keys than a cache of per-key tables holds, the worst order for evicting the oldest.
func hotKeys(t *trial) error {
	keys := t.crowd(4096)
	return ingestMovesBy(t, keys, keys*t.size(24))
}

// manyKeys has over twice as many as gamerelay keeps tables for by default.
func manyKeys(t *trial) error {
	keys := t.crowd(16_384)
	return ingestMovesBy(t, keys, keys*t.size(6))
}

// ingestMovesBy pipelines moves signed by unseated keys in rotation, which NIP-GM allows for hot-join.
func ingestMovesBy(t *trial, keys, events int) error {
	games := t.cast(t.crowd(ingestGames), traffic.GameOptions{Rounds: 1, Unfinished: true})
	if err := t.open(games...); err != nil {
		return err
	}
	templates := make([]nostr.Event, events)
	for i := range templates {
		game := games[i%len(games)]
		templates[i] = *game.Rounds[0].Moves[0]
		templates[i].Content = fmt.Sprintf(`{"seq":1,"prev":%q,"rev":%d,"final":false,"type":"go","data":{"by":1}}`, game.ID, i/keys)
	}
	lanes := make([][]*nostr.Event, min(events, t.crowd(ingestConnections)))
	for i, move := range traffic.SignEach(t.traffic.Keys(keys), templates) {
		lanes[i%len(lanes)] = append(lanes[i%len(lanes)], move)
	}
	return t.measureIngest(lanes, pipelineDepth)
}
