package store

import (
	"errors"
	"slices"
	"time"

	"gamerelay/relay/store/kv"
)

// ErrUnavailable is wrapped by the failure of a write that a Log could not confirm.
// The write may yet be applied, and is safe to repeat.
var ErrUnavailable = errors.New("the relay's cluster is not answering")

// Log puts the writes of several stores into one order, and has each store Replay it.
type Log interface {
	// Append returns once it has passed each write, in order, to Replay or to Fail.
	// It is called from one goroutine.
	Append(writes []*Write)
}

// Command is a Write's Update in a form that can travel through a Log.
type Command struct {
	Name string
	Data []byte
}

// Follow sends every later write to the log, so that only Replay changes the
// store. It must come before Run, which Apply then needs too.
func (s *Store) Follow(log Log) { s.log = log }

// applyThroughLog relies on writes being answered in the order submitted.
func (s *Store) applyThroughLog(writes []*Write) {
	if len(writes) == 0 {
		return
	}
	answered, last := make(chan struct{}), writes[len(writes)-1]
	done := last.Done
	last.Done = func(w *Write) {
		if done != nil {
			done(w)
		}
		close(answered)
	}
	s.Submit(writes...)
	<-answered
	last.Done = done
}

// Fail answers writes that will not be applied.
func (s *Store) Fail(writes []*Write, cause error) {
	for _, w := range writes {
		w.Outcome, w.Err = Failed, cause
	}
	s.writing.Lock()
	defer s.writing.Unlock()
	s.announce(writes)
}

// Replay is Apply for a stretch of the log. It makes one commit, in which advance
// records the new position. A write that fails by itself fails in every store, and
// is left out. A failure of the disk is returned, and then nothing has changed.
func (s *Store) Replay(writes []*Write, advance func(*Tx)) error {
	s.writing.Lock()
	defer s.writing.Unlock()
	defer s.announce(writes)
	began := time.Now()
	left := append(slices.Clip(writes), &Write{Update: func(tx *Tx) error {
		advance(tx)
		return nil
	}})
	for {
		var reads watchedReader
		at, err := s.commit(left, &reads)
		if err == nil {
			s.options.OnCommit(len(writes), time.Since(began))
			return nil
		}
		s.permanent.forgetAll()
		if reads.failure != nil || at == len(left)-1 {
			for _, w := range writes {
				w.Outcome, w.Err = Failed, err
			}
			return err
		}
		s.options.Log.Error("write failed", "writes", 1, "error", err)
		left[at].Outcome, left[at].Err = Failed, err
		left = slices.Delete(left, at, at+1)
	}
}

// watchedReader tells a failure of this disk from one that lies in a write.
type watchedReader struct {
	*kv.Batch
	failure error
}

func (r *watchedReader) Get(key []byte) ([]byte, error) {
	value, err := r.Batch.Get(key)
	return value, r.note(err)
}

func (r *watchedReader) Scan(keys kv.Range, visit func(key, value []byte) bool) error {
	return r.note(r.Batch.Scan(keys, visit))
}

func (r *watchedReader) note(err error) error {
	if err != nil {
		r.failure = err
	}
	return err
}
