package store

import (
	"context"
	"errors"
	"fmt"
	"runtime/debug"
	"time"

	"gamerelay/relay/wire"
)

// errCommit marks a failure of the disk rather than of one write.
var errCommit = errors.New("commit")

// Apply is the only way events change. It judges the writes in order, commits
// them with one sync, sets their outcomes and announces them. Given the same
// state, writes and received times, it reaches the same outcomes.
func (s *Store) Apply(writes ...*Write) {
	if s.log != nil {
		s.applyThroughLog(writes)
		return
	}
	s.writing.Lock()
	defer s.writing.Unlock()
	began := time.Now()
	s.commitOrIsolate(writes)
	s.options.OnCommit(len(writes), time.Since(began))
	s.announce(writes)
}

func (s *Store) announce(writes []*Write) {
	for _, w := range writes {
		for _, listener := range s.listeners {
			listener.Applied(w)
		}
		if w.Done != nil {
			w.Done(w)
		}
	}
	for _, listener := range s.listeners {
		listener.Settled()
	}
}

// Update runs update in a commit of its own.
func (s *Store) Update(update func(*Tx) error) error {
	w := &Write{Update: update}
	s.Apply(w)
	return w.Err
}

// Judge sets the outcome of an ephemeral event without waiting for the writer.
// The listeners are not told.
func (s *Store) Judge(w *Write) { s.judge(context.Background(), w) }

// TryJudge is Judge for a store that may lag behind others. It reports whether the outcome
// stands whatever is still to come: the event has passed, and the rules found all they looked for.
func (s *Store) TryJudge(w *Write) (stands bool) {
	var missed bool
	s.judge(context.WithValue(context.Background(), missKey{}, &missed), w)
	return w.Outcome == Passed && !missed
}

func (s *Store) judge(ctx context.Context, w *Write) {
	w.Outcome = Passed
	if w.Reason = wire.FirstRefusal(ctx, s.options.RejectEvent, w.Event); w.Reason != "" {
		w.Outcome = Refused
	}
}

// missKey leads to a flag that Find sets when an event is not held.
type missKey struct{}

// commitOrIsolate halves a batch that fails, so that one bad write does not fail its neighbours.
func (s *Store) commitOrIsolate(writes []*Write) {
	_, err := s.commit(writes, nil)
	if err == nil {
		return
	}
	s.permanent.forgetAll()
	if len(writes) > 1 && !errors.Is(err, errCommit) {
		s.commitOrIsolate(writes[:len(writes)/2])
		s.commitOrIsolate(writes[len(writes)/2:])
		return
	}
	s.options.Log.Error("write failed", "writes", len(writes), "error", err)
	for _, w := range writes {
		w.Outcome, w.Err = Failed, err
	}
}

// commit also returns the index of the last write it tried. Its reads go through watch, if there is one.
func (s *Store) commit(writes []*Write, watch *watchedReader) (at int, err error) {
	batch := s.db.Begin()
	defer batch.Release()
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("panic: %v\n%s", cause, debug.Stack())
		}
	}()
	tx := &Tx{View: View{Reader: batch, store: s}, batch: batch, lastSeq: s.lastSeq, nextExpiry: s.nextExpiry.Load()}
	tx.hookContext = context.WithValue(context.Background(), txKey{}, tx)
	if watch != nil {
		watch.Batch, tx.Reader = batch, watch
	}
	for at = range writes {
		if err := tx.apply(writes[at]); err != nil {
			return at, err
		}
	}
	if tx.lastSeq != s.lastSeq {
		batch.Set([]byte{seqSpace}, append40(nil, tx.lastSeq))
	}
	version, err := s.db.Commit(batch)
	if err != nil {
		return at, fmt.Errorf("%w: %w", errCommit, err)
	}
	s.lastSeq = tx.lastSeq
	s.nextExpiry.Store(tx.nextExpiry)
	for id := range tx.removedPermanent {
		s.permanent.forget(id)
	}
	for _, w := range writes {
		w.Version = version
	}
	return at, nil
}
