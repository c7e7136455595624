package scenario

import (
	"github.com/nbd-wtf/go-nostr"

	"gamerelay/bench/traffic"
)

const (
	ingestConnections = 64
	ingestGames       = 256
)

func ingest(t *trial) error { return ingestGamesAt(t, t.size(100), pipelineDepth) }

func ingestWaiting(t *trial) error { return ingestGamesAt(t, t.size(50), 1) }

// castLanes puts each game whole on one connection, so that its log has one right order.
func (t *trial) castLanes(rounds int) ([]traffic.Game, [][]*nostr.Event) {
	games := t.cast(t.crowd(ingestGames), traffic.GameOptions{Rounds: rounds})
	return games, deal(pick(games, isStored), t.crowd(ingestConnections))
}

func ingestGamesAt(t *trial, rounds, depth int) error {
	games, lanes := t.castLanes(rounds)
	if err := t.measureIngest(lanes, depth); err != nil {
		return err
	}
	logs := make([]gameLog, len(games))
	for i, game := range games {
		logs[i] = newGameLog(game)
	}
	reader, err := t.newLogReader(logs[0])
	if err != nil {
		return err
	}
	for _, log := range logs {
		if err := reader.read(log); err != nil {
			return err
		}
	}
	return nil
}
