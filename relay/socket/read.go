package socket

import (
	"bytes"
	"errors"
	"io"
	"syscall"

	"github.com/gobwas/ws"
)

// inbox is what has arrived of a message that is not yet whole.
type inbox struct {
	partial    []byte // of a frame
	unparsed   bool   // partial came with the handshake and may hold whole frames
	fragments  []byte
	fragmented bool
	source     bytes.Reader
	counted    int // bytes that Hold knows of
}

// Read waits for input, and passes each whole message in it to handle, which must
// not keep the bytes. It returns how many bytes arrived. An error is final, and
// Finish comes next.
func (c *Conn) Read(maxMessage int, handle func(message []byte)) (arrived int, err error) {
	in := &c.in
	data := in.partial
	if !in.unparsed {
		buffer, err := c.receive()
		if err != nil {
			c.End(PeerLeft)
			return 0, err
		}
		defer c.pool.Recycle(buffer)
		if data, arrived = *buffer, len(*buffer); len(in.partial) > 0 {
			in.partial = append(in.partial, data...)
			data = in.partial
		}
	}
	rest, cause := c.parse(data, maxMessage, handle)
	if cause != nil {
		c.End(cause)
		return arrived, cause
	}
	if in.unparsed = false; len(rest) == 0 {
		in.partial = nil
	} else if len(rest) != len(in.partial) {
		in.partial = append(in.partial[:0], rest...)
	}
	if size := cap(in.partial) + cap(in.fragments); size != in.counted {
		c.Hold(size - in.counted)
		in.counted = size
	}
	return arrived, nil
}

// AwaitInput waits, where it can, until Read has something to return. It needs no
// more stack than a new goroutine has. Any error is left for Read to meet again.
func (c *Conn) AwaitInput() {
	if c.raw != nil && !c.in.unparsed {
		_ = c.raw.Read(hasInput)
	}
}

func hasInput(fd uintptr) bool {
	var first [1]byte
	_, _, err := syscall.Recvfrom(int(fd), first[:], syscall.MSG_PEEK)
	return err != syscall.EAGAIN //nolint:errorlint // a bare errno
}

// receive takes a buffer only while there is something to read into it.
func (c *Conn) receive() (buffer *[]byte, err error) {
	var n int
	if c.raw == nil {
		buffer = c.pool.Buffer()
		if n, err = c.net.Read((*buffer)[:bufferSize]); n > 0 {
			err = nil // the next read meets it again
		}
	} else {
		var readErr error
		err = c.raw.Read(func(fd uintptr) bool {
			buffer = c.pool.Buffer()
			for readErr = syscall.EINTR; errors.Is(readErr, syscall.EINTR); {
				n, readErr = c.pool.watch.read(fd, (*buffer)[:bufferSize])
			}
			if errors.Is(readErr, syscall.EAGAIN) {
				c.pool.Recycle(buffer)
				return false
			}
			return true
		})
		err = errors.Join(err, readErr)
	}
	if err != nil || n == 0 {
		return nil, errors.Join(err, io.EOF)
	}
	*buffer = (*buffer)[:n]
	return buffer, nil
}

// parse handles the whole frames at the start of data, and returns what follows them.
func (c *Conn) parse(data []byte, maxMessage int, handle func([]byte)) ([]byte, *Cause) {
	in := &c.in
	defer in.source.Reset(nil)
	for len(data) > 0 {
		in.source.Reset(data)
		header, err := ws.ReadHeader(&in.source)
		if errors.Is(err, io.ErrUnexpectedEOF) || errors.Is(err, io.EOF) {
			break
		}
		state := ws.StateServerSide
		if in.fragmented {
			state = state.Set(ws.StateFragmented)
		}
		if err != nil || ws.CheckHeader(header, state) != nil {
			return nil, BadFrame
		}
		if header.OpCode.IsData() && header.Length > int64(maxMessage-len(in.fragments)) {
			return nil, TooLarge
		}
		if header.Length > int64(in.source.Len()) {
			break
		}
		data = data[len(data)-in.source.Len():]
		payload := data[:header.Length]
		data = data[header.Length:]
		ws.Cipher(payload, header.Mask, 0)
		if header.OpCode == ws.OpClose {
			return nil, PeerLeft
		}
		c.handleFrame(header, payload, handle)
	}
	return data, nil
}

func (c *Conn) handleFrame(header ws.Header, payload []byte, handle func([]byte)) {
	in := &c.in
	switch {
	case header.OpCode == ws.OpPing:
		c.send(frame{op: ws.OpPong, bytes: bytes.Clone(payload)}, nil)
	case header.OpCode == ws.OpPong:
	case !header.Fin:
		in.fragments, in.fragmented = append(in.fragments, payload...), true
	case in.fragmented:
		handle(append(in.fragments, payload...))
		in.fragments, in.fragmented = nil, false
	default:
		handle(payload)
	}
}
