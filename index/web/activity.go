package web

import (
	"slices"

	"github.com/dustin/go-humanize"

	"gamerelay/index/games"
	"gamerelay/index/paging"
	"gamerelay/relay/wire"
)

const (
	// recentGames is how many games each of the front page's figures looks at.
	recentGames = 24
	// maxFigure keeps a GM's absurd seq from stretching the page.
	maxFigure = 9999
)

// The chart's measures, in the units of its viewBox.
const (
	chartHeight = 60
	barPitch    = 10
	idleHeight  = 2
)

// activity sums up the newest public games. The index's totals would give private ones away.
type activity struct {
	InPlay, Players, Rounds string
	// Games is how many of the bars stand for a game. They come last, the oldest first.
	Games int64
	Bars  []bar
	Since moment
}

type bar struct {
	Game         *games.Game // nil where there is none yet
	X, Y, Height int64
}

func (v *visit) activity(live paging.Page[games.Game], newest []games.Game) activity {
	a := activity{InPlay: figure(int64(len(live.Items))), Games: int64(len(newest))}
	if live.Next != "" && len(live.Items) > 0 {
		a.InPlay += "+"
	}
	length := func(game games.Game) int64 { return min(game.Seq, maxFigure+1) }
	players, rounds, longest := map[wire.Key]bool{}, int64(0), int64(1)
	for _, game := range newest {
		for _, player := range game.Players {
			players[player] = true
		}
		rounds, longest, a.Since = rounds+length(game), max(longest, length(game)), v.moment(game.StartedAt)
	}
	a.Players, a.Rounds = figure(int64(len(players))), figure(rounds)
	for age := range recentGames {
		b := bar{X: int64(recentGames-1-age) * barPitch, Height: idleHeight}
		if age < len(newest) {
			b.Game = &newest[age]
			b.Height += length(*b.Game) * (chartHeight - idleHeight) / longest
		}
		b.Y = chartHeight - b.Height
		a.Bars = append(a.Bars, b)
	}
	slices.Reverse(a.Bars)
	return a
}

func figure(n int64) string {
	if n > maxFigure {
		return humanize.Comma(maxFigure) + "+"
	}
	return humanize.Comma(n)
}
