package scenario

import "gamerelay/bench/traffic"

// largeDeltas sends the delta that six players make by revising once a second for two minutes.
func largeDeltas(t *trial) error {
	const players = 6
	b, err := t.broadcast(players, 4, traffic.GameOptions{Seats: players, Rounds: t.size(200), Padding: 140_000})
	if err != nil {
		return err
	}
	t.reportCost("delta", len(b.delays))
	t.reportLatency("OK", b.gm.okDelays)
	return nil
}
