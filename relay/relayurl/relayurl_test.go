package relayurl_test

import (
	"testing"

	"gamerelay/relay/relayurl"
)

func TestSame(t *testing.T) {
	for other, want := range map[string]bool{
		"wss://Relay.Example:443/": true, "ws://relay.example": true, "https://relay.example/?x": true,
		"wss://relay.example:8443": false, "wss://relay.example.net": false, "wss://relay.example/other": false,
		"wss://relay.example@evil.example": false, "relay.example": false, "": false,
	} {
		if got := relayurl.Same("wss://relay.example", other); got != want {
			t.Errorf("%q: got %v", other, got)
		}
	}
}
