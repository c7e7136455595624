package socket

import (
	"sync"
	"sync/atomic"
)

// bufferSize is the most that one system call reads, and about the most that one writes.
const bufferSize = 64 << 10

// Pool is what a server's connections share: their buffers, and their limits on memory.
type Pool struct {
	buffers      sync.Pool
	used         atomic.Int64
	total, queue atomic.Int64 // limits
	exceeded     chan struct{}
	watch        watch
}

// NewPool returns a pool, which needs SetLimits before use.
func NewPool() *Pool { return &Pool{exceeded: make(chan struct{}, 1)} }

// SetLimits sets the bytes that may wait for one reader, and that all connections may hold together.
func (p *Pool) SetLimits(queue, total int) {
	p.queue.Store(int64(queue))
	p.total.Store(int64(total))
}

// Used returns the bytes that all connections hold, counting a shared event once.
func (p *Pool) Used() int64 { return p.used.Load() }

// Excess returns by how many bytes the total limit is exceeded.
func (p *Pool) Excess() int64 { return p.used.Load() - p.total.Load() }

// Exceeded signals that there is an excess. The server decides whom to close.
func (p *Pool) Exceeded() <-chan struct{} { return p.exceeded }

func (p *Pool) charge(bytes int) {
	if p.used.Add(int64(bytes)) > p.total.Load() && bytes > 0 {
		select {
		case p.exceeded <- struct{}{}:
		default:
		}
	}
}

// Buffer lends an empty buffer with room for a write's worth of frames.
func (p *Pool) Buffer() *[]byte {
	if buffer, ok := p.buffers.Get().(*[]byte); ok {
		return buffer
	}
	buffer := make([]byte, 0, bufferSize+bufferSize/4)
	return &buffer
}

// Recycle takes a Buffer back, unless a large message has made it grow.
func (p *Pool) Recycle(buffer *[]byte) {
	if cap(*buffer) <= 4*bufferSize {
		*buffer = (*buffer)[:0]
		p.buffers.Put(buffer)
	}
}

// IsFull reports whether a buffer holds enough for one write.
func IsFull(buffer []byte) bool { return len(buffer) >= bufferSize }

// Hold counts bytes that are kept on the connection's behalf, or with a negative number, let go.
func (c *Conn) Hold(bytes int) {
	c.held.Add(int64(bytes))
	c.pool.charge(bytes)
}

// Footprint is the memory that closing the connection might free.
func (c *Conn) Footprint() int64 {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.held.Load() + int64(c.out.backlog)
}

// Shared is the end of a message that many connections send.
type Shared struct {
	bytes   []byte
	holders atomic.Int32
}

// NewShared wraps bytes, which must not change afterwards.
func NewShared(bytes []byte) *Shared { return &Shared{bytes: bytes} }
