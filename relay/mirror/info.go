package mirror

import (
	"context"
	"encoding/json"
	"io"
	"net/http"
	"strings"
	"time"

	"gamerelay/relay/relayurl"
)

// peerInfo is what a sync uses of the other relay's NIP-11 document.
type peerInfo struct {
	Software   string `json:"software"`
	Limitation struct {
		MaxMessageLength int `json:"max_message_length"`
		MaxLimit         int `json:"max_limit"`
	} `json:"limitation"`
}

// fetchInfo returns the zero value if it fails, since a relay need not have the document.
func fetchInfo(ctx context.Context, url string) (info peerInfo) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, relayurl.HTTP(url), nil)
	if err != nil {
		return peerInfo{}
	}
	request.Header.Set("Accept", "application/nostr+json")
	web := http.Client{
		Timeout:   5 * time.Second,
		Transport: &http.Transport{DisableKeepAlives: true},
		// The other relay does not get to choose what this one connects to.
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}
	response, err := web.Do(request)
	if err != nil {
		return peerInfo{}
	}
	defer response.Body.Close()
	if json.NewDecoder(io.LimitReader(response.Body, 1<<20)).Decode(&info) != nil {
		return peerInfo{}
	}
	return info
}

// servesLogsInOrder reports whether a game's log comes oldest first, and within a second as it arrived.
func (i peerInfo) servesLogsInOrder() bool { return strings.HasSuffix(i.Software, "gamerelay") }
