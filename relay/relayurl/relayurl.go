// Package relayurl compares the many spellings of a relay's address.
package relayurl

import (
	"net/url"
	"strings"
)

// Normalize returns the ws:// or wss:// form of a ws(s) or http(s) URL, with a
// lowercase host and without default port, trailing slash, query or fragment.
func Normalize(text string) (normal string, ok bool) {
	u, err := url.Parse(strings.TrimSpace(text))
	if err != nil || u.Hostname() == "" || u.User != nil {
		return "", false
	}
	host, path := strings.ToLower(u.Host), strings.TrimRight(u.EscapedPath(), "/")
	switch u.Scheme {
	case "ws", "http":
		return "ws://" + strings.TrimSuffix(host, ":80") + path, true
	case "wss", "https":
		return "wss://" + strings.TrimSuffix(host, ":443") + path, true
	}
	return "", false
}

// Same reports whether two URLs name one relay. TLS makes no difference, since a proxy may end it.
func Same(a, b string) bool {
	a, okA := Normalize(a)
	b, okB := Normalize(b)
	_, a, _ = strings.Cut(a, "://")
	_, b, _ = strings.Cut(b, "://")
	return okA && okB && a == b
}

// HTTP returns the http(s) form of a normalized URL.
func HTTP(normal string) string { return "http" + strings.TrimPrefix(normal, "ws") }
