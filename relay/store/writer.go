package store

import (
	"context"
	"errors"
	"sync"
	"time"
)

const (
	maxQueuedBytes = 16 << 20
	maxBatchBytes  = 1 << 20
	// shortQueueBytes is enough to make a sync cheap, and takes a few milliseconds to apply.
	shortQueueBytes = 256 << 10
)

// ErrStopped fails the writes submitted after Run has been told to stop.
var ErrStopped = errors.New("the store is closing")

// Submit queues writes for Run to apply, in order. It blocks while the queue is full.
func (s *Store) Submit(writes ...*Write) {
	if !s.queue.push(writes) {
		s.Fail(writes, ErrStopped)
	}
}

// AwaitShortQueue is for a caller with many writes to come, so that others need not queue behind them all.
// It waits until little is left of what is queued now. Later writes do not count, or they could keep it waiting for ever.
func (s *Store) AwaitShortQueue() {
	q := s.queue
	q.mu.Lock()
	defer q.mu.Unlock()
	for end := q.taken + q.bytes; end-q.taken >= shortQueueBytes && !q.closed; {
		q.drained.Wait()
	}
}

// Await submits one write, whose Done it sets, and waits for its outcome. It
// returns the write's Err. If ctx ends first, the write may still be applied.
func (s *Store) Await(ctx context.Context, w *Write) error {
	done := make(chan struct{})
	w.Done = func(*Write) { close(done) }
	s.Submit(w)
	select {
	case <-done:
		return w.Err
	case <-ctx.Done():
		return ctx.Err()
	}
}

// Run applies whatever has queued, with no timer: an idle store commits at once,
// and batches grow with the load. It also sweeps expired events and frees disk.
// When ctx ends it applies what is left, and returns.
func (s *Store) Run(ctx context.Context) {
	var housekeeping sync.WaitGroup
	housekeeping.Go(func() {
		s.keepHouse(ctx)
		s.queue.close()
	})
	for batch := s.queue.take(); batch != nil; batch = s.queue.take() {
		if s.log != nil {
			s.log.Append(batch)
		} else {
			s.Apply(batch...)
		}
		clear(batch)
	}
	housekeeping.Wait()
}

func (s *Store) keepHouse(ctx context.Context) {
	ticker := time.NewTicker(time.Second)
	defer ticker.Stop()
	for {
		select {
		case <-ctx.Done():
			return
		case <-ticker.C:
			if err := errors.Join(s.trySweep(ctx), s.db.Maintain()); err != nil && ctx.Err() == nil {
				s.options.Log.Error("housekeeping failed", "error", err)
			}
		}
	}
}

// queue holds the writes that wait for the writer, bounded in bytes.
type queue struct {
	mu              sync.Mutex
	filled, drained sync.Cond
	writes          []*Write
	bytes, taken    int // queued now, and taken ever
	closed          bool
}

func newQueue() *queue {
	q := new(queue)
	q.filled.L, q.drained.L = &q.mu, &q.mu
	return q
}

func (q *queue) push(writes []*Write) (queued bool) {
	q.mu.Lock()
	defer q.mu.Unlock()
	for q.bytes >= maxQueuedBytes && !q.closed {
		q.drained.Wait()
	}
	if q.closed {
		return false
	}
	for _, w := range writes {
		q.bytes += Cost(w.Event)
	}
	q.writes = append(q.writes, writes...)
	q.filled.Signal()
	return true
}

// take waits for the next batch. It returns nil once the queue is closed and empty.
func (q *queue) take() []*Write {
	q.mu.Lock()
	defer q.mu.Unlock()
	for len(q.writes) == 0 {
		if q.closed {
			return nil
		}
		q.filled.Wait()
	}
	count, bytes := 0, 0
	for ; count < len(q.writes) && bytes < maxBatchBytes; count++ {
		bytes += Cost(q.writes[count].Event)
	}
	batch := q.writes[:count:count]
	q.writes, q.bytes, q.taken = q.writes[count:], q.bytes-bytes, q.taken+bytes
	q.drained.Broadcast()
	return batch
}

func (q *queue) close() {
	q.mu.Lock()
	defer q.mu.Unlock()
	q.closed = true
	q.filled.Broadcast()
	q.drained.Broadcast()
}
