package scenario

import (
	"context"
	"fmt"
	"slices"
	"time"

	"gamerelay/bench/target"
	"gamerelay/bench/traffic"
)

const (
	archiveGames  = 200
	archiveRounds = 400 // a log of 1,001 events
)

// archive is the finished games that are loaded into a relay once, for the scenarios that read.
type archive struct {
	logs    []gameLog
	inboxes []playerInbox

	kept          int // events sent and not superseded
	okDelays      []time.Duration
	spent         cost
	before, after target.Footprint
}

// loadArchive loads the archive unless an earlier trial has, leaving this trial's clock untouched.
func (t *trial) loadArchive() (*archive, error) {
	if t.archive != nil {
		return t.archive, nil
	}
	var a archive
	var err error
	if a.before, err = t.Relay.Footprint(); err != nil {
		return nil, err
	}
	// Waves keep the tool's memory flat however large the archive is.
	for games := t.size(archiveGames); len(a.logs) < games; {
		if err := a.loadWave(t.ctx, t.Runner, min(ingestConnections, games-len(a.logs))); err != nil {
			return nil, fmt.Errorf("load the archive: %w", err)
		}
	}
	if a.after, err = t.Relay.Footprint(); err != nil {
		return nil, err
	}
	t.archive = &a
	return t.archive, nil
}

func (a *archive) loadWave(ctx context.Context, runner *Runner, n int) error {
	wave := runner.newTrial(ctx, fmt.Sprint("archive from game ", len(a.logs)), 0)
	defer wave.close()
	wave.spent = a.spent
	games := wave.cast(n, traffic.GameOptions{Rounds: archiveRounds})
	lanes := pick(games, isStored)
	delays, err := wave.publishAll(lanes, pipelineDepth)
	if err != nil {
		return err
	}
	a.spent, a.okDelays = wave.spent, append(a.okDelays, delays...)
	a.kept += len(currentVersions(slices.Concat(lanes...)))
	for _, game := range games {
		a.logs = append(a.logs, newGameLog(game))
		for _, player := range game.Players {
			a.inboxes = append(a.inboxes, newPlayerInbox(game, player))
		}
	}
	return nil
}
