package cluster

import (
	"context"
	"errors"
	"sync"
)

// barrier lets the readers that come while the leader is being asked share the next question.
// They cannot share the one under way, whose answer may be older than they are.
type barrier struct {
	mu     sync.Mutex
	next   *question
	wanted chan struct{}
}

// question asks for the last position of the stream.
type question struct {
	answered chan struct{}
	last     uint64
	err      error
}

func (b *barrier) join() *question {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.next == nil {
		b.next = &question{answered: make(chan struct{})}
		b.wanted <- struct{}{} // has room: take comes after the last one was received
	}
	return b.next
}

func (b *barrier) take() *question {
	b.mu.Lock()
	defer b.mu.Unlock()
	q := b.next
	b.next = nil
	return q
}

// CatchUp returns once the store holds all that any node had acknowledged when it
// was called. Unless ctx has ended, its error wraps store.ErrUnavailable.
func (l *Log) CatchUp(ctx context.Context) error {
	if err := l.Ready(); err != nil {
		return err
	}
	return l.catchUp(ctx)
}

func (l *Log) catchUp(caller context.Context) error {
	ctx, cancel := context.WithTimeout(l.running, l.Timeout)
	defer cancel()
	defer context.AfterFunc(caller, cancel)()
	var err error
	q := l.barrier.join()
	select {
	case <-q.answered:
		if err = q.err; err == nil {
			err = l.applied.await(ctx, q.last)
		}
	case <-ctx.Done():
		err = ctx.Err()
	}
	if err == nil || caller.Err() != nil {
		return caller.Err()
	}
	return l.loseTouch(err)
}

func (l *Log) serveBarrier(ctx context.Context) error {
	for {
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-l.barrier.wanted:
		}
		q := l.barrier.take()
		q.err = l.persist(ctx, "waiting for the stream's leader", func() error {
			applied := l.applied.load()
			state, err := l.state(ctx)
			if q.last = state.LastSeq; err == nil && q.last < applied {
				l.doubted.Store(true)
				return errors.New("the stream ends before this node's position")
			}
			return err
		})
		l.known.raise(q.last)
		if close(q.answered); q.err != nil {
			return q.err
		}
	}
}
