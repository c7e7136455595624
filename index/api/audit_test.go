package api_test

import (
	"bytes"
	"encoding/json"
	"net/http"
	"slices"
	"testing"
	"time"

	"github.com/nbd-wtf/go-nostr"

	"gamerelay/bench/traffic"
	"gamerelay/index/audit"
)

func TestGameLogAndAudit(t *testing.T) {
	s := newSite(t)
	game := s.Game(traffic.GameOptions{Revisions: 2})
	s.store.Add(game.Stored()...)
	s.clock.Advance(time.Minute)
	late := *game.Rounds[0].Moves[0]
	late.CreatedAt = s.Now() + 60
	uncited := game.Players[0].Sign(late)
	s.store.Add(s.Key().Sign(late), uncited)

	type line struct {
		Event      nostr.Event
		ReceivedAt int64 `json:"received_at"`
	}
	var lines []line
	for text := range bytes.Lines(s.do(http.MethodGet, "/games/"+game.ID+"/log?include=head").body) {
		var l line
		if err := json.Unmarshal(text, &l); err != nil {
			t.Fatal(err)
		}
		lines = append(lines, l)
	}
	want := slices.Concat([]*nostr.Event{game.Start}, game.Log(), []*nostr.Event{uncited, game.Head})
	if !slices.EqualFunc(lines, want, func(l line, e *nostr.Event) bool { return l.Event.GetID() == e.ID }) {
		t.Fatalf("got %d lines, want these %d in order: %v", len(lines), len(want), want)
	}
	if first, last := lines[0].ReceivedAt, lines[len(lines)-2].ReceivedAt; first != start.Unix() || last != first+60 {
		t.Errorf("received at %d and %d", first, last)
	}
	if plain := s.do(http.MethodGet, "/games/"+game.ID+"/log"); bytes.Count(plain.body, []byte("\n")) != len(want)-1 {
		t.Error("the head is sent unasked")
	}

	report := get[audit.Report](s, "/games/"+game.ID+"/audit")
	if report.Verdict != audit.Pass || len(report.Findings) != 1 || report.Findings[0].Received != audit.AfterClose {
		t.Errorf("%+v", report)
	}
	for _, route := range []string{"/log", "/audit"} {
		s.wantProblem("/games/"+game.End.ID+route, http.StatusNotFound, "no game")
		s.wantProblem("/games/xyz"+route, http.StatusBadRequest, `"id"`)
		s.wantProblem("/games/"+game.ID+route+"?limit=1", http.StatusBadRequest, `"limit"`)
	}
}
