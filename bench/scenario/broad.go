package scenario

import (
	"fmt"
	"sync/atomic"

	"gamerelay/bench/traffic"
	"gamerelay/relay/client"
)

const broadLimit = 5000

// broadQuery plays one game while another connection reads the newest game events over and over.
func broadQuery(t *trial) error {
	archive, err := t.loadArchive()
	if err != nil {
		return err
	}
	// The game is dated just after the query's end, so that its events stay out of that subscription.
	until := t.traffic.Now() - freshSeconds - 1
	matches, err := t.seat(t.cast(1, traffic.GameOptions{Rounds: t.size(sampledTurns), Seconds: freshSeconds}))
	if err != nil {
		return err
	}
	reader, err := t.connectOne()
	if err != nil {
		return err
	}
	limit := min(broadLimit, len(archive.logs)*archive.logs[0].length/2)
	filter := fmt.Sprintf(`{"kinds":[2600,2601],"until":%d,"limit":%d}`, until, limit)
	var over atomic.Bool
	events := 0
	_, err = t.timeTurns(matches, 2, func(i int) error {
		if i == 0 {
			defer over.Store(true)
			return matches[0].play()
		}
		for ; events == 0 || !over.Load(); events += limit {
			if err := readBroadly(reader, filter, limit); err != nil {
				return err
			}
		}
		return nil
	})
	if err != nil {
		return err
	}
	t.report("events read meanwhile", PerSecond, float64(events)/t.spent.wall.Seconds())
	return nil
}

// readBroadly checks the answer's length and that nothing repeats; what else the relay holds is unknown.
func readBroadly(l *link, filter string, limit int) error {
	seen := make(map[string]bool, limit)
	_, err := l.query(filter, func(event []byte) error {
		id := string(client.EventID(event))
		if seen[id] {
			return fmt.Errorf("%w: stored event %s", ErrDoubled, id)
		}
		seen[id] = true
		return nil
	})
	if err == nil && len(seen) < limit {
		return fmt.Errorf("%w: the relay returned %d of %d events; is its cap on results too low?", ErrLost, len(seen), limit)
	}
	return err
}
