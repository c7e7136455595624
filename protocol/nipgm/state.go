package nipgm

import (
	"errors"

	"github.com/nbd-wtf/go-nostr"

	"gamerelay/relay/wire/tag"
)

// Phase is the value of a state tag. Values beyond the constants are allowed.
type Phase string

// The phases that NIP-GM defines.
const (
	PhaseStart   Phase = "start"
	PhaseDelta   Phase = "delta"
	PhasePrivate Phase = "private"
	PhaseStatus  Phase = "status"
	PhaseEnd     Phase = "end"
	PhaseAbort   Phase = "abort"
)

// State is a kind 2601 or 21601 event: a GM's word on a game.
type State struct {
	Phase  Phase
	GameID string // a start's own id, otherwise the root
	Seq    int64
	HasSeq bool // always true for a delta or a private state
	AllAct bool // ["p-all","true"]: everyone acts next, whatever Players says

	// Set on a start only.
	Game    string // the game module, such as com.example.holdem
	Version string
	Lobby   tag.Address

	tags nostr.Tags
}

// Players returns the keys of the p tags, in order: the seats of a start, who acts next after a
// delta, the recipient of a private state.
func (s State) Players() []string { return tag.Values(s.tags, "p") }

// ParseState reads a kind 2601 or 21601 event.
func ParseState(event *nostr.Event) (State, error) {
	if err := checkEnvelope(event, KindState, KindEphemeralState); err != nil {
		return State{}, err
	}
	phase := Phase(tag.Only(event.Tags, "state"))
	lifecycle := phase == PhaseStart || phase == PhaseEnd || phase == PhaseAbort
	switch {
	case phase == "":
		return State{}, errors.New(`a game state needs exactly one state tag, such as ["state","delta"]`)
	case lifecycle && event.Kind != KindState:
		return State{}, errors.New("start, end and abort are stored, in casual games too: send them as kind 2601")
	case phase == PhaseStatus && event.Kind != KindEphemeralState:
		return State{}, errors.New("a round status is ephemeral: send it as kind 21601")
	}

	state := State{Phase: phase, AllAct: tag.HasValue(event.Tags, "p-all", "true"), tags: event.Tags}
	state.Seq, state.HasSeq = readSeq(event.Tags)
	if phase == PhaseStart {
		return completeStart(state, event)
	}
	// Any second e tag would put the event in the log of a game whose GM did not sign it.
	root, count := tag.Find(event.Tags, "e")
	if count != 1 || tag.Marker(root) != "root" {
		return State{}, errors.New(`a game state after the start needs exactly one e tag: ["e",<game id>,"","root"]`)
	}
	if !state.HasSeq && (phase == PhaseDelta || phase == PhasePrivate) {
		return State{}, errors.New(`a delta or private state needs one seq tag with a decimal number, such as ["seq","1"]`)
	}
	state.GameID = tag.Value(root)
	return state, nil
}

func completeStart(start State, event *nostr.Event) (State, error) {
	start.GameID = event.ID
	start.Game = tag.First(event.Tags, "game")
	start.Version = tag.First(event.Tags, "version")
	start.Lobby = ownLobby(event)
	switch {
	case start.Game == "":
		return State{}, errors.New("a start needs a game tag naming its game module")
	case start.Version == "":
		return State{}, errors.New("a start needs a version tag with the version of its game module")
	case !tag.Has(event.Tags, "p"):
		return State{}, errors.New("a start needs a p tag for each player, in seat order")
	case start.Lobby == tag.Address{}:
		return State{}, errors.New("a start needs an a tag naming a lobby of its own author: 32601:<author>:<lobby id>")
	case tag.Has(event.Tags, "e"):
		return State{}, errors.New("a start must have no e tag, since its own id is the game id")
	}
	return start, nil
}

func ownLobby(event *nostr.Event) tag.Address {
	for t := range tag.Named(event.Tags, "a") {
		address, ok := tag.ParseAddress(tag.Value(t))
		if ok && address.Kind == KindLobby && address.PubKey == event.PubKey && address.D != "" {
			return address
		}
	}
	return tag.Address{}
}

func readSeq(tags nostr.Tags) (seq int64, ok bool) {
	return tag.Decimal(tag.Agreed(tags, "seq"))
}
