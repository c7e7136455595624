package client

import (
	"bytes"
	"fmt"
	"net"
	"sync"
	"sync/atomic"

	"github.com/gobwas/ws"
)

// Send writes each message as a text frame, all in one write.
func (c *Conn) Send(messages ...[]byte) error {
	var frames []byte
	for _, message := range messages {
		frames = AppendFrame(frames, message)
	}
	return c.SendFrames(frames)
}

// SendFrames writes bytes that are already WebSocket frames, such as those of AppendFrame, unchecked.
// After a failed write every later one fails, but what the relay sent can still be read.
func (c *Conn) SendFrames(frames []byte) error {
	c.out.mu.Lock()
	err := c.out.write(frames)
	c.out.mu.Unlock()
	c.out.flushControl()
	return err
}

// AppendFrame appends the message as a masked text frame, so that the work can be done ahead of sending.
func AppendFrame(frames, message []byte) []byte { return appendFrame(frames, ws.OpText, message) }

func appendFrame(frames []byte, op ws.OpCode, payload []byte) []byte {
	header := ws.Header{Fin: true, OpCode: op, Masked: true, Mask: ws.NewMask(), Length: int64(len(payload))}
	buffer := bytes.NewBuffer(frames)
	buffer.Grow(ws.MaxHeaderSize + len(payload))
	_ = ws.WriteHeader(buffer, header) // a bytes.Buffer takes every write
	frames = append(buffer.Bytes(), payload...)
	ws.Cipher(frames[len(frames)-len(payload):], header.Mask, 0)
	return frames
}

// writer keeps the frames of concurrent senders whole.
type writer struct {
	socket  net.Conn
	pending atomic.Pointer[[]byte] // the latest control frame not yet written
	closing atomic.Bool

	mu  sync.Mutex
	err error // the first failure, which may have cut a frame short
}

func (w *writer) write(frames []byte) error {
	if w.err == nil {
		if _, err := w.socket.Write(frames); err != nil {
			w.err = fmt.Errorf("write to relay: %w", err)
		}
	}
	return w.err
}

// control writes a control frame now, or leaves it to the sender who is writing. A reader must not wait
// for that sender, who may be waiting for a relay that is waiting for the reader.
func (w *writer) control(op ws.OpCode, payload []byte) {
	if w.closing.Load() {
		return
	}
	if op == ws.OpClose {
		w.closing.Store(true)
	}
	frame := appendFrame(nil, op, payload)
	w.pending.Store(&frame)
	w.flushControl()
}

func (w *writer) flushControl() {
	for w.pending.Load() != nil && w.mu.TryLock() {
		if frame := w.pending.Swap(nil); frame != nil {
			_ = w.write(*frame) // kept in w.err for the next sender
		}
		w.mu.Unlock()
	}
}
