package client

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"net"

	"github.com/gobwas/ws"
)

// ErrTooLarge means that the relay sent more than the Dialer's MaxMessageBytes or MaxHeldBytes.
var ErrTooLarge = errors.New("relay sent more than the client's limit")

// CloseError is the close frame that ended a connection. One that ends without it gives io.EOF or a network error.
type CloseError struct {
	Code   int // 0 if the frame had none
	Reason string
}

func (e *CloseError) Error() string {
	return fmt.Sprintf("relay closed the connection with code %d: %q", e.Code, e.Reason)
}

// Read returns the next message, beginning with any that a wait passed over.
// The bytes are valid until the next read.
func (c *Conn) Read() ([]byte, error) {
	if len(c.held) == 0 {
		return c.in.message()
	}
	message := c.held[0]
	c.held[0], c.held = nil, c.held[1:]
	c.heldBytes -= len(message)
	return message, nil
}

// BeforeEachWait sets a function to run once for each message that must be waited for, where it
// can move a deadline at less cost than before every message. Its error fails the read.
func (c *Conn) BeforeEachWait(run func() error) { c.in.beforeWait = run }

// reader cuts messages out of one buffer. It consumes only whole frames, so a timeout loses nothing.
type reader struct {
	socket     net.Conn
	out        *writer
	maxBytes   int
	beforeWait func() error // optional

	buffer    []byte
	unread    []byte
	state     ws.State // StateFragmented inside a fragmented message
	fragments []byte
	closed    *CloseError
	waited    bool // for this message; pings do not start a new wait

	// Scratch space, kept here so that reading a header does not allocate.
	headerSource bytes.Reader
	headerBytes  [ws.MaxHeaderSize]byte
}

func (r *reader) message() ([]byte, error) {
	for r.waited = false; r.closed == nil; {
		header, payload, err := r.frame()
		if err != nil {
			return nil, fmt.Errorf("read from relay: %w", err)
		}
		switch {
		case header.OpCode.IsControl():
			r.answerControl(header.OpCode, payload)
		case !header.Fin:
			r.state, r.fragments = ws.StateFragmented, append(r.fragments, payload...)
		case r.state.Fragmented():
			payload = append(r.fragments, payload...)
			r.state, r.fragments = 0, nil
			return payload, nil
		default:
			return payload, nil
		}
	}
	return nil, r.closed
}

func (r *reader) answerControl(op ws.OpCode, payload []byte) {
	switch op {
	case ws.OpPing:
		r.out.control(ws.OpPong, payload)
	case ws.OpClose:
		code, reason := ws.ParseCloseFrameData(payload)
		r.closed = &CloseError{Code: int(code), Reason: reason}
		r.out.control(ws.OpClose, payload[:min(2, len(payload))])
	}
}

func (r *reader) frame() (ws.Header, []byte, error) {
	header, err := r.header()
	if err != nil {
		return header, nil, err
	}
	if err := ws.CheckHeader(header, r.state|ws.StateClientSide); err != nil {
		return header, nil, err
	}
	if header.OpCode.IsData() && header.Length > int64(r.maxBytes-len(r.fragments)) {
		return header, nil, fmt.Errorf("%w of %d bytes a message", ErrTooLarge, r.maxBytes)
	}
	start := len(r.unread) - r.headerSource.Len()
	end := start + int(header.Length)
	if err := r.fill(end); err != nil {
		return header, nil, err
	}
	payload := r.unread[start:end:end]
	r.unread = r.unread[end:]
	return header, payload, nil
}

// header decodes the next frame's header without consuming it, and leaves headerSource just past it.
func (r *reader) header() (ws.Header, error) {
	for {
		r.headerSource.Reset(r.unread)
		header, err := ws.ReadHeaderBuffer(&r.headerSource, r.headerBytes[:])
		if !errors.Is(err, io.EOF) && !errors.Is(err, io.ErrUnexpectedEOF) {
			return header, err
		}
		if err := r.fill(len(r.unread) + 1); err != nil {
			return header, err
		}
	}
}

// fill reads until n bytes are unread.
func (r *reader) fill(n int) error {
	if len(r.unread) >= n {
		return nil
	}
	if r.beforeWait != nil && !r.waited {
		r.waited = true
		if err := r.beforeWait(); err != nil {
			return err
		}
	}
	if len(r.buffer) < n {
		r.buffer = make([]byte, n+n/4)
	}
	kept := copy(r.buffer, r.unread)
	read, err := io.ReadAtLeast(r.socket, r.buffer[kept:], n-kept)
	r.unread = r.buffer[:kept+read]
	return err
}
