package api_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"math"
	"net/http"
	"net/http/httptest"
	"slices"
	"testing"

	"github.com/nbd-wtf/go-nostr"

	"gamerelay/bench/traffic"
	"gamerelay/index"
	"gamerelay/index/api"
	"gamerelay/index/keyspace"
	"gamerelay/index/paging"
	"gamerelay/internal/clock"
	"gamerelay/relay/store"
	"gamerelay/relay/store/storetest"
	"gamerelay/relay/wire"
)

// pagedList is a path that takes a cursor, and what a forger can work out about it.
type pagedList struct {
	path   string // ends where a parameter can follow
	scope  paging.Scope
	hidden []string // what no answer may hold
}

// pagedLists serves a store in which each of the lists has several pages.
func pagedLists(f *testing.F) (http.Handler, []pagedList) {
	g, now := traffic.New(1, start), clock.NewManual(start).Now
	s := storetest.Open(f, f.TempDir(), store.Options{Projections: index.Projections(), Now: now})
	players, judges := g.Keys(2), g.Keys(4)
	var puzzle *nostr.Event
	for i := range 4 {
		puzzle = g.Composition(traffic.CompositionOptions{Moves: 1 + i, Work: traffic.NoWork})
		s.Add(puzzle, g.RuleSystem(traffic.RuleSystemOptions{Work: traffic.NoWork}))
		for age, judge := range append(judges, judges[0]) { // the last verdict displaces the first
			s.Add(g.Verdict(puzzle, traffic.VerdictOptions{Validator: judge, CreatedAt: g.Now() - nostr.Timestamp(age)}))
		}
		s.Add(g.Game(traffic.GameOptions{Players: players, Rounds: 1, Unfinished: i > 0}).Stored()...)
	}
	private := g.Game(traffic.GameOptions{Players: players, Rounds: 1, Unfinished: true, Private: true})
	s.Add(private.Stored()...)

	key := func(hex string) []byte {
		parsed, _ := wire.ParseKey(hex)
		return parsed[:]
	}
	trusted := []wire.Key{wire.Key(key(judges[0].Public)), wire.Key(key(judges[1].Public))}
	slices.SortFunc(trusted, func(a, b wire.Key) int { return bytes.Compare(a[:], b[:]) })
	ofPuzzles := func(list string) paging.Scope {
		return paging.Scope(fmt.Sprintf("%s %s [] 1 %d", list, trusted, int64(math.MaxInt64)))
	}
	judgements := keyspace.Puzzles.Key('j', key(puzzle.ID), key(puzzle.PubKey))
	player, unlisted := keyspace.TermOf('p', key(players[0].Public)), []string{private.Lobby.ID, private.LobbyID, private.ID}
	return api.New(api.Options{Store: s.Store, Now: now, Validators: func() []wire.Key { return trusted }}), []pagedList{
		{"/puzzles?", ofPuzzles("puzzles"), unlisted},
		{"/puzzles/changes?", ofPuzzles("changes"), unlisted},
		{"/puzzles/facets?", ofPuzzles("facets"), unlisted},
		{"/puzzles/" + puzzle.ID + "?", ofPuzzles(fmt.Sprintf("validators %x", judgements)), unlisted},
		{"/validators?", paging.Scope(fmt.Sprintf("validators %x %s [] 0 0", keyspace.Puzzles.Key('T'), trusted)), unlisted},
		{"/games?", "games", unlisted},
		{"/games?player=" + players[0].Public + "&", paging.Scope("games" + string(player[:])), unlisted},
		{"/lobbies?", "lobbies", unlisted},
		{"/gms?", paging.Scope("gms" + string(make([]byte, keyspace.TermSize))), unlisted},
		// A player's turns name their private games, as their turn notices do.
		{"/players/" + players[0].Public + "/turns?", paging.Scope("turnsactive" + string(player[:])), []string{private.Lobby.ID}},
		{"/rule-systems?", paging.Scope(fmt.Sprintf("rule systems [%x]", keyspace.TermOf('*', ""))), unlisted},
	}
}

// pageOrProblem is what the fuzzer reads of any answer.
type pageOrProblem struct {
	status          int
	Items, Verdicts []json.RawMessage
	Next            paging.Cursor `json:"next_cursor"`
	Errors          []struct{ Location, Message string }
}

func (p pageOrProblem) items() (items []string) {
	for _, item := range slices.Concat(p.Items, p.Verdicts) {
		items = append(items, string(item))
	}
	return items
}

func (l pagedList) ask(t testing.TB, handler http.Handler, limit int, cursor paging.Cursor) pageOrProblem {
	target, answer := fmt.Sprintf("/api/v1%slimit=%d", l.path, limit), httptest.NewRecorder()
	if cursor != "" {
		target += "&cursor=" + string(cursor)
	}
	handler.ServeHTTP(answer, httptest.NewRequest(http.MethodGet, target, nil))
	page := pageOrProblem{status: answer.Code}
	if err := json.Unmarshal(answer.Body.Bytes(), &page); err != nil {
		t.Fatalf("%s: %v in %s", target, err, answer.Body)
	}
	for _, secret := range l.hidden {
		if bytes.Contains(answer.Body.Bytes(), []byte(secret)) {
			t.Fatalf("%s shows %s of a private lobby", target, secret)
		}
	}
	return page
}

// FuzzCursors gives each list any place under a valid checksum, which anyone can compute.
func FuzzCursors(f *testing.F) {
	handler, lists := pagedLists(f)
	whole := make([][]string, len(lists))
	for i, l := range lists {
		whole[i] = l.ask(f, handler, paging.MaxLimit, "").items()
		place, err := l.scope.Open(l.ask(f, handler, 1, "").Next)
		if place == nil {
			f.Fatalf("%s has no second page, or another scope: %v", l.path, err)
		}
		early := slices.Clone(place) // for a walk of puzzles, one that began before most changes
		early[min(15, len(early)-1)] /= 2
		for _, seed := range [][]byte{place, early, place[1:], slices.Concat(place, []byte{0}), make([]byte, len(place)), bytes.Repeat([]byte{0xff}, len(place))} {
			f.Add(uint8(i), uint8(1), seed)
		}
	}
	refusals := map[int]error{
		http.StatusBadRequest: paging.ErrBadCursor, http.StatusGone: paging.ErrVoided, http.StatusServiceUnavailable: paging.ErrAhead,
	}
	f.Fuzz(func(t *testing.T, which, size uint8, place []byte) {
		i, limit := int(which)%len(lists), 1+int(size)
		l, cursor := lists[i], lists[i].scope.Seal(place)
		page := l.ask(t, handler, limit, cursor)
		if page.status != http.StatusOK {
			why := refusals[page.status]
			if why == nil || len(page.Errors) != 1 || page.Errors[0].Location != "query.cursor" || page.Errors[0].Message != why.Error() {
				t.Fatalf("%s: got %d with %v", l.path, page.status, page.Errors)
			}
			return
		}
		items := page.items()
		if len(items) > limit || len(items) > 0 && page.Next == cursor {
			t.Fatalf("%s: %d items for a limit of %d, and cursor %s after %s", l.path, len(items), limit, page.Next, cursor)
		}
		for n, item := range items {
			if !slices.Contains(whole[i], item) || slices.Contains(items[:n], item) {
				t.Fatalf("%s repeats, or does not otherwise list, %s", l.path, item)
			}
		}
	})
}
