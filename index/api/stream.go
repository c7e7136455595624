package api

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"strings"
	"sync/atomic"
	"time"

	"gamerelay/index/paging"
	"gamerelay/relay/store"
)

const (
	eventStreamType = "text/event-stream"
	maxStreams      = 256
	// streamPageBytes bounds what a stalled stream holds in memory, beside one item.
	streamPageBytes = 256 << 10
	// heartbeat must be shorter than writeTimeout, whose deadline runs between writes too.
	heartbeat = 15 * time.Second
	// pollGap spaces a stream's looks at the store, which commits all the time for other reasons.
	pollGap = 100 * time.Millisecond
)

// commitSignal is a store.Listener that wakes the streams, and costs a commit nothing while none waits.
type commitSignal struct{ waiting atomic.Pointer[chan struct{}] }

func (*commitSignal) Applied(*store.Write) {}

func (c *commitSignal) Settled() {
	if waiting := c.waiting.Swap(nil); waiting != nil {
		close(*waiting)
	}
}

// next returns a channel that the next commit closes.
func (c *commitSignal) next() <-chan struct{} {
	for {
		if waiting := c.waiting.Load(); waiting != nil {
			return *waiting
		}
		c.waiting.CompareAndSwap(nil, new(make(chan struct{})))
	}
}

func wantsStream(r *http.Request) bool {
	return strings.Contains(strings.Join(r.Header.Values("Accept"), ","), eventStreamType)
}

// eventStream writes server-sent events to one client.
type eventStream struct {
	ctx     context.Context
	writer  http.ResponseWriter
	control *http.ResponseController
	lastID  paging.Cursor
}

// poll sends whatever is new, and reports whether more is ready. Its first call
// decides the answer's status, so it must read before it sends.
type poll func(*eventStream) (more bool, err error)

// stream polls after each commit until the client leaves or stalls, or the request's context ends.
func (s *server) stream(w http.ResponseWriter, r *http.Request, next poll) error {
	defer s.streams.Add(-1)
	if s.streams.Add(1) > maxStreams {
		return problem(http.StatusServiceUnavailable, fmt.Sprintf("all %d streams are in use: try again later, or poll with a cursor", maxStreams))
	}
	out := &eventStream{ctx: r.Context(), writer: w, control: http.NewResponseController(w)}
	defer out.interruptOnCancel()()
	err := out.follow(&s.commits, next)
	if errors.Is(err, errClientGone) {
		s.Log.Debug("API stream ended", "error", err)
		return nil
	}
	if !out.started() {
		return err
	}
	// A client that reconnects gets the same problem as an ordinary answer.
	if err := errors.Join(sendEvent(out, "event: problem\n", s.explain(r, err)), out.flush()); err != nil {
		s.Log.Debug("API stream ended", "error", err)
	}
	return nil
}

var errClientGone = errors.New("the client left or stalled")

func gone(err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("%w: %w", errClientGone, err)
}

// interruptOnCancel ends a blocked write along with the context. Call the result before the handler returns.
func (e *eventStream) interruptOnCancel() (stop func()) {
	done := make(chan struct{})
	prevent := context.AfterFunc(e.ctx, func() {
		defer close(done)
		_ = e.control.SetWriteDeadline(time.Now()) // fails only if no write can be waiting
	})
	return func() {
		if !prevent() {
			<-done
		}
	}
}

func (e *eventStream) follow(commits *commitSignal, next poll) error {
	idle := time.NewTicker(heartbeat)
	defer idle.Stop()
	for {
		committed := commits.next()
		more, err := next(e)
		if err == nil {
			err = e.flush()
		}
		if err == nil && !more {
			err = e.await(committed, idle.C)
		}
		if err != nil {
			return err
		}
	}
}

func (e *eventStream) await(committed <-chan struct{}, idle <-chan time.Time) error {
	select {
	case <-e.ctx.Done():
	case <-time.After(pollGap):
	}
	select {
	case <-e.ctx.Done():
		return gone(e.ctx.Err())
	case <-committed:
		return nil
	case <-idle:
		return e.write([]byte(":\n\n"))
	}
}

func (e *eventStream) started() bool { return e.writer.Header().Get("Content-Type") == eventStreamType }

func (e *eventStream) write(text []byte) error {
	if !e.started() {
		header := e.writer.Header()
		header.Set("Content-Type", eventStreamType)
		header.Set("Cache-Control", "no-store")
		header.Set("X-Accel-Buffering", "no") // or nginx holds events back
	}
	err := e.control.SetWriteDeadline(time.Now().Add(writeTimeout))
	if err == nil {
		err = e.ctx.Err() // checked second, in case the deadline just replaced an interruption
	}
	if err == nil {
		_, err = e.writer.Write(text)
	}
	return gone(err)
}

func (e *eventStream) flush() error { return gone(e.control.Flush()) }

// sendEvent writes one event: the given lines of fields, and then its data.
func sendEvent[T any](e *eventStream, fields string, data T) error {
	encoder := newEncoder()
	defer encoder.release()
	encoder.text = append(append(encoder.text, fields...), "data: "...)
	if err := appendJSON(encoder, data); err != nil {
		return err
	}
	encoder.text = append(encoder.text, '\n')
	return e.write(encoder.text)
}

// sendItem writes an item whose id is the cursor that follows it.
func sendItem[T any](e *eventStream, id paging.Cursor, item T) error {
	e.lastID = id
	return sendEvent(e, "id: "+string(id)+"\n", item)
}

// moveTo tells the client where to resume, if that is past its last item. It raises no event there.
func (e *eventStream) moveTo(id paging.Cursor) error {
	if id == e.lastID {
		return nil
	}
	e.lastID = id
	return e.write([]byte("id: " + id + "\n\n"))
}
