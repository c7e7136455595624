package scenario

import (
	"strconv"

	"gamerelay/bench/traffic"
)

// unrelated pipelines casual deltas, each heard by its sender alone.
func unrelated(t *trial) error {
	bystanders, err := t.subscribeToOtherGames(t.crowd(10_000))
	if err != nil {
		return err
	}
	games := t.cast(t.crowd(16), traffic.GameOptions{Rounds: t.size(1250), Casual: true, Seconds: freshSeconds})
	if err := t.open(games...); err != nil {
		return err
	}
	senders, err := t.connect(len(games), busyBufferBytes)
	if err != nil {
		return err
	}
	batches := make([]batch, len(games))
	for i, game := range games {
		batches[i] = newBatch(deltas(game))
		senders[i].expect(batches[i].events)
		if err := senders[i].subscribe("s", stateFilter(game.ID)); err != nil {
			return err
		}
	}
	err = t.timed(func() error {
		return t.together(len(senders), func(i int) error {
			if err := senders[i].publish(batches[i], pipelineDepth); err != nil {
				return err
			}
			return senders[i].awaitLive(len(batches[i].events))
		})
	})
	if err != nil {
		return err
	}
	t.reportCost("event", len(games)*len(batches[0].events))
	return t.settle(append(senders, bystanders...)...)
}

// subscribeToOtherGames opens n subscriptions to games that nobody plays.
func (t *trial) subscribeToOtherGames(n int) ([]*link, error) {
	const perConnection = 16 // with the one that settle adds, under the cap of 20 that some relays have
	links, err := t.connect((n+perConnection-1)/perConnection, idleBufferBytes)
	if err != nil {
		return nil, err
	}
	for i := range n {
		if err := links[i/perConnection].subscribe(strconv.Itoa(i), stateFilter(t.traffic.ID())); err != nil {
			return nil, err
		}
	}
	return links, nil
}
