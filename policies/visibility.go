package policies

import (
	"bytes"
	"slices"

	"gamerelay/protocol/nipgm"
	"gamerelay/relay/wire"
)

// MayRead is the one rule on who is shown an event that matches their filter. The reader is the
// keys they have authenticated as. A nil filter stands for a count, a sync or a list, which names
// no event.
//
// A gift wrap is shown to its recipients alone. A private lobby is unlisted, not secret: joiners
// know its address and do not authenticate.
func MayRead(event wire.Packed, filter *wire.Filter, reader []wire.Key) bool {
	switch kind := event.Kind(); {
	case isGiftWrap(kind):
		return isRecipient(event, reader)
	case kind == nipgm.KindLobby:
		return namesEvents(filter) || mayList(event, filter, reader)
	}
	return true
}

// NeedsAuth reports whether the filter asks for gift wraps and nothing else.
func NeedsAuth(filter *wire.Filter) bool {
	return len(filter.Kinds) > 0 && !slices.ContainsFunc(filter.Kinds, func(kind int) bool { return !isGiftWrap(kind) })
}

func isGiftWrap(kind int) bool {
	return kind == wire.KindGiftWrap || kind == wire.KindEphemeralGiftWrap
}

func isRecipient(wrap wire.Packed, reader []wire.Key) bool {
	for recipient := range wrap.Recipients() {
		if slices.Contains(reader, recipient) {
			return true
		}
	}
	return false
}

func mayList(event wire.Packed, filter *wire.Filter, reader []wire.Key) bool {
	// Lobby lists have many subscribers, so most lobbies are cleared without being decoded.
	if !bytes.Contains(event, []byte("private")) {
		return true
	}
	lobby := &event.Unpack().Event
	isMember := func(key wire.Key) bool { return nipgm.IsLobbyMember(lobby, key.String()) }
	return !nipgm.IsPrivateLobby(lobby) || filter != nil && slices.ContainsFunc(reader, isMember)
}

func namesEvents(filter *wire.Filter) bool {
	return filter != nil && (filter.IDs != nil || filter.Tag("d") != nil || filter.Tag("e") != nil)
}
