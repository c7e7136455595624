package demo

import (
	"fmt"

	"github.com/nbd-wtf/go-nostr"

	"gamerelay/protocol/nipgm"
)

// mode says whether a game's moves and deltas are stored.
type mode string

const (
	verified mode = "verified"
	casual   mode = "casual"
)

func (m mode) messageKind() int {
	if m == casual {
		return nipgm.KindEphemeralMessage
	}
	return nipgm.KindMessage
}

func (m mode) stateKind() int {
	if m == casual {
		return nipgm.KindEphemeralState
	}
	return nipgm.KindState
}

// lobbyConfig is the content of a lobby.
type lobbyConfig struct {
	Name             string `json:"name"`
	Mode             mode   `json:"mode"`
	MinPlayers       int    `json:"min_players"`
	MaxPlayers       int    `json:"max_players"`
	TurnTimeout      int    `json:"turn_timeout"`
	SnapshotInterval int    `json:"snapshot_interval"`
}

// wish is the plaintext of a create.
type wish struct {
	Game    string      `json:"game"`
	Version string      `json:"version"`
	Config  lobbyConfig `json:"config"`
}

// move is the plaintext of a move. Seq is that of the delta that will apply it.
type move struct {
	Seq   int    `json:"seq"`
	Prev  string `json:"prev"`
	Rev   int    `json:"rev"`
	Final bool   `json:"final"`
	play
}

type play struct {
	Type string `json:"type"`
	Data bid    `json:"data"`
}

type bid struct {
	Card int `json:"card"`
}

// citation is a delta's account of a move, with the key that lets anyone check it.
type citation struct {
	ID   string `json:"id"`
	Move play   `json:"move"`
	Key  string `json:"key"`
}

// setup is the content of a start.
type setup struct {
	SeedCommit string `json:"seed_commit"`
	State      board  `json:"state"`
}

// delta is the content of a delta. Its patch is the whole board.
type delta struct {
	Seq     int        `json:"seq"`
	Applied []citation `json:"applied"`
	Patch   board      `json:"patch"`
}

type head struct {
	Seq   int   `json:"seq"`
	State board `json:"state"`
}

// closing is the content of an end.
type closing struct {
	Result result `json:"result"`
	Seed   string `json:"seed"`
	Salt   string `json:"salt"`
}

type result struct {
	Winners []string       `json:"winners"`
	Scores  map[string]int `json:"scores"`
}

// response is the GM's answer to a player.
type response struct {
	Status string `json:"status"`
	Lobby  string `json:"lobby,omitempty"`
	Reason string `json:"reason,omitempty"`
}

func moduleTags() nostr.Tags { return nostr.Tags{{"game", module}, {"version", moduleVersion}} }

func rootTag(gameID string) nostr.Tag { return nostr.Tag{"e", gameID, "", "root"} }

func addressTag(kind int, author, d string) nostr.Tag {
	return nostr.Tag{"a", fmt.Sprintf("%d:%s:%s", kind, author, d)}
}
