package nipgm

import (
	"errors"

	"github.com/nbd-wtf/go-nostr"

	"gamerelay/relay/wire/tag"
)

// Discovery is a kind 21602 event: a player's request for a GM, or a GM's offer in reply.
// Absent fields are zero.
type Discovery struct {
	Game    string // always set on a request
	Version string

	RequestID    string // set on an offer and on nothing else
	Player       string
	Announcement tag.Address
	Capacity     int64 // open seats or lobbies; 0 means full
	HasCapacity  bool
}

// IsOffer reports whether the event answers a request.
func (d Discovery) IsOffer() bool { return d.RequestID != "" }

// ParseDiscovery reads a kind 21602 event.
func ParseDiscovery(event *nostr.Event) (Discovery, error) {
	if err := checkEnvelope(event, KindDiscovery); err != nil {
		return Discovery{}, err
	}
	discovery := Discovery{
		Game:         tag.First(event.Tags, "game"),
		Version:      tag.First(event.Tags, "version"),
		RequestID:    tag.First(event.Tags, "e"),
		Player:       tag.First(event.Tags, "p"),
		Announcement: firstAddress(event.Tags),
	}
	if !discovery.IsOffer() && discovery.Game == "" {
		return Discovery{}, errors.New("a discovery request needs a game tag, and an offer an e tag naming the request")
	}
	discovery.Capacity, discovery.HasCapacity = tag.Decimal(tag.First(event.Tags, "capacity"))
	return discovery, nil
}
