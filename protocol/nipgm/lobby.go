package nipgm

import (
	"errors"

	"github.com/nbd-wtf/go-nostr"

	"gamerelay/relay/wire/tag"
)

// LobbyStatus is the value of a lobby's status tag. Values beyond the constants are allowed.
type LobbyStatus string

// The statuses that NIP-GM defines. GMs often leave a finished lobby active and an abandoned one open.
const (
	LobbyOpen     LobbyStatus = "open"
	LobbyStarting LobbyStatus = "starting"
	LobbyActive   LobbyStatus = "active"
	LobbyClosed   LobbyStatus = "closed"
)

// Lobby is a kind 32601 event. Address, Game and Version are always set; the rest may be zero.
type Lobby struct {
	Address tag.Address // its own; D is the lobby id
	Game    string
	Version string
	Private bool // as IsPrivateLobby
	Status  LobbyStatus
	Join    string // before or anytime
	Start   string // ready, leader or timer:<seconds>
	Leader  string // unchecked
	GameID  string // once its game has started

	tags nostr.Tags
}

// Seat is a player who has joined a lobby.
type Seat struct {
	Player string
	Ready  bool
}

// Seats returns the players who have joined, in tag order.
func (l Lobby) Seats() []Seat {
	var seats []Seat
	for t := range tag.Named(l.tags, "p") {
		seats = append(seats, Seat{Player: tag.Value(t), Ready: tag.Marker(t) == "ready"})
	}
	return seats
}

// ParseLobby reads a kind 32601 event.
func ParseLobby(event *nostr.Event) (Lobby, error) {
	if err := checkEnvelope(event, KindLobby); err != nil {
		return Lobby{}, err
	}
	lobby := Lobby{
		Address: tag.Address{Kind: KindLobby, PubKey: event.PubKey, D: tag.First(event.Tags, "d")},
		Game:    tag.First(event.Tags, "game"),
		Version: tag.First(event.Tags, "version"),
		Private: IsPrivateLobby(event),
		Status:  LobbyStatus(tag.First(event.Tags, "status")),
		Join:    tag.First(event.Tags, "join"),
		Start:   tag.First(event.Tags, "start"),
		Leader:  tag.First(event.Tags, "leader"),
		GameID:  lobbyGame(event.Tags),
		tags:    event.Tags,
	}
	switch {
	case lobby.Address.D == "":
		return Lobby{}, errors.New("a lobby needs a d tag with its lobby id")
	case lobby.Game == "":
		return Lobby{}, errors.New("a lobby needs a game tag naming its game module")
	case lobby.Version == "":
		return Lobby{}, errors.New("a lobby needs a version tag with the version of its game module")
	}
	return lobby, nil
}

// IsPrivateLobby reports whether the event is a lobby with a visibility=private tag anywhere. It
// fails closed: neither a second visibility tag nor a broken shape makes such a lobby public.
func IsPrivateLobby(event *nostr.Event) bool {
	return event.Kind == KindLobby && tag.HasValue(event.Tags, "visibility", "private")
}

// IsLobbyMember reports whether the event is a lobby that pubKey hosts or has joined.
func IsLobbyMember(event *nostr.Event, pubKey string) bool {
	return event.Kind == KindLobby && pubKey != "" &&
		(event.PubKey == pubKey || tag.HasValue(event.Tags, "p", pubKey))
}
