package scenario

import (
	"fmt"
	"time"

	"github.com/nbd-wtf/go-nostr"

	"gamerelay/bench/traffic"
)

// loadLanes is how many connections load the library. Some sign while others wait for the relay.
const loadLanes = 8

// library is the puzzles and games that are loaded into a relay once, for the scenarios that ask
// about them. Its validator, namespace and game module are its own, whatever else the relay holds.
type library struct {
	puzzleStock
	gameStock
}

// loadLibrary loads the library unless an earlier trial has, and then reports how long that took, signing included.
func (t *trial) loadLibrary() (*library, error) {
	if t.library != nil {
		return t.library, nil
	}
	loader := t.newTrial(t.ctx, "library", 0)
	defer loader.close()
	var lib library
	start := time.Now()
	err := lib.puzzleStock.load(loader)
	if err == nil {
		err = lib.gameStock.load(loader)
	}
	if err != nil {
		return nil, fmt.Errorf("load the library: %w", err)
	}
	t.report("loading the library", Milliseconds, time.Since(start).Seconds()*1e3)
	t.library = &lib
	return t.library, nil
}

// publishParts signs and publishes n parts, several at once, so that the tool holds few events at a time.
// Each part has a seed of its own, which keeps the events independent of scheduling.
func (t *trial) publishParts(name string, n int, sign func(part int, seed uint64) []*nostr.Event) error {
	links, err := t.connect(min(n, loadLanes), busyBufferBytes)
	if err != nil {
		return err
	}
	firstSeed := t.seed(name, 0)
	return t.together(len(links), func(lane int) error {
		for part := lane; part < n && t.ctx.Err() == nil; part += len(links) {
			if err := links[lane].publish(newBatch(sign(part, firstSeed+uint64(part))), pipelineDepth); err != nil {
				return err
			}
		}
		return nil
	})
}

// ago returns a generator whose events are dated that long before the trial.
func (t *trial) ago(seed uint64, age time.Duration) *traffic.Generator {
	return traffic.New(seed, t.traffic.Now().Time().Add(-age))
}

// selectIDs returns, in order, the ids of the entries that keep accepts.
func selectIDs[T any](entries []T, keep func(T) (id string, wanted bool)) (ids []string) {
	for _, entry := range entries {
		if id, wanted := keep(entry); wanted {
			ids = append(ids, id)
		}
	}
	return ids
}
