package scenario

import "gamerelay/bench/traffic"

// manyConnections plays one game while a crowd waits on another, whose delta then shows that all are still served.
func manyConnections(t *trial) error {
	watched := t.cast(1, traffic.GameOptions{Rounds: 1})[0]
	if err := t.open(watched); err != nil {
		return err
	}
	matches, err := t.seat(t.cast(1, traffic.GameOptions{Rounds: t.size(sampledTurns)}))
	if err != nil {
		return err
	}
	crowd, err := t.gather(t.crowd(10_000), idleBufferBytes, func() string { return stateFilter(watched.ID) })
	if err != nil {
		return err
	}
	if err := t.measureMatches(matches); err != nil {
		return err
	}
	b, err := t.newBroadcast(watched, crowd)
	if err != nil {
		return err
	}
	if err := b.run(1); err != nil {
		return err
	}
	t.report("one event to all", Milliseconds, b.delays[0].Seconds()*1e3)
	return b.check()
}
