// Package socket is the relay's side of a WebSocket. An idle connection holds no
// buffer and no goroutine but its reader; a busy one puts many frames in one
// write; and sending never blocks, whatever the peer does.
package socket

import (
	"bytes"
	"errors"
	"io"
	"net"
	"net/http"
	"sync"
	"sync/atomic"
	"syscall"
	"time"

	"github.com/gobwas/ws"

	"gamerelay/relay/wire"
)

// Cause is why a connection ended. Its Name labels metrics.
type Cause struct {
	Name   string
	code   ws.StatusCode
	notice string
}

func (c *Cause) Error() string { return c.Name }

// The causes for which a connection ends.
var (
	PeerLeft     = &Cause{"peer_left", ws.StatusNormalClosure, ""}
	ShuttingDown = &Cause{"shutdown", ws.StatusGoingAway, "error: the relay is shutting down"}
	BadFrame     = &Cause{"bad_frame", ws.StatusProtocolError, "invalid: a frame breaks the WebSocket protocol"}
	TooLarge     = &Cause{"message_too_large", ws.StatusMessageTooBig, "invalid: the message is too large; see max_message_length in the relay's NIP-11 document"}
	SlowReader   = &Cause{"slow_reader", ws.StatusPolicyViolation, "error: closing because you read too slowly and fell too far behind; reconnect and subscribe again"}
	OutOfMemory  = &Cause{"out_of_memory", ws.StatusPolicyViolation, "error: closing because the relay is short of memory and this connection held the most"}
	Blocked      = &Cause{"blocked", ws.StatusPolicyViolation, "blocked: the operator has blocked your address"}
	Crashed      = &Cause{"internal_error", ws.StatusInternalServerError, "error: the relay failed while handling a message"}
)

// linger is how long a closing connection has to read why.
const linger = 30 * time.Second

// Conn is one WebSocket. AwaitInput, Read and Finish belong to one goroutine at a
// time; the other methods may be called from any.
type Conn struct {
	net  net.Conn
	raw  syscall.RawConn // nil under TLS
	in   inbox
	pool *Pool
	held atomic.Int64 // bytes kept for this connection, outside its queue

	mu         sync.Mutex
	progressed sync.Cond // frames were taken, or the connection is ending
	out        outbox
	cause      *Cause
	ending     chan struct{}
}

// Upgrade answers a WebSocket handshake. After an error the response has been written.
func Upgrade(w http.ResponseWriter, r *http.Request, pool *Pool) (*Conn, error) {
	conn, buffered, _, err := ws.HTTPUpgrader{Timeout: 10 * time.Second}.Upgrade(r, w)
	if err != nil {
		if conn != nil {
			err = errors.Join(err, conn.Close())
		}
		return nil, err
	}
	c := &Conn{net: conn, pool: pool, ending: make(chan struct{})}
	c.progressed.L = &c.mu
	if early, _ := buffered.Peek(buffered.Reader.Buffered()); len(early) > 0 {
		c.in.partial, c.in.unparsed = bytes.Clone(early), true
	}
	if socket, ok := conn.(syscall.Conn); ok {
		if c.raw, err = socket.SyscallConn(); err != nil {
			return nil, errors.Join(err, conn.Close())
		}
	}
	return c, nil
}

// End makes Read return the cause, unless there is an earlier one. Frames can still be sent until Finish.
func (c *Conn) End(cause *Cause) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.end(cause)
}

func (c *Conn) end(cause *Cause) {
	if c.cause != nil {
		return
	}
	c.cause = cause
	close(c.ending)
	c.progressed.Broadcast()
	_ = c.net.SetReadDeadline(time.Unix(1, 0)) // fails only once closed, which also stops Read
}

// Abandon is End, and drops all frames but the explanation.
func (c *Conn) Abandon(cause *Cause) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.abandon(cause)
}

func (c *Conn) abandon(cause *Cause) {
	c.end(cause)
	c.discardQueue()
	c.out.sealed = true
}

// Ending is closed once the connection has a cause to end.
func (c *Conn) Ending() <-chan struct{} { return c.ending }

// Finish tells the peer the cause, and closes once it has hung up or had its time
// to. Closing with input unread would reset the socket and destroy the explanation.
func (c *Conn) Finish() *Cause {
	c.End(PeerLeft)
	c.in = inbox{}
	c.Hold(-int(c.held.Load()))
	c.mu.Lock()
	cause := c.cause
	if cause.notice != "" {
		c.enqueue(frame{op: ws.OpText, bytes: wire.Notice(cause.notice)})
	}
	c.enqueue(frame{op: ws.OpClose, bytes: ws.NewCloseFrameBody(cause.code, cause.Name)})
	c.out.sealed = true
	c.mu.Unlock()

	timeout := time.AfterFunc(linger, c.Kill)
	defer timeout.Stop()
	var written sync.WaitGroup
	written.Go(c.flushAndHalfClose)
	if c.net.SetReadDeadline(time.Time{}) == nil {
		_, _ = io.Copy(io.Discard, c.net) // ends with the peer, or with Kill
	}
	written.Wait()
	c.Kill()
	return cause
}

func (c *Conn) flushAndHalfClose() {
	c.Flush()
	c.mu.Lock()
	for c.out.flushing {
		c.progressed.Wait()
	}
	c.mu.Unlock()
	if half, ok := c.net.(interface{ CloseWrite() error }); !ok || half.CloseWrite() != nil {
		c.Kill()
	}
}

// Kill closes the socket at once. Finish must still be called.
func (c *Conn) Kill() {
	_ = c.net.Close() // the only error is that it is closed already
}
