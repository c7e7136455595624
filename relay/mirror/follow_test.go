package mirror_test

import (
	"context"
	"errors"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/gobwas/ws"
	"github.com/gobwas/ws/wsutil"
	"github.com/nbd-wtf/go-nostr"

	"gamerelay/bench/traffic"
	"gamerelay/internal/clock"
	"gamerelay/relay/mirror"
	"gamerelay/relay/store"
	"gamerelay/relay/store/storetest"
	"gamerelay/relay/wire"
)

// ailingRelay holds nothing, and fails to store the first events that it is sent.
func ailingRelay(t *testing.T, failures int64, offered *atomic.Int64) (url string) {
	answer := func(m wire.Message) []byte {
		switch {
		case m.Label == wire.LabelNegOpen:
			return wire.Notice("unknown message")
		case m.Label == wire.LabelReq:
			return []byte(`["EOSE","` + m.Subscription + `"]`)
		case m.Label != wire.LabelEvent:
			return nil
		case offered.Add(1) <= failures:
			return wire.OK(m.Event.ID, false, store.Unavailable)
		}
		return wire.OK(m.Event.ID, true, "")
	}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		conn, _, _, err := ws.UpgradeHTTP(r, w)
		if conn != nil {
			defer conn.Close()
		}
		for err == nil {
			var text []byte
			text, err = wsutil.ReadClientText(conn)
			if reply := answer(wire.DecodeMessage(text, wire.Limits{Tags: 10, Filters: 1, FilterValues: 10})); err == nil && reply != nil {
				err = wsutil.WriteServerText(conn, reply)
			}
		}
	}))
	t.Cleanup(server.Close)
	return "ws" + strings.TrimPrefix(server.URL, "http")
}

// hurriedClock lets the first heartbeats come at once, each a minute later. No other wait ends.
type hurriedClock struct {
	*clock.Manual
	beats int
	spent func()
}

func (c *hurriedClock) After(d time.Duration) <-chan time.Time {
	if d != time.Minute {
		return nil
	}
	if c.beats--; c.beats < 0 {
		c.spent()
	}
	defer c.Advance(d)
	return c.Manual.After(d)
}

func TestFollowingOffersAgainWhatTheOtherRelayFailedToStore(t *testing.T) {
	for _, c := range []struct {
		name                   string
		failures               int64
		wantOffers, wantStored int
	}{
		{"no failure", 0, 1, 1},
		{"a short outage", 2, 3, 1},
		{"a lasting one is tried less and less often", 1000, 7, 0}, // after 2, 4, 8, 16, 32 and 60 minutes
	} {
		t.Run(c.name, func(t *testing.T) {
			local := storetest.Open(t, t.TempDir(), store.Options{})
			local.Add(traffic.NamedKey("author").Sign(nostr.Event{Kind: nostr.KindReaction, CreatedAt: 1}))
			ctx, stop := context.WithCancel(t.Context())
			defer stop()
			var offered atomic.Int64
			var last mirror.Report
			err := mirror.Sync(ctx, mirror.Local{
				Store: local.Store, Feed: new(mirror.Feed), Clock: &hurriedClock{clock.NewManual(time.Unix(1, 0)), 150, stop},
				MayShare: func(wire.Packed) bool { return true }, Place: func(*wire.Event) mirror.Place { return mirror.Place{} },
				MaxTags: 10, MaxEvents: 10, SpoolDir: t.TempDir(), SpoolBytes: 1 << 20,
			}, mirror.Job{URL: ailingRelay(t, c.failures, &offered), Filter: wire.Everything(), Up: true, Follow: true},
				func(report mirror.Report) { last = report })
			if !errors.Is(err, context.Canceled) || int(offered.Load()) != c.wantOffers || last.Up.Stored != c.wantStored {
				t.Errorf("got %d offers, %+v, %v; want %d offers and %d stored", offered.Load(), last.Up, err, c.wantOffers, c.wantStored)
			}
		})
	}
}
