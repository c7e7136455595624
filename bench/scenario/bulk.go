package scenario

import (
	"sync/atomic"

	"gamerelay/bench/traffic"
)

// besideBulk plays one game for as long as the load of ingest saturates the relay.
func besideBulk(t *trial) error {
	_, lanes := t.castLanes(t.size(100))
	bulk, err := t.newPublishers(lanes)
	if err != nil {
		return err
	}
	matches, err := t.seat(t.cast(1, traffic.GameOptions{Rounds: t.size(sampledTurns)}))
	if err != nil {
		return err
	}
	var over atomic.Bool
	_, err = t.timeTurns(matches, 2, func(i int) error {
		if i == 0 {
			return matches[0].playUntil(over.Load)
		}
		defer over.Store(true)
		return bulk.run(pipelineDepth)
	})
	if err != nil {
		return err
	}
	stored, err := bulk.check()
	t.report("events stored meanwhile", PerSecond, float64(len(stored))/t.spent.wall.Seconds())
	return err
}
