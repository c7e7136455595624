package scenario

import (
	"cmp"
	"slices"
	"time"

	"github.com/nbd-wtf/go-nostr"

	"gamerelay/bench/traffic"
)

const (
	libraryGames = 10_000
	// A GM's games. At a tenth of the size there are still over 100 GMs, and a page of every list is full.
	endedAGM, activeAGM = 6, 2
	libraryHours        = 12  // over which the games are spread; an open lobby is listed for 24
	auditedRounds       = 200 // sealed, for a log of 1,001 events
)

// gameStock is the library's NIP-GM half: many games of one round, and a long one.
type gameStock struct {
	module                     string
	regular                    traffic.Key   // a player whom every active game awaits
	games                      []stockedGame // newest first, then by id
	announcements, openLobbies []string      // event ids, like all below
	activeLobbies              []string
	long                       traffic.Game
}

type stockedGame struct {
	id      string
	started nostr.Timestamp
	active  bool
}

// gamePart is one GM's share of the stock.
type gamePart struct {
	games                   []stockedGame
	announcement, openLobby string
	activeLobbies           []string
}

func (s *gameStock) load(t *trial) error {
	s.module, s.regular = "net.example.m"+t.traffic.ID()[:8], t.traffic.Key()
	parts := make([]gamePart, t.size(libraryGames/(endedAGM+activeAGM)))
	err := t.publishParts("games", len(parts), func(part int, seed uint64) []*nostr.Event {
		age := libraryHours * time.Hour / time.Duration(len(parts)) * time.Duration(part)
		return s.sign(t.ago(seed, age), &parts[part])
	})
	if err != nil {
		return err
	}
	for _, part := range parts {
		s.games, s.activeLobbies = append(s.games, part.games...), append(s.activeLobbies, part.activeLobbies...)
		s.announcements, s.openLobbies = append(s.announcements, part.announcement), append(s.openLobbies, part.openLobby)
	}
	return t.publishParts("long game", 1, func(_ int, seed uint64) []*nostr.Event {
		s.long = t.ago(seed, 0).Game(traffic.GameOptions{Module: s.module, Rounds: auditedRounds, NoStatus: true})
		s.games = append(s.games, stockedGame{s.long.ID, s.long.Start.CreatedAt, false})
		slices.SortFunc(s.games, func(a, b stockedGame) int { return cmp.Or(cmp.Compare(b.started, a.started), cmp.Compare(a.id, b.id)) })
		s.announcements = append(s.announcements, s.long.Events[0].ID)
		return s.long.Kept()
	})
}

// sign makes one GM's announcement, games and open lobby.
func (s *gameStock) sign(g *traffic.Generator, part *gamePart) []*nostr.Event {
	options := traffic.GameOptions{
		GM: g.Key(), Players: g.Keys(2), Module: s.module, Rounds: 1, Plaintext: true, NoStatus: true, NoLobbying: true,
	}
	games := g.Games(endedAGM, options)
	options.Players, options.Unfinished = []traffic.Key{g.Key(), s.regular}, true
	games = append(games, g.Games(activeAGM, options)...)

	lobby := options.GM.Sign(nostr.Event{
		Kind: traffic.KindLobby, CreatedAt: g.Now(), Content: games[0].Lobby.Content,
		Tags: nostr.Tags{
			{"d", "open"}, {"game", s.module}, {"version", traffic.ModuleVersion}, {"visibility", "public"},
			{"join", "before"}, {"start", "ready"}, {"status", "open"}, {"p", games[0].Players[0].Public, "", "joined"},
		},
	})
	events := []*nostr.Event{games[0].Events[0], lobby}
	part.announcement, part.openLobby = events[0].ID, lobby.ID
	for _, game := range games {
		events = append(events, game.Kept()[1:]...)
		part.games = append(part.games, stockedGame{game.ID, game.Start.CreatedAt, game.End == nil})
		if game.End == nil {
			part.activeLobbies = append(part.activeLobbies, game.Lobby.ID)
		}
	}
	return events
}

// gameIDs returns all games, or only the active ones, in the order of the API.
func (s *gameStock) gameIDs(activeOnly bool) []string {
	return selectIDs(s.games, func(g stockedGame) (string, bool) { return g.id, g.active || !activeOnly })
}
