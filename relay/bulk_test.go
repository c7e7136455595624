package relay

import (
	"strings"
	"testing"
	"time"

	"github.com/nbd-wtf/go-nostr"

	"gamerelay/relay/wire"
)

func TestOnlyAStreamOfLargeLotsIsBulk(t *testing.T) {
	load := func(kind, count, bytes int) int {
		return count * storeCost(&wire.Event{Event: nostr.Event{Kind: kind}, Packed: wire.Packed(strings.Repeat("x", bytes))})
	}
	var l lots
	now := time.Unix(1_800_000_000, 0)
	for _, read := range []struct {
		name  string
		after time.Duration
		load  int
		bulk  bool
	}{
		{"a burst", 0, load(2601, 64, 500), false},
		{"a move behind it", 0, load(2600, 1, 500), false},
		{"ephemeral events", 0, load(21601, 64, 500), false},
		{"more at once", bulkInterval - 1, load(2601, 24, 500), true},
		{"a few large events", 0, load(2601, 2, 8<<10), true},
		{"a later burst", bulkInterval, load(2601, 64, 500), false},
	} {
		if now = now.Add(read.after); l.isBulk(read.load, now) != read.bulk {
			t.Errorf("%s: bulk should be %t", read.name, read.bulk)
		}
	}
}
