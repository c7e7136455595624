// Package target is the relay under load: where it listens, and what its process and data folder use.
package target

import (
	"context"
	"fmt"
	"net"
	"net/netip"
	"net/url"
)

// Relay is a relay on this machine.
type Relay struct {
	Name    string `json:"name"`
	URL     string `json:"url"`
	PID     int    `json:"pid,omitempty"`  // 0 if unknown
	DataDir string `json:"data,omitempty"` // empty if unknown
	// Strict holds the relay to gamerelay's guarantees of order and completeness, which go beyond NIP-01.
	Strict bool `json:"strict"`
}

// Check reports a URL that is not a WebSocket on loopback, or a process or folder that cannot be read.
// It opens no connection.
func (r Relay) Check() error {
	address, err := url.Parse(r.URL)
	if err != nil || (address.Scheme != "ws" && address.Scheme != "wss") {
		return fmt.Errorf("%q is not a ws:// or wss:// URL", r.URL)
	}
	if _, err := loopbackIP(address.Hostname()); err != nil {
		return err
	}
	_, err = r.Footprint()
	return err
}

// DialLoopback opens a connection to loopback and refuses anywhere else. It fits
// client.Dialer's NetDial and http.Transport's DialContext.
func DialLoopback(ctx context.Context, network, address string) (net.Conn, error) {
	host, port, err := net.SplitHostPort(address)
	if err != nil {
		return nil, err
	}
	ip, err := loopbackIP(host)
	if err != nil {
		return nil, err
	}
	return new(net.Dialer).DialContext(ctx, network, net.JoinHostPort(ip.String(), port))
}

// loopbackIP asks no resolver, so that no name can lead off the machine.
func loopbackIP(host string) (netip.Addr, error) {
	if host == "localhost" {
		host = "127.0.0.1"
	}
	ip, err := netip.ParseAddr(host)
	if err != nil || !ip.IsLoopback() {
		return netip.Addr{}, fmt.Errorf("host %q is not loopback: use 127.0.0.1, [::1] or localhost", host)
	}
	return ip, nil
}
