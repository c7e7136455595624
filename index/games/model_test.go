package games_test

import (
	"cmp"
	"encoding/json"
	"slices"
	"strconv"

	"gamerelay/index/games"
	"gamerelay/relay/wire"
	"gamerelay/relay/wire/tag"
)

// model is the held events. It answers each question the slow and obvious way.
type model []*wire.Event

func (m model) where(keep func(*wire.Event) bool) model {
	return slices.DeleteFunc(slices.Clone(m), func(e *wire.Event) bool { return !keep(e) })
}

func (m model) at(kind int, author, d string) *wire.Event {
	for _, e := range m {
		if e.Kind == kind && e.PubKey == author && e.Tags.GetD() == d {
			return e
		}
	}
	return nil
}

func (m model) states(start *wire.Event, phases ...string) model {
	return m.where(func(e *wire.Event) bool {
		return e.PubKey == start.PubKey && value(e, "e") == start.ID && slices.Contains(phases, value(e, "state"))
	})
}

func value(e *wire.Event, name string) string { return tag.First(e.Tags, name) }

func withNew(keys []wire.Key, texts []string) []wire.Key {
	for _, text := range texts {
		if !slices.Contains(keys, keyOf(text)) {
			keys = append(keys, keyOf(text))
		}
	}
	return keys
}

type content struct {
	Seq    int64
	Result json.RawMessage
}

func contentOf(e *wire.Event) (c content) {
	if err := json.Unmarshal([]byte(e.Content), &c); err != nil {
		panic(err)
	}
	return c
}

// games returns every game, newest first.
func (m model) games() (all []games.Game) {
	for _, start := range m.where(func(e *wire.Event) bool { return value(e, "state") == "start" }) {
		all = append(all, m.game(start))
	}
	slices.SortFunc(all, func(a, b games.Game) int {
		return cmp.Or(cmp.Compare(b.StartedAt, a.StartedAt), cmp.Compare(a.ID.String(), b.ID.String()))
	})
	return all
}

func (m model) game(start *wire.Event) games.Game {
	address, _ := tag.ParseAddress(value(start, "a"))
	lobby := m.at(32601, start.PubKey, address.D)
	g := games.Game{
		ID: idOf(&start.Event), GM: keyOf(start.PubKey), Game: value(start, "game"), Version: value(start, "version"),
		Lobby: value(start, "a"), Listed: lobby != nil && value(lobby, "visibility") != "private", Status: games.Active,
		Start: start.Packed, StartedAt: int64(start.CreatedAt), UpdatedAt: int64(start.CreatedAt),
	}
	touch := func(e *wire.Event) { g.UpdatedAt = max(g.UpdatedAt, int64(e.CreatedAt)) }
	deltas := m.states(start, "delta")
	var tagged []string
	for _, delta := range deltas {
		tagged = append(tagged, tag.Values(delta.Tags, "p")...)
	}
	slices.Sort(tagged)
	g.Players = withNew(withNew(nil, tag.Values(start.Tags, "p")), tagged)
	if head := m.at(32602, start.PubKey, start.ID); head != nil {
		g.Head, g.Seq = head.Packed, contentOf(head).Seq
		touch(head)
	}
	if len(deltas) > 0 {
		top := slices.MinFunc(deltas, func(a, b *wire.Event) int {
			return cmp.Or(cmp.Compare(contentOf(b).Seq, contentOf(a).Seq), cmp.Compare(a.ID, b.ID))
		})
		g.Seq, g.DeltaID, g.Awaiting = contentOf(top).Seq, new(idOf(&top.Event)), withNew(nil, tag.Values(top.Tags, "p"))
		if touch(top); value(top, "p-all") == "true" {
			g.Awaiting = g.Players
		}
	}
	if ends := m.states(start, "end", "abort"); len(ends) > 0 {
		end := slices.MinFunc(ends, func(a, b *wire.Event) int {
			return cmp.Or(cmp.Compare(a.CreatedAt, b.CreatedAt), cmp.Compare(a.ID, b.ID))
		})
		g.End, g.Status, g.Awaiting = end.Packed, games.Aborted, nil
		if touch(end); value(end, "state") == "end" {
			g.Status, g.Result = games.Ended, []byte(contentOf(end).Result)
		}
	}
	return g
}

// lobbies returns the id of each lobby that the filter selects, and whether it is joinable.
func (m model) lobbies(all []games.Game, now int64, f games.LobbyFilter) (lines []string) {
	for _, e := range m.where(func(e *wire.Event) bool { return e.Kind == 32601 }) {
		status, alive := value(e, "status"), now-int64(e.CreatedAt) < day
		for _, g := range all {
			if g.ID.String() == value(e, "e") && g.Lobby == "32601:"+e.PubKey+":"+e.Tags.GetD() {
				alive = g.Status == games.Active && now-m.lastSign(e, g) < 7*day
			}
		}
		joinable := (status == "open" || value(e, "join") == "anytime") && len(tag.Values(e.Tags, "p")) < 2
		if alive && status != "closed" && value(e, "visibility") != "private" && allows(f.Joinable, joinable) &&
			allows(f.GM, keyOf(e.PubKey)) && allowsText(f.Game, value(e, "game")) &&
			allowsText(f.Version, value(e, "version")) && allowsText(string(f.Status), status) {
			lines = append(lines, e.ID+strconv.FormatBool(joinable))
		}
	}
	return lines
}

func (m model) lastSign(lobby *wire.Event, g games.Game) (last int64) {
	for _, e := range m {
		if e == lobby || slices.Equal(e.Packed, g.Head) || g.DeltaID != nil && *g.DeltaID == idOf(&e.Event) {
			last = max(last, int64(e.CreatedAt))
		}
	}
	return last
}

func allows[T comparable](wanted *T, got T) bool { return wanted == nil || *wanted == got }

func allowsText[T ~string](wanted, got T) bool { return wanted == "" || wanted == got }
