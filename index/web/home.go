package web

import (
	"errors"

	"gamerelay/index/games"
	"gamerelay/index/puzzles"
)

type home struct {
	frame
	Activity activity
	Games    []gameRow
	Lobbies  []lobbyCard
	Puzzles  []puzzleCard
	Accepted []family
	// IsEmpty is true while the relay has nothing to show.
	IsEmpty bool
}

func homePage(v *visit) (page, error) {
	recent, recentErr := games.List(v.view, games.Filter{}, firstOf(recentGames))
	live, liveErr := games.List(v.view, games.Filter{Status: games.Active}, firstOf(recentGames))
	open, lobbiesErr := games.Lobbies(v.view, v.now, games.LobbyFilter{Joinable: new(true)}, firstOf(3))
	if err := errors.Join(recentErr, liveErr, lobbiesErr); err != nil {
		return nil, err
	}
	p := &home{
		Refresh: listRefresh, Activity: v.activity(live, recent.Items), Accepted: v.site.acceptedFamilies(),
		Games: each(live.Items[:min(len(live.Items), 5)], v.gameRow), Lobbies: each(open.Items, v.lobbyCard),
	}
	if len(v.site.Validators) > 0 {
		newest, err := puzzles.List(v.view, puzzles.Filter{Validators: v.site.Validators}, firstOf(4))
		if err != nil {
			return nil, err
		}
		p.Puzzles = each(newest.Items, func(puzzle puzzles.Puzzle) puzzleCard { return v.puzzleCard(puzzle, nil) })
	}
	p.IsEmpty = len(recent.Items)+len(p.Games)+len(p.Lobbies)+len(p.Puzzles) == 0
	return p, nil
}
