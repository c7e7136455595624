package cluster

import (
	"context"
	"fmt"
	"math/rand/v2"
	"sync"
	"sync/atomic"
	"time"

	"github.com/nats-io/nats.go"
	"golang.org/x/sync/errgroup"

	"gamerelay/relay/blobs"
	"gamerelay/relay/store"
	"gamerelay/relay/store/kv"
	"gamerelay/relay/wire"
)

// heartbeat is how often an idle node makes sure that it has missed nothing.
const heartbeat = 250 * time.Millisecond

// Options is the node that follows the log. Every field is required.
type Options struct {
	// DB is what Join returned, and DataFormat its version.
	DB         *kv.DB
	DataFormat int
	Store      *store.Store
	Modules    *blobs.Folder
	// Commands makes the write for each store.Command of the node's own. Its Done runs before any later write is judged.
	Commands map[string]func(data []byte) (*store.Write, error)
	// Deliver forwards an ephemeral event of another node. It must not block.
	Deliver          func(*wire.Event)
	SnapshotInterval time.Duration
}

// Log is a node's end of the stream: a store.Log, and the relay's Peers.
type Log struct {
	*Link
	options Options
	origin  uint64
	// running ends with Run, and every wait with it.
	running context.Context
	stop    context.CancelFunc

	at       position      // belongs to the follower
	applying atomic.Uint64 // the position, from before its writes are answered
	applied  progress      // the position, from after
	known    progress      // the highest that the stream is known to have reached
	doubted  atomic.Bool   // has the follower check its position against the stream
	// inTouch is false from a timeout until an append succeeds. Meanwhile all is refused at once.
	inTouch atomic.Bool
	joined  atomic.Bool // has been in touch

	batches          atomic.Uint64
	pending          sync.Map // from a batch's number to its *appended
	barrier          barrier
	ephemeral        ephemeral
	snapshotFailures atomic.Uint64
}

// New has the store follow the stream that link has joined. It starts nothing.
func New(link *Link, options Options) (*Log, error) {
	at, err := readPosition(options.DB)
	if err != nil {
		return nil, err
	}
	at.stream = link.identity.id
	l := &Log{Link: link, options: options, origin: rand.Uint64(), at: at}
	l.running, l.stop = context.WithCancel(context.Background())
	l.barrier.wanted = make(chan struct{}, 1)
	l.ephemeral.origins = map[uint64]*origin{}
	l.applying.Store(at.seq)
	l.applied.raise(at.seq)
	options.Store.Follow(l)
	return l, nil
}

// Run follows the log until ctx ends, which should be after the store's Run has returned.
// It returns an error if the node must stop, since it could go on only by skipping an entry.
func (l *Log) Run(ctx context.Context) error {
	defer l.stop()
	// What does not fit is fetched from the stream instead.
	committed := make(chan *nats.Msg, 256)
	if _, err := l.nats.ChanSubscribe(l.subject(committedSubject), committed); err != nil {
		return err
	}
	passing, err := l.nats.SubscribeSync(l.subject(ephemeralSubject))
	if err != nil {
		return err
	}
	group, running := errgroup.WithContext(ctx)
	context.AfterFunc(running, l.stop)
	group.Go(func() error { return l.follow(running, committed) })
	group.Go(func() error { return l.serveBarrier(running) })
	group.Go(func() error { return l.receiveEphemeral(running, passing) })
	group.Go(func() error { l.keepInTouch(running); return nil })
	group.Go(func() error { l.keepSnapshots(running); return nil })
	if err := group.Wait(); ctx.Err() == nil {
		return fmt.Errorf("cannot follow the cluster's log: %w", err)
	}
	return nil
}

// keepInTouch notices a silent stream, and its return. Only an append proves a
// quorum, since a leader goes on answering for a while after it has lost one.
func (l *Log) keepInTouch(ctx context.Context) {
	for more := true; more; more = pause(ctx, heartbeat) {
		if l.catchUp(ctx) == nil && !l.inTouch.Load() && l.appendBatch(nil) == nil {
			l.Log.Info("in step with the cluster", "position", l.applied.load())
			l.joined.Store(true)
			l.inTouch.Store(true)
		}
	}
}

// loseTouch returns the error for whoever has waited in vain.
func (l *Log) loseTouch(cause error) error {
	if l.inTouch.Swap(false) && l.running.Err() == nil {
		l.Log.Error("out of touch with the cluster; refusing writes and reads until it is back", "error", cause)
	}
	return fmt.Errorf("%w: %w", store.ErrUnavailable, cause)
}

// ErrCatchingUp is why a node is not ready from its start until it has first reached the end of the log.
var ErrCatchingUp = fmt.Errorf("%w: this node is still catching up", store.ErrUnavailable)

// Ready returns why the node takes neither writes nor reads, if it does not.
func (l *Log) Ready() error {
	switch {
	case !l.joined.Load():
		return ErrCatchingUp
	case !l.inTouch.Load() || l.running.Err() != nil:
		return store.ErrUnavailable
	}
	return nil
}

// Stats is the state of a Log, for metrics.
type Stats struct {
	// Position is the last message applied, and Behind how many more are known of.
	Position, Behind uint64
	// EphemeralLost counts the events of other nodes that never came, or too late to keep their place.
	EphemeralLost    uint64
	SnapshotFailures uint64
}

// Stats returns the figures of the moment.
func (l *Log) Stats() Stats {
	applied := l.applied.load()
	return Stats{applied, max(l.known.load(), applied) - applied, l.ephemeral.lost.Load(), l.snapshotFailures.Load()}
}
