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
// A private lobby is unlisted, not secret: joiners know its address and do not authenticate.
func MayRead(event wire.Packed, filter *wire.Filter, reader []wire.Key) bool {
	if event.Kind() != nipgm.KindLobby || namesEvents(filter) {
		return true
	}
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
