// Package store owns the stored events: one writer that decides duplicates,
// replacement and deletion and keeps every index in the same commit, and the
// queries over them. It knows no game; what it needs to is given in Rules.
package store

import (
	"fmt"
	"log/slog"
	"sync"
	"sync/atomic"
	"time"

	"github.com/nbd-wtf/go-nostr"

	"gamerelay/relay/store/kv"
	"gamerelay/relay/wire"
)

// Rules is what the store is told about kinds. The zero value gives a general Nostr store.
type Rules struct {
	// IsPermanent names the kinds that neither deletion requests nor expiry can remove.
	IsPermanent func(kind int) bool
	// IsGameLog names the kinds that come oldest first when a filter asks for
	// them by #e with no limit.
	IsGameLog func(kind int) bool
	// GameOf gives the id under which the event lies on disk, beside the others of its game.
	GameOf func(*nostr.Event) (id string, ok bool)
	// RejectEvent runs in the writer, for an event that is not held, before
	// anything changes. It must not block, and may call Find with its context.
	RejectEvent []wire.RejectEvent
	// Reconsider names the held events that must pass RejectEvent again now that
	// this one is stored. Those that fail are removed. A filter by #e reaches only
	// the events that GameOf puts in that game.
	Reconsider func(*nostr.Event) []nostr.Filter
	// Projections are kept up in this order.
	Projections []Projection
}

// Projection keeps a view of the events under ViewSpace, in their own commit.
// Its methods run in the writer and must not block. The event has already been
// added to tx, or removed from it; a replaced version is removed before the new
// one is added. An error fails that write alone. A transaction may be abandoned
// and run again, so state in memory must tolerate that.
type Projection interface {
	Added(tx *Tx, event *wire.Event) error
	Removed(tx *Tx, event *wire.Event) error
}

// Options configures a Store. Every field is optional.
type Options struct {
	Rules
	Now func() time.Time
	Log *slog.Logger
	// OnCommit is told the size and duration of each commit, in the writer.
	OnCommit func(writes int, took time.Duration)
}

func (o *Options) fillDefaults() {
	none := func(int) bool { return false }
	if o.IsPermanent == nil {
		o.IsPermanent = none
	}
	if o.IsGameLog == nil {
		o.IsGameLog = none
	}
	if o.GameOf == nil {
		o.GameOf = func(*nostr.Event) (string, bool) { return "", false }
	}
	if o.Reconsider == nil {
		o.Reconsider = func(*nostr.Event) []nostr.Filter { return nil }
	}
	if o.Now == nil {
		o.Now = time.Now
	}
	if o.Log == nil {
		o.Log = slog.New(slog.DiscardHandler)
	}
	if o.OnCommit == nil {
		o.OnCommit = func(int, time.Duration) {}
	}
}

// Store is the events in one kv.DB. It is safe for concurrent use.
type Store struct {
	db        *kv.DB
	options   Options
	queue     *queue
	log       Log // nil unless the store is one of a cluster's
	permanent *permanentCache
	// nextExpiry is never later than the earliest expiration among stored events.
	nextExpiry atomic.Int64

	writing   sync.Mutex // held through a commit and its announcement; guards the rest
	lastSeq   uint64
	listeners []Listener
}

// New returns the store in db. Apply and all reads work at once; Submit needs Run.
func New(db *kv.DB, options Options) (*Store, error) {
	options.fillDefaults()
	s := &Store{db: db, options: options, queue: newQueue(), permanent: newPermanentCache()}
	db.ExpectMisses(idSpace, tombstoneSpace)
	snapshot := db.Snapshot()
	defer snapshot.Release()
	seq, err := snapshot.Get([]byte{seqSpace})
	if err != nil {
		return nil, fmt.Errorf("read last sequence number: %w", err)
	}
	if seq != nil {
		s.lastSeq = read40(seq)
	}
	_, next, err := dueToExpire(snapshot, 0)
	s.nextExpiry.Store(next)
	return s, err
}

// Listener hears of every write in commit order, once it is durable and
// visible. It runs in the writer, so it must not block or write to the store.
type Listener interface {
	// Applied comes for each write of a commit, before the write's own Done.
	Applied(*Write)
	// Settled comes after the commit's last Done.
	Settled()
}

// Listen adds a listener for all later commits.
func (s *Store) Listen(listener Listener) {
	s.writing.Lock()
	defer s.writing.Unlock()
	s.listeners = append(s.listeners, listener)
}

// Err returns the failure that keeps the store from writing, if any.
func (s *Store) Err() error { return s.db.Err() }
