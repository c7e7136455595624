package scenario

import (
	"bytes"
	"encoding/json"
	"fmt"
	"maps"
	"slices"

	"gamerelay/bench/traffic"
)

const apiRoot = "/api/v1"

func apiRoutes(t *trial) error {
	lib, err := t.loadLibrary()
	if err != nil {
		return err
	}
	return t.measureRoutes("application/json", slices.Concat(lib.puzzleRoutes(), lib.suiteRoutes(), lib.gameRoutes()))
}

func (s *puzzleStock) puzzleRoutes() []route {
	trusting := "?validator=" + s.validator.Public
	list := func(name, filter string, keep func(stockedPuzzle) bool) route {
		return single(name, apiRoot+"/puzzles"+trusting+filter, listing{member: "id", want: s.puzzleIDs(keep), ordered: true}.check)
	}
	all := s.puzzleIDs(anyPuzzle)
	return []route{
		list("puzzles", "", anyPuzzle),
		list("puzzles by label", "&label="+commonLabel, hasCommonLabel),
		list("puzzles by moves", "&game=sanki&moves_min=2&moves_max=3", func(p stockedPuzzle) bool { return p.moves >= 2 }),
		list("puzzles by theme", "&theme="+commonTheme, func(p stockedPuzzle) bool { return p.theme == commonTheme }),
		list("puzzles by rare theme", "&theme="+rareTheme, func(p stockedPuzzle) bool { return p.theme == rareTheme }),
		single("puzzle changes", apiRoot+"/puzzles/changes"+trusting, listing{member: "id", want: all}.check),
		single("facets", apiRoot+"/puzzles/facets"+trusting, s.checkFacets),
		spread("one puzzle", all, func(id string) request {
			return request{apiRoot + "/puzzles/" + id + trusting, mentions(`"id":"`+id, `"validated":true`, `"line":[[`)}
		}),
		single("validators", apiRoot+"/validators",
			listing{member: "validator", want: append([]string{s.validator.Public}, s.otherValidators...), shared: true}.check),
	}
}

func (s *puzzleStock) checkFacets(body []byte) error {
	var page struct {
		Items []struct {
			Label string
			Count int
		}
	}
	if err := json.Unmarshal(body, &page); err != nil {
		return fmt.Errorf("%w: %w", ErrUnexpected, err)
	}
	got, want := map[string]int{}, map[string]int{}
	for _, facet := range page.Items {
		got[facet.Label] += facet.Count
	}
	for _, p := range s.validated {
		want["sanki"]++
		want["sanki:"+p.objective]++
		want[p.label()]++
	}
	if !maps.Equal(got, want) {
		return fmt.Errorf("%w: counts %v, not %v", ErrUnexpected, got, want)
	}
	return nil
}

func (s *puzzleStock) suiteRoutes() []route {
	return []route{
		single("rule systems", apiRoot+"/rule-systems", listing{member: "rule_system", want: s.ruleSystems, ordered: true, shared: true}.check),
		spread("one rule system", s.ruleSystems, func(id string) request {
			uses := min(puzzlesAPart, s.compositions-puzzlesAPart*slices.Index(s.ruleSystems, id))
			return request{apiRoot + "/rule-systems/" + id, mentions(id, fmt.Sprintf(`"compositions":%d}`, uses))}
		}),
		single("challenge policy", apiRoot+"/challenge-policies/"+s.policy.PubKey+"?game=sanki&from="+s.validator.Public,
			mentions(s.policy.ID, `"outcome":"filtered"`)),
		single("OpenAPI", apiRoot+"/openapi.json", mentions(`"openapi"`, "/puzzles/facets")),
	}
}

func (s *gameStock) gameRoutes() []route {
	all, active, ofModule := s.gameIDs(false), s.gameIDs(true), "?game="+s.module
	games := func(name, path string, want []string, shared bool) route {
		return single(name, apiRoot+path, listing{member: "id", want: want, ordered: true, shared: shared}.check)
	}
	return []route{
		single("GMs", apiRoot+"/gms"+ofModule, listing{member: "announcement", want: s.announcements}.check),
		single("lobbies", apiRoot+"/lobbies"+ofModule, listing{member: "lobby", want: slices.Concat(s.openLobbies, s.activeLobbies)}.check),
		single("joinable lobbies", apiRoot+"/lobbies"+ofModule+"&joinable=true", listing{member: "lobby", want: s.openLobbies}.check),
		games("games", "/games", all, true),
		games("games of a module", "/games"+ofModule, all, false),
		games("active games", "/games"+ofModule+"&status=active", active, false),
		games("games of a player", "/games?player="+s.regular.Public, active, false),
		games("turns", "/players/"+s.regular.Public+"/turns", active, false),
		spread("one game", all, func(id string) request {
			status := "ended"
			if slices.Contains(active, id) {
				status = "active"
			}
			return request{apiRoot + "/games/" + id, mentions(`"id":"`+id, `"status":"`+status)}
		}),
		single("log of 1,000 events", apiRoot+"/games/"+s.long.ID+"/log", func(body []byte) error { return checkLogLines(s.long, body) }),
		single("audit of 1,000 events", apiRoot+"/games/"+s.long.ID+"/audit",
			mentions(`"verdict":"pass"`, `"findings":[]`, fmt.Sprintf(`"moves_checked":%d`, len(moves(s.long))))),
	}
}

func checkLogLines(game traffic.Game, body []byte) error {
	ids := append([]string{game.ID}, eventIDs(game.Log())...)
	list := newChecklist(ids)
	for line := range bytes.Lines(body) {
		if err := list.tick(line); err != nil {
			return err
		}
	}
	if err := list.checkCount(len(ids)); err != nil || !list.shuffled {
		return err
	}
	return fmt.Errorf("%w: the log is not in play order", ErrReordered)
}
