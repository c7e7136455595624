// Package client is a Nostr client that hides nothing: it reports what a relay sent, in the order sent,
// without checking signatures or matching filters.
//
// Send and Read move raw messages, Next splits one into its parts, and Publish, Query and Subscribe wait
// for an answer. A Conn starts no goroutine, so pings are answered only while something is reading.
package client

import (
	"cmp"
	"context"
	"crypto/tls"
	"fmt"
	"io"
	"net"
	"net/http"
	"time"

	"github.com/gobwas/ws"
)

// Dialer holds the settings of a connection. The zero value is ready to use.
type Dialer struct {
	Header          http.Header // added to the handshake
	TLS             *tls.Config // for wss; default: the system's roots
	MaxMessageBytes int         // a longer message fails the read; default 16 MiB
	MaxHeldBytes    int         // bounds a Result, and the messages set aside during a wait; default 256 MiB
	ReadBufferBytes int         // the first size of the read buffer, which grows to fit a frame; default 32 KiB
	// NetDial opens the TCP connection; default: a zero net.Dialer.
	NetDial func(ctx context.Context, network, address string) (net.Conn, error)
}

// Conn is a WebSocket connection to a relay. The Send methods, the deadlines and Close are safe for
// concurrent use. Read, Next and the methods that take a context are for one goroutine at a time.
type Conn struct {
	socket net.Conn
	in     reader
	out    writer

	held         [][]byte // messages passed over during a wait, oldest first
	heldBytes    int
	maxHeldBytes int
	queries      int
}

// Dial connects to a ws or wss URL with default settings. The context bounds the handshake only.
func Dial(ctx context.Context, url string) (*Conn, error) { return Dialer{}.Dial(ctx, url) }

// Dial connects to a ws or wss URL. The context bounds the handshake only.
// A refused handshake wraps a ws.StatusError, which is the HTTP status.
func (d Dialer) Dial(ctx context.Context, url string) (*Conn, error) {
	dialer := ws.Dialer{Header: ws.HandshakeHeaderHTTP(d.Header), TLSConfig: d.TLS, NetDial: d.NetDial}
	socket, early, _, err := dialer.Dial(ctx, url)
	if err != nil {
		return nil, fmt.Errorf("connect to %s: %w", url, err)
	}
	c := &Conn{socket: socket, maxHeldBytes: cmp.Or(d.MaxHeldBytes, 256<<20)}
	c.out.socket = socket
	c.in = reader{
		socket:   socket,
		out:      &c.out,
		buffer:   make([]byte, cmp.Or(d.ReadBufferBytes, 32<<10)),
		maxBytes: cmp.Or(d.MaxMessageBytes, 16<<20),
	}
	if early != nil {
		// These frames came in the same read as the handshake, as an AUTH challenge may.
		defer ws.PutReader(early)
		c.in.unread = make([]byte, early.Buffered())
		if _, err := io.ReadFull(early, c.in.unread); err != nil {
			socket.Close()
			return nil, fmt.Errorf("connect to %s: %w", url, err)
		}
	}
	return c, nil
}

// SetDeadline bounds reads and writes; the zero time lifts the bound. Past it they fail with
// os.ErrDeadlineExceeded. Reading can then go on with nothing lost, but writing cannot.
func (c *Conn) SetDeadline(t time.Time) error { return c.socket.SetDeadline(t) }

// SetReadDeadline is SetDeadline for reads alone.
func (c *Conn) SetReadDeadline(t time.Time) error { return c.socket.SetReadDeadline(t) }

// SetWriteDeadline is SetDeadline for writes alone.
func (c *Conn) SetWriteDeadline(t time.Time) error { return c.socket.SetWriteDeadline(t) }

// closeTimeout bounds how long Close waits for a relay that is not reading.
const closeTimeout = 100 * time.Millisecond

// Close says goodbye if the connection still takes writes, and closes the socket, which ends a pending read.
func (c *Conn) Close() error {
	if c.socket.SetWriteDeadline(time.Now().Add(closeTimeout)) == nil {
		c.out.control(ws.OpClose, ws.NewCloseFrameBody(ws.StatusNormalClosure, ""))
	}
	return c.socket.Close()
}
