package web

import (
	"encoding/json/jsontext"
	"maps"
	"slices"

	"gamerelay/index/games"
	"gamerelay/relay/wire"
)

type gameList struct {
	frame
	Filter   moduleFilter
	Statuses []choice
	// Player and GM are nil unless the list is narrowed to their games. Everyone undoes that.
	Player, GM *person
	Everyone   string
	IsFiltered bool
	Games      []gameRow
	Pager      pager
}

func gamesPage(v *visit) (page, error) {
	filter, err := v.gameFilter()
	if err != nil {
		return nil, err
	}
	listed, err := games.List(v.view, filter, v.pageOf(20, listCursor))
	if err != nil {
		return nil, err
	}
	p := &gameList{
		Title: "Games", Section: "/games", Refresh: listRefresh,
		Filter: v.moduleFilter(each(listed.Items, func(g games.Game) string { return g.Game })),
		Statuses: []choice{
			v.choice("All", "status", ""), v.choice("In play", "status", string(games.Active)),
			v.choice("Ended", "status", string(games.Ended)), v.choice("Aborted", "status", string(games.Aborted)),
		},
		Everyone: v.link("player", "", "gm", ""), IsFiltered: filter != games.Filter{},
		Games: each(listed.Items, v.gameRow), Pager: v.pager(listCursor, listed.Next),
	}
	if filter.Player != nil {
		p.Player = new(v.person(*filter.Player))
	}
	if filter.GM != nil {
		p.GM = new(v.person(*filter.GM))
	}
	return p, nil
}

func (v *visit) gameFilter() (filter games.Filter, err error) {
	filter.Game, filter.Status = v.query.Get("game"), games.Status(v.query.Get("status"))
	if filter.Status != "" && !slices.Contains(games.Statuses(), filter.Status) {
		return filter, badParameter("status", "must be active, ended or aborted")
	}
	if filter.Player, err = v.keyParameter("player"); err != nil {
		return filter, err
	}
	filter.GM, err = v.keyParameter("gm")
	return filter, err
}

// gameRow is a game at a glance.
type gameRow struct {
	games.Game
	Seated, ToAct, Winners group
	AllAct                 bool
	Updated                moment
	Share                  share
}

func (v *visit) gameRow(game games.Game) gameRow {
	return gameRow{
		Game: game, Seated: v.group(game.Players, 4), ToAct: v.group(game.Awaiting, 2), Winners: v.group(readResult(game).winners, 3),
		AllAct: allAct(game), Updated: v.moment(game.UpdatedAt), Share: v.shareEvent(game.ID, game.GM),
	}
}

func allAct(game games.Game) bool {
	return len(game.Awaiting) > 1 && len(game.Awaiting) == len(game.Players)
}

// result is what NIP-GM suggests that an end's result holds. A module may write anything else.
type result struct {
	winners []wire.Key
	scores  map[wire.Key]jsontext.Value
	// isPlain is true if the winners and scores are all that it says.
	isPlain bool
}

func readResult(game games.Game) result {
	members := decode[map[string]jsontext.Value](string(game.Result))
	winners := decode[[]string](string(members["winners"]))
	scores := decode[map[string]jsontext.Value](string(members["scores"]))
	r := result{scores: map[wire.Key]jsontext.Value{}}
	for _, player := range game.Players[:min(len(game.Players), maxPlayers)] {
		key := player.String()
		if slices.Contains(winners, key) {
			r.winners = append(r.winners, player)
		}
		if score, ok := scores[key]; ok {
			r.scores[player] = score
		}
	}
	maps.DeleteFunc(members, func(name string, _ jsontext.Value) bool { return name == "winners" || name == "scores" })
	r.isPlain = len(members) == 0 && len(r.winners) > 0 && len(r.winners) == len(winners) && len(r.scores) == len(scores)
	return r
}
