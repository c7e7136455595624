package web

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	"gamerelay/index/audit"
	"gamerelay/index/gamelog"
	"gamerelay/index/games"
	"gamerelay/protocol/nipgm"
	"gamerelay/relay/store"
	"gamerelay/relay/wire"
)

const (
	// maxPlayers bounds the players that a game's page shows.
	maxPlayers = 64
	// maxFindings bounds the findings that it shows. The gravest come first.
	maxFindings = 12
	// A game within both of these is audited for every visit, and a larger one on request.
	smallGameEvents, smallGameBytes = 100, 128 << 10
	// auditPatience is how long a page waits for the turn of an audit that nobody asked for.
	auditPatience = 250 * time.Millisecond
	// gameRefresh only keeps the ages of rounds true: the socket announces new ones.
	gameRefresh = 30

	noSuchGame = "This relay holds no game with that id."
)

type game struct {
	frame
	gameRow
	LobbyName string
	IsCasual  bool
	Host      person
	Started   moment
	Table     table
	RawResult string // set if the table does not tell all of it
	Timeline  timeline
	Audit     auditPanel
	// Source is where the script renews the page from.
	Source string
}

type auditPanel struct {
	Report *audit.Report // nil unless it was run
	IsBusy bool
	Link   string
}

func gamePage(v *visit) (page, error) {
	var p *game
	wantsAudit := v.query.Has("audit")
	err := v.read(func() error {
		held, err := v.heldGame()
		if err != nil {
			return err
		}
		if p, err = v.describeGame(*held); err != nil || wantsAudit {
			return err
		}
		wantsAudit, err = v.isSmall(*held)
		return err
	})
	if err == nil && wantsAudit {
		err = v.runAudit(p.ID, &p.Audit)
	}
	return p, err
}

func (v *visit) heldGame() (*games.Game, error) {
	id, err := v.pathID(noSuchGame)
	if err != nil {
		return nil, err
	}
	held, err := games.Get(v.view, id)
	if err == nil && held == nil {
		err = notFound(noSuchGame)
	}
	return held, err
}

func (v *visit) describeGame(held games.Game) (p *game, err error) {
	p = &game{
		Section: "/games", Unlisted: !held.Listed,
		gameRow: v.gameRow(held), Host: v.person(held.GM), Started: v.moment(held.StartedAt), Table: v.table(held),
		Audit: auditPanel{Link: v.link("audit", "1")}, Source: v.link("audit", ""),
	}
	if held.Status == games.Active {
		p.Refresh = gameRefresh
	}
	if !readResult(held).isPlain {
		p.RawResult = v.phrase(held.Result, held.Players, maxBlockLength)
	}
	if err := v.readLobby(p); err != nil {
		return nil, err
	}
	p.Title = cmp.Or(p.LobbyName, clip(held.Game, maxNameLength))
	p.Timeline, err = v.timeline(held)
	return p, err
}

// readLobby tells nothing of a private lobby, not even to those who know its game.
func (v *visit) readLobby(p *game) error {
	address, ok := wire.ParseAddress(p.Lobby)
	if !ok || !p.Listed {
		return nil
	}
	record, found, err := v.view.Current(address)
	if !found {
		return err
	}
	lobby := decode[struct {
		Name string `json:"name"`
		Mode string `json:"mode"`
	}](record.Unpack().Content)
	p.LobbyName, p.IsCasual = clip(lobby.Name, maxNameLength), lobby.Mode == "casual"
	return nil
}

// table is who sits at a game, and how each stands.
type table struct {
	Seats  []seat
	More   int
	ToAct  group
	AllAct bool
}

type seat struct {
	Person      person
	Score       string
	IsNext, Won bool
}

func (v *visit) table(held games.Game) table {
	seated, result := v.group(held.Players, maxPlayers), readResult(held)
	return table{More: seated.More, ToAct: v.group(held.Awaiting, 3), AllAct: allAct(held), Seats: each(seated.People, func(p person) seat {
		return seat{p, v.phrase(result.scores[p.Key], nil, maxNameLength), slices.Contains(held.Awaiting, p.Key), slices.Contains(result.winners, p.Key)}
	})}
}

// eventsOf selects the game's stored events of some kinds, newest first.
func eventsOf(held games.Game, limit int, kinds ...int) wire.Filter {
	filter := wire.Everything()
	filter.Kinds, filter.Limit = kinds, limit
	filter.Tags = []wire.TagFilter{{Name: "e", Values: []string{held.ID.String()}}}
	return filter
}

func (v *visit) isSmall(held games.Game) (bool, error) {
	if held.Seq > smallGameEvents {
		return false, nil
	}
	events, size := 0, 0
	fits := func() bool { return events <= smallGameEvents && size <= smallGameBytes }
	err := v.view.Each(eventsOf(held, smallGameEvents+1, nipgm.KindMessage, nipgm.KindState), func(record store.Record) bool {
		events, size = events+1, size+len(record.Packed)
		return fits()
	})
	return fits(), err
}

// runAudit takes a view of its own, so that none is held while it waits its turn.
func (v *visit) runAudit(id wire.ID, panel *auditPanel) error {
	waiting := v.request.Context()
	if !v.query.Has("audit") {
		var cancel context.CancelFunc
		waiting, cancel = context.WithTimeout(waiting, auditPatience)
		defer cancel()
	}
	err := v.audits.DoGame(waiting, id, func() error {
		var log *gamelog.Log
		err := v.read(func() (err error) {
			log, err = gamelog.Read(v.view, id)
			return err
		})
		if err != nil {
			return err
		}
		report := audit.Run(log)
		shown := min(len(report.Findings), maxFindings)
		report.MoreFindings += len(report.Findings) - shown
		report.Findings, panel.Report = report.Findings[:shown], &report
		return nil
	})
	switch {
	case errors.Is(err, gamelog.ErrBusy):
		panel.IsBusy = true
		return nil
	case errors.Is(err, gamelog.ErrNoGame):
		return notFound(noSuchGame)
	}
	return err
}
