package web

import (
	"errors"

	"gamerelay/index/games"
	"gamerelay/index/puzzles"
)

type home struct {
	frame
	Counts   games.Counts
	Activity chart
	Games    []gameRow
	Lobbies  []lobbyCard
	Puzzles  []puzzleCard
	Accepted []family
	// IsEmpty is true while the relay has nothing to show.
	IsEmpty bool
}

func homePage(v *visit) (page, error) {
	counts, countErr := games.Count(v.view)
	hours, activityErr := games.Activity(v.view, v.now, chartHours)
	live, gamesErr := games.List(v.view, games.Filter{Status: games.Active}, firstOf(5))
	open, lobbiesErr := games.Lobbies(v.view, v.now, games.LobbyFilter{Joinable: new(true)}, firstOf(3))
	if err := errors.Join(countErr, activityErr, gamesErr, lobbiesErr); err != nil {
		return nil, err
	}
	p := &home{
		frame: frame{Refresh: listRefresh}, Counts: counts, Activity: newChart(hours), Accepted: v.site.acceptedFamilies(),
		Games: each(live.Items, v.gameRow), Lobbies: each(open.Items, v.lobbyCard),
	}
	if len(v.site.Validators) > 0 {
		newest, err := puzzles.List(v.view, puzzles.Filter{Validators: v.site.Validators}, firstOf(4))
		if err != nil {
			return nil, err
		}
		p.Puzzles = each(newest.Items, func(puzzle puzzles.Puzzle) puzzleCard { return v.puzzleCard(puzzle, nil) })
	}
	p.IsEmpty = counts == games.Counts{} && len(p.Lobbies)+len(p.Puzzles) == 0
	return p, nil
}

// The chart's measures, in the units of its viewBox.
const (
	chartHours  = 24
	chartHeight = 60
	barPitch    = 10
	idleHeight  = 2
)

// chart is the rounds played in each of the last hours.
type chart struct {
	Bars            []bar
	Rounds, Started int64
}

type bar struct {
	games.Hour
	X, Y, Height int64
}

func newChart(hours []games.Hour) (c chart) {
	peak := int64(1)
	for _, hour := range hours {
		peak, c.Rounds, c.Started = max(peak, hour.Rounds), c.Rounds+hour.Rounds, c.Started+hour.Started
	}
	for i, hour := range hours {
		height := idleHeight + hour.Rounds*(chartHeight-idleHeight)/peak
		c.Bars = append(c.Bars, bar{hour, int64(i) * barPitch, chartHeight - height, height})
	}
	return c
}
