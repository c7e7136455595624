// Package nipgm parses the events of NIP-GM, in which a Game Master (GM) runs turn-based games.
//
// Parsers of events read tags, never content, take time linear in the number of tags and do not allocate
// for a conforming event. They assume a verified id and signature. The strings of a parsed value are the
// event's own: clone any that will outlive it. An error names the broken rule and the fix, and never
// quotes the event, so it can be sent to the author as it is.
//
// Content has parsers of its own, which take the text alone. No event is refused for what they find.
package nipgm

import (
	"errors"
	"fmt"
	"slices"

	"github.com/nbd-wtf/go-nostr"

	"gamerelay/relay/wire/tag"
)

// The kinds of NIP-GM. An ephemeral kind mirrors its stored one and is used by casual games.
const (
	KindMessage          = 2600
	KindState            = 2601
	KindEphemeralMessage = 21600
	KindEphemeralState   = 21601
	KindDiscovery        = 21602
	KindAnnouncement     = 32600
	KindLobby            = 32601
	KindHead             = 32602
)

// Check returns the error of the parser for the event's kind, and nil for a kind outside NIP-GM.
func Check(event *nostr.Event) (err error) {
	switch event.Kind {
	case KindMessage, KindEphemeralMessage:
		_, err = ParseMessage(event)
	case KindState, KindEphemeralState:
		_, err = ParseState(event)
	case KindDiscovery:
		_, err = ParseDiscovery(event)
	case KindAnnouncement:
		_, err = ParseAnnouncement(event)
	case KindLobby:
		_, err = ParseLobby(event)
	case KindHead:
		_, err = ParseHead(event)
	}
	return err
}

// checkEnvelope applies what all kinds share: the event has one of kinds, and its references are
// in the form that filters match.
func checkEnvelope(event *nostr.Event, kinds ...int) error {
	if !slices.Contains(kinds, event.Kind) {
		return fmt.Errorf("expected kind %d, not %d", kinds[0], event.Kind)
	}
	for _, t := range event.Tags {
		switch tag.At(t, 0) {
		case "p":
			if !tag.IsHex32(tag.Value(t)) {
				return errors.New("a p tag must hold a public key as 64 lowercase hex digits, never an npub")
			}
		case "e":
			if !tag.IsHex32(tag.Value(t)) {
				return errors.New("an e tag must hold an event id as 64 lowercase hex digits, never a note or nevent")
			}
		case "a":
			if _, ok := tag.ParseAddress(tag.Value(t)); !ok {
				return errors.New("an a tag must hold <kind>:<lowercase hex public key>:<d>, never an naddr")
			}
		}
	}
	return nil
}

// firstAddress returns the address in the first a tag, or the zero Address.
func firstAddress(tags nostr.Tags) tag.Address {
	address, _ := tag.ParseAddress(tag.First(tags, "a"))
	return address
}
