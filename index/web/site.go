package web

import (
	"net/http"
	"strings"
	"time"

	"gamerelay/protocol/nipgm"
	"gamerelay/protocol/sashite"
	"gamerelay/relay/relayurl"
	"gamerelay/relay/wire"
)

// Site is what the pages say of the relay itself.
type Site struct {
	Name, Description, Contact, Version string
	// PublicURL is the ws(s) address. If it is empty, pages give the one that their visitor used.
	PublicURL string
	// Validators are the keys whose verdicts count unless a visitor chooses another.
	Validators []wire.Key

	// Kinds is the kinds that are admitted.
	Kinds                  KindSet
	MembersOnly            bool
	MinPow                 int
	MinPowByKind           map[int]int
	ClockPast, ClockFuture time.Duration
}

// KindSet is a set of event kinds that can list itself.
type KindSet interface {
	Contains(kind int) bool
	String() string
}

// addressFor believes forwarding headers from anyone: they change only the sender's own page.
func (s Site) addressFor(r *http.Request) string {
	if s.PublicURL != "" {
		return s.PublicURL
	}
	forwarded := func(name string) string {
		first, _, _ := strings.Cut(r.Header.Get(name), ",")
		return strings.TrimSpace(first)
	}
	scheme := "ws://"
	if r.TLS != nil || forwarded("X-Forwarded-Proto") == "https" {
		scheme = "wss://"
	}
	for _, host := range []string{forwarded("X-Forwarded-Host"), r.Host} {
		if address, ok := relayurl.Normalize(scheme + host); ok && len(address) <= maxShareField {
			return address
		}
	}
	return ""
}

// family is some kinds that serve one purpose.
type family struct {
	Name, Why string
	// Partly is true if some of its kinds are refused.
	Partly bool
	kinds  []int
}

// acceptedFamilies returns the families of which any kind is admitted.
func (s Site) acceptedFamilies() (accepted []family) {
	for _, f := range []family{
		{Name: "NIP-GM games", Why: "Lobbies, moves and rulings. A game’s record is kept for good, so anyone can audit it.", kinds: []int{
			nipgm.KindMessage, nipgm.KindState, nipgm.KindEphemeralMessage, nipgm.KindEphemeralState,
			nipgm.KindDiscovery, nipgm.KindAnnouncement, nipgm.KindLobby, nipgm.KindHead,
		}},
		{Name: "Sashité games", Why: "Challenges, plies and results, and the rule systems that they are played under.", kinds: []int{
			sashite.KindRuleSystem, sashite.KindOpenChallenge, sashite.KindPairing, sashite.KindDirectChallenge,
			sashite.KindGameSession, sashite.KindPly, sashite.KindConclusion, sashite.KindChallengePolicy,
		}},
		{Name: "Puzzles", Why: "Compositions with their proofs, and the verdicts of the validators who check them.", kinds: []int{
			sashite.KindComposition, sashite.KindValidation,
		}},
		{Name: "Profiles and table talk", Why: "Names, follows, comments and reactions, so that players are more than keys.", kinds: []int{
			kindProfile, 3, 7, 1111,
		}},
	} {
		admitted := 0
		for _, kind := range f.kinds {
			if s.Kinds.Contains(kind) {
				admitted++
			}
		}
		if f.Partly = admitted < len(f.kinds); admitted > 0 {
			accepted = append(accepted, f)
		}
	}
	return accepted
}

// KindList is Kinds with room to break lines.
func (s Site) KindList() string { return strings.ReplaceAll(s.Kinds.String(), ",", ", ") }
