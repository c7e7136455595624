// Package relay is the Nostr server: connections, and the paths of EVENT and REQ.
// It knows no game; the rules come in through Settings.
//
// Locks are taken in this order, and none is held across a blocking write:
// the store's writer, the hub, a connection, its socket.
package relay

import (
	"cmp"
	"context"
	"log/slog"
	"maps"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"gamerelay/internal/clock"
	"gamerelay/relay/hub"
	"gamerelay/relay/limit"
	"gamerelay/relay/metrics"
	"gamerelay/relay/socket"
	"gamerelay/relay/store"
	"gamerelay/relay/verify"
)

const (
	pingInterval = 30 * time.Second
	// farewell is how long clients get to take their last answers at shutdown.
	farewell = 2 * time.Second
)

// Options is the relay's parts. All but Peers are required.
type Options struct {
	Store    *store.Store
	Verifier *verify.Verifier
	Metrics  *metrics.Metrics
	Clock    clock.Clock
	Log      *slog.Logger
	Peers    Peers
}

// Relay is an http.Handler for the relay's one URL.
type Relay struct {
	Options
	settings  atomic.Pointer[Settings]
	hub       hub.Hub[*delivery]
	replays   *replaySet
	addresses *limit.Table
	pool      *socket.Pool
	// committed gathers the connections that one commit sends to. It belongs to the store's writer.
	committed socket.Flusher
	// heavyWork has a slot for each core but one, so that long scans and
	// forgers' signatures never take all from live games.
	heavyWork cores
	// bulkWork has a slot for each core. Go's scheduler has no priorities, so without it the
	// writer and every live game would queue behind all connections that publish in bulk.
	bulkWork cores

	mu          sync.Mutex
	connections map[*connection]struct{}
	stopping    bool
	serving     sync.WaitGroup
}

// New returns a relay that forwards whatever the store accepts, from any source.
// It needs its own Run and the store's.
func New(options Options, settings Settings) *Relay {
	r := &Relay{
		Options: options, replays: newReplaySet(), addresses: limit.NewTable(), pool: socket.NewPool(),
		heavyWork: make(cores, max(runtime.GOMAXPROCS(0)-1, 1)), bulkWork: make(cores, runtime.GOMAXPROCS(0)),
		connections: map[*connection]struct{}{},
	}
	r.Configure(settings)
	r.Store.Listen((*commitListener)(r))
	r.Metrics.Gauge("connection_memory_bytes", "Backlogs, filters and unfinished messages of all connections.",
		func() float64 { return float64(r.pool.Used()) })
	return r
}

// Configure replaces the settings, for open connections too.
func (r *Relay) Configure(settings Settings) {
	r.settings.Store(&settings)
	r.pool.SetLimits(settings.Limits.BacklogBytes, settings.Limits.ConnectionMemoryBytes)
	for _, c := range r.openConnections() {
		if settings.IsBlocked(c.address) {
			c.socket.Abandon(socket.Blocked)
		}
	}
}

// Run pings clients and keeps them within the memory limit until ctx ends. Then it
// stops reading, answers every event it has read, and closes every connection.
// The store must keep running until Run has returned.
func (r *Relay) Run(ctx context.Context) {
	for ping := r.Clock.After(pingInterval); ctx.Err() == nil; {
		select {
		case <-ping:
			var flusher socket.Flusher
			for _, c := range r.openConnections() {
				c.socket.Ping(&flusher)
			}
			flusher.Flush()
			ping = r.Clock.After(pingInterval)
		case <-r.pool.Exceeded():
			r.shedMemory()
		case <-ctx.Done():
		}
	}
	r.shutDown()
}

func (r *Relay) openConnections() []*connection {
	r.mu.Lock()
	defer r.mu.Unlock()
	return slices.Collect(maps.Keys(r.connections))
}

// shedMemory closes the connections that hold the most. It frees a tenth of the
// limit more than it must, so that it runs seldom.
func (r *Relay) shedMemory() {
	type holder struct {
		*connection
		bytes int64
	}
	excess := r.pool.Excess()
	if excess <= 0 {
		return
	}
	var holders []holder
	for _, c := range r.openConnections() {
		holders = append(holders, holder{c, c.socket.Footprint()})
	}
	slices.SortFunc(holders, func(a, b holder) int { return cmp.Compare(b.bytes, a.bytes) })
	excess += int64(r.settings.Load().Limits.ConnectionMemoryBytes / 10)
	// What an ordinary client holds is not worth its game.
	const ordinary = 32 << 10
	for _, h := range holders {
		if excess <= 0 || h.bytes <= ordinary {
			return
		}
		h.socket.Abandon(socket.OutOfMemory)
		excess -= h.bytes
	}
}

func (r *Relay) shutDown() {
	r.mu.Lock()
	r.stopping = true
	r.mu.Unlock()
	open := r.openConnections()
	for _, c := range open {
		c.socket.End(socket.ShuttingDown)
	}
	impatience := time.AfterFunc(farewell, func() {
		for _, c := range open {
			c.socket.Kill()
		}
	})
	defer impatience.Stop()
	r.serving.Wait()
}
