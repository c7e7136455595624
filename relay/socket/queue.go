package socket

import (
	"encoding/binary"

	"github.com/gobwas/ws"
)

// framed marks bytes that are whole frames already. It is no opcode of the protocol.
const framed ws.OpCode = 0xff

// frame is a message waiting to be written: its bytes, then the shared ones.
type frame struct {
	bytes  []byte
	shared *Shared
	op     ws.OpCode
}

// frameOverhead is about what a queued frame takes beside its bytes.
const frameOverhead = 64

type outbox struct {
	frames        []frame
	backlog       int    // bytes queued or parked
	queued, taken uint64 // frames, ever
	flushing      bool   // some goroutine is writing
	promised      bool   // some Flusher will write
	sealed        bool   // nothing more is accepted
}

// account adds a frame to the connection's and the server's totals, or with sign -1 takes it off.
func (c *Conn) account(f frame, sign int) {
	own := frameOverhead + len(f.bytes)
	c.out.backlog += sign * own
	if f.shared != nil {
		c.out.backlog += sign * len(f.shared.bytes)
		if holders := f.shared.holders.Add(int32(sign)); sign > 0 && holders == 1 || sign < 0 && holders == 0 {
			own += len(f.shared.bytes)
		}
	}
	c.pool.charge(sign * own)
}

func (c *Conn) enqueue(f frame) {
	c.out.frames = append(c.out.frames, f)
	c.out.queued++
	c.account(f, 1)
}

// hasRoom ends a connection that is over its budget, so that nothing is ever skipped silently.
func (c *Conn) hasRoom() bool {
	if !c.out.sealed && int64(c.out.backlog) > c.pool.queue.Load() {
		c.abandon(SlowReader)
	}
	return !c.out.sealed
}

func (c *Conn) discardQueue() {
	for _, f := range c.out.frames {
		c.account(f, -1)
	}
	c.out.frames, c.out.taken = nil, c.out.queued
	c.progressed.Broadcast()
}

func (c *Conn) send(f frame, flusher *Flusher) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if !c.hasRoom() {
		return
	}
	c.enqueue(f)
	if flusher != nil && !c.out.flushing && !c.out.promised {
		c.out.promised = true
		flusher.conns = append(flusher.conns, c)
	}
}

// Send queues a message, which must not change afterwards. It is written when
// the flusher is flushed; with a nil flusher the caller must call Flush.
func (c *Conn) Send(message []byte, flusher *Flusher) {
	c.send(frame{op: ws.OpText, bytes: message}, flusher)
}

// SendShared is Send for the message made of prefix and then shared.
func (c *Conn) SendShared(prefix []byte, shared *Shared, flusher *Flusher) {
	c.send(frame{op: ws.OpText, bytes: prefix, shared: shared}, flusher)
}

// Ping queues a ping. No answer is demanded: a dead peer shows in a failing write.
func (c *Conn) Ping(flusher *Flusher) { c.send(frame{op: ws.OpPing}, flusher) }

// SendFrames queues messages that each start with AppendHeader. The bytes are the caller's again after Drain.
func (c *Conn) SendFrames(frames []byte) { c.send(frame{op: framed, bytes: frames}, nil) }

// Drain flushes, and waits until the frames queued so far have left the queue.
// It returns false, perhaps earlier, if the connection is ending.
func (c *Conn) Drain() bool {
	c.Flush()
	c.mu.Lock()
	defer c.mu.Unlock()
	for target := c.out.queued; c.out.taken < target && c.cause == nil; {
		c.progressed.Wait()
	}
	return c.cause == nil
}

// TryDrain flushes, and reports whether that has left the queue empty and no write waiting.
func (c *Conn) TryDrain() bool {
	c.Flush()
	c.mu.Lock()
	defer c.mu.Unlock()
	return len(c.out.frames) == 0 && !c.out.flushing
}

// Park counts an event that must wait for its turn against the connection's
// budget, as if it were queued. Unpark must follow if it returns true.
func (c *Conn) Park(shared *Shared) bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	if !c.hasRoom() {
		return false
	}
	c.account(frame{shared: shared}, 1)
	return true
}

// Unpark undoes Park.
func (c *Conn) Unpark(shared *Shared) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.account(frame{shared: shared}, -1)
}

// take moves a write's worth of frames into dst. When there are none, it ends the flush.
func (c *Conn) take(dst []byte) []byte {
	c.mu.Lock()
	defer c.mu.Unlock()
	out := &c.out
	count := 0
	for ; count < len(out.frames) && !IsFull(dst); count++ {
		f := out.frames[count]
		switch {
		case f.op == framed:
			dst = append(dst, f.bytes...)
		case f.shared == nil:
			dst = append(appendHeader(dst, f.op, len(f.bytes)), f.bytes...)
		default:
			dst = append(append(appendHeader(dst, f.op, len(f.bytes)+len(f.shared.bytes)), f.bytes...), f.shared.bytes...)
		}
		c.account(f, -1)
	}
	clear(out.frames[:count])
	switch {
	case count < len(out.frames):
		out.frames = out.frames[count:]
	case cap(out.frames) <= 128:
		out.frames = out.frames[:0]
	default:
		out.frames = nil
	}
	out.taken += uint64(count)
	out.flushing = count > 0
	c.progressed.Broadcast()
	return dst
}

// AppendHeader starts a text frame, which the caller completes with a message of that length.
func AppendHeader(frames []byte, length int) []byte { return appendHeader(frames, ws.OpText, length) }

// appendHeader does what ws.WriteHeader does for a final, unmasked frame, without allocating.
func appendHeader(dst []byte, op ws.OpCode, length int) []byte {
	dst = append(dst, 0x80|byte(op))
	switch {
	case length <= 125:
		return append(dst, byte(length))
	case length <= 0xffff:
		return binary.BigEndian.AppendUint16(append(dst, 126), uint16(length))
	}
	return binary.BigEndian.AppendUint64(append(dst, 127), uint64(length))
}
