package node

import (
	"net"
	"slices"
	"strconv"

	"gamerelay/relay/relayurl"
)

// URL returns the relay's ws(s) address: --public-url, or else where it listens.
// It is empty for a node that only serves commands and has no --public-url.
func (n *Node) URL() string {
	if urls := n.ownURLs(); len(urls) > 0 {
		return urls[0]
	}
	return ""
}

// isOwnURL reports whether a signed request that names this URL was meant for
// this relay. The Host header has no say: whoever replays a request chooses it.
func (n *Node) isOwnURL(url string) bool {
	return slices.ContainsFunc(n.ownURLs(), func(own string) bool { return relayurl.Same(own, url) })
}

func (n *Node) ownURLs() []string {
	if public := n.Settings().PublicURL; public != "" {
		return []string{string(public)}
	}
	address := n.listening.Load()
	if address == nil {
		return nil
	}
	hosts := []string{address.IP.String(), "localhost"}
	if address.IP.IsUnspecified() {
		hosts = []string{"127.0.0.1", "localhost", "::1"}
	}
	for i, host := range hosts {
		hosts[i] = "ws://" + net.JoinHostPort(host, strconv.Itoa(address.Port))
	}
	return hosts
}
