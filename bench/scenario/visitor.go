package scenario

import (
	"context"
	"fmt"
	"io"
	"net"
	"net/http"
	"strings"

	"gamerelay/bench/target"
	"gamerelay/relay/client"
)

// origin is the address that a client claims in X-Forwarded-For, which a relay believes from loopback.
// Nothing is ever sent to it.
type origin string

// ownAddress claims nothing, and so is the address of every link.
const ownAddress origin = ""

// visitor returns one of 65,536 networks in the range that RFC 3849 keeps for documentation.
func visitor(n int) origin { return origin(fmt.Sprintf("2001:db8:0:%x::1", uint16(n))) }

func (o origin) header() http.Header {
	if o == ownAddress {
		return http.Header{}
	}
	return http.Header{"X-Forwarded-For": {string(o)}}
}

// dialFunc opens a TCP connection.
type dialFunc = func(ctx context.Context, network, address string) (net.Conn, error)

// dial opens a connection that the caller must close.
func (t *trial) dial(from origin, netDial dialFunc) (*client.Conn, error) {
	ctx, cancel := context.WithTimeout(t.ctx, t.Settings.Timeout)
	defer cancel()
	dialer := client.Dialer{Header: from.header(), NetDial: netDial, ReadBufferBytes: idleBufferBytes}
	return dialer.Dial(ctx, t.Relay.URL)
}

// site is the relay's HTTP address, with no trailing slash.
func (t *trial) site() string {
	return "http" + strings.TrimSuffix(strings.TrimPrefix(t.Relay.URL, "ws"), "/")
}

// fetch returns the body of a 200, over a connection of its own.
func (t *trial) fetch(url string, from origin) ([]byte, error) {
	asking, err := http.NewRequestWithContext(t.ctx, http.MethodGet, url, nil)
	if err != nil {
		return nil, err
	}
	asking.Header = from.header()
	once := http.Client{Transport: &http.Transport{DialContext: target.DialLoopback, DisableKeepAlives: true}, Timeout: t.Settings.Timeout}
	response, err := once.Do(asking)
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		return nil, fmt.Errorf("%w: %s got %s", ErrRefused, url, response.Status)
	}
	return io.ReadAll(response.Body)
}
