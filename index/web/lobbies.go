package web

import (
	"cmp"
	"errors"
	"slices"
	"time"

	"gamerelay/index/games"
	"gamerelay/protocol/nipgm"
	"gamerelay/relay/wire"
)

const (
	// maxSeats bounds the seats, taken or free, that a lobby's card shows.
	maxSeats = 8
	// recently is how lately a GM must have acted to be marked as present.
	recently = 10 * time.Minute
)

type lobbies struct {
	frame
	Filter   moduleFilter
	Lobbies  []lobbyCard
	Pager    pager
	GMs      []gmRow
	GMsPager pager
}

func lobbiesPage(v *visit) (page, error) {
	module := v.query.Get("game")
	listed, lobbiesErr := games.Lobbies(v.view, v.now, games.LobbyFilter{Game: module}, v.pageOf(18, listCursor))
	hosts, gmsErr := games.GMs(v.view, games.GMFilter{Game: module}, v.pageOf(12, gmCursor))
	if err := errors.Join(lobbiesErr, gmsErr); err != nil {
		return nil, err
	}
	p := &lobbies{
		Title: "Lobbies", Section: "/lobbies", Refresh: listRefresh,
		Lobbies: each(listed.Items, v.lobbyCard), Pager: v.pager(listCursor, listed.Next),
		GMs: each(hosts.Items, v.gmRow), GMsPager: v.pager(gmCursor, hosts.Next),
	}
	slices.SortStableFunc(p.Lobbies, func(a, b lobbyCard) int { return cmp.Compare(min(b.Free, 1), min(a.Free, 1)) }) // free seats first
	p.Filter = v.moduleFilter(slices.Concat(
		each(listed.Items, func(l games.Lobby) string { return l.Game }),
		each(hosts.Items, func(gm games.GM) string { return gm.Game })))
	return p, nil
}

type lobbyCard struct {
	games.Lobby
	Host      person
	Taken     []lobbySeat
	MoreTaken int
	Free      int // how many empty seats to draw
	Share     share
}

type lobbySeat struct {
	Person person
	Ready  bool
}

func (v *visit) lobbyCard(lobby games.Lobby) lobbyCard {
	shown := lobby.Seats[:min(len(lobby.Seats), maxSeats)]
	card := lobbyCard{
		Lobby: lobby, Host: v.person(lobby.GM), MoreTaken: len(lobby.Seats) - len(shown),
		Taken: each(shown, func(seat games.Seat) lobbySeat { return lobbySeat{v.person(seat.Player), seat.Ready} }),
		Share: v.shareAddress(wire.Address{Kind: nipgm.KindLobby, Author: lobby.GM, D: lobby.ID}),
	}
	card.Name = cmp.Or(clip(lobby.Name, maxNameLength), "Unnamed lobby")
	if lobby.Joinable {
		card.Free = max(0, min(cmp.Or(lobby.MaxPlayers, len(shown)+1), maxSeats)-len(shown))
	}
	return card
}

type gmRow struct {
	games.GM
	Person    person
	Seen      moment
	IsPresent bool
	Share     share
}

func (v *visit) gmRow(gm games.GM) gmRow {
	return gmRow{
		GM: gm, Person: v.person(gm.GM), Seen: v.moment(gm.LastSeen), IsPresent: v.now.Sub(time.Unix(gm.LastSeen, 0)) < recently,
		Share: v.shareAddress(wire.Address{Kind: nipgm.KindAnnouncement, Author: gm.GM, D: gm.Game}),
	}
}

// moduleFilter offers the game modules that are in view, and a field for any other.
type moduleFilter struct {
	Path, Chosen string
	Choices      []choice
}

func (v *visit) moduleFilter(inView []string) moduleFilter {
	const most = 6
	f := moduleFilter{Path: v.request.URL.Path, Chosen: v.query.Get("game"), Choices: []choice{v.choice("All games", "game", "")}}
	modules := slices.DeleteFunc(append(inView, f.Chosen), func(module string) bool { return module == "" || len(module) > maxPhraseLength })
	slices.Sort(modules)
	modules = slices.Compact(modules)
	for _, module := range modules[:min(len(modules), most)] {
		f.Choices = append(f.Choices, v.choice(clip(module, maxNameLength), "game", module))
	}
	return f
}
