package socket

import (
	"errors"
	"os"
	"runtime"
	"slices"
	"time"
)

const (
	// inlineWrites bounds what a caller of Flush does itself before a goroutine takes over.
	inlineWrites = 4
	// stallLimit ends a peer that has frames waiting and reads nothing at all.
	stallLimit = 5 * time.Minute
)

// Flush writes the queued frames without blocking. What the socket will not take
// at once is left to a goroutine, which ends when the queue is empty or the socket closed.
func (c *Conn) Flush() {
	c.mu.Lock()
	c.out.promised = false
	idle := !c.out.flushing && len(c.out.frames) > 0
	c.out.flushing = c.out.flushing || idle
	c.mu.Unlock()
	if !idle {
		return
	}
	buffer := c.pool.Buffer()
	for writes := 0; ; writes++ {
		if *buffer = c.take((*buffer)[:0]); len(*buffer) == 0 {
			c.pool.Recycle(buffer)
			return
		}
		written := 0
		if writes < inlineWrites {
			written = c.tryWrite(*buffer)
		}
		if written < len(*buffer) {
			go c.keepWriting(buffer, written)
			return
		}
	}
}

// tryWrite writes what fits in the socket now. An error is left for keepWriting to meet again.
func (c *Conn) tryWrite(data []byte) (written int) {
	if c.raw != nil {
		_ = c.raw.Write(func(fd uintptr) bool {
			written, _ = c.pool.watch.write(fd, data)
			return true
		})
	}
	return written
}

func (c *Conn) keepWriting(buffer *[]byte, written int) {
	defer c.pool.Recycle(buffer)
	for data := (*buffer)[written:]; len(data) > 0; data = *buffer {
		c.pool.charge(cap(*buffer))
		err := c.write(data)
		c.pool.charge(-cap(*buffer))
		if err != nil {
			cause := PeerLeft
			if errors.Is(err, os.ErrDeadlineExceeded) {
				cause = SlowReader
			}
			c.Abandon(cause)
			c.Kill()
		}
		*buffer = c.take((*buffer)[:0])
	}
}

func (c *Conn) write(data []byte) error {
	if err := c.net.SetWriteDeadline(time.Now().Add(stallLimit)); err != nil {
		return err
	}
	if _, err := c.net.Write(data); err != nil {
		return err
	}
	return c.net.SetWriteDeadline(time.Time{})
}

// Flusher collects the connections that have been sent something, so that a
// run of sends costs each of them one write. It belongs to one goroutine, which
// must flush it before it waits for anything.
type Flusher struct{ conns []*Conn }

// Flush writes to a few connections itself, which spares an idle relay a
// hand-over, and spreads many over goroutines that never block.
func (f *Flusher) Flush() {
	const few = 4
	flushAll := func(conns []*Conn) {
		for _, c := range conns {
			c.Flush()
		}
	}
	if len(f.conns) <= few {
		flushAll(f.conns)
		clear(f.conns)
		f.conns = f.conns[:0]
		return
	}
	for share := range slices.Chunk(f.conns, max(len(f.conns)/runtime.GOMAXPROCS(0)+1, 64)) {
		go flushAll(share)
	}
	f.conns = nil
}
