package policies_test

import (
	"strings"
	"testing"

	"gamerelay/policies"
	s "gamerelay/protocol/sample"
)

func TestGameRecordsNeitherExpireNorAreDeleted(t *testing.T) {
	deletion := s.New(5).Event()
	for kind := range 33000 {
		permanent := kind == 2600 || kind == 2601 || 3410 <= kind && kind <= 3425
		if policies.IsPermanent(kind) != permanent || policies.IsGameLog(kind) != (permanent || kind == 21600 || kind == 21601) {
			t.Errorf("kind %d: permanent %v, game log %v", kind, policies.IsPermanent(kind), policies.IsGameLog(kind))
		}
		prefix := ""
		if permanent {
			prefix = "blocked: "
			wantAnswer(t, policies.NoExpiringRecords, s.New(kind, "expiration_x|1"), "")
		}
		wantAnswer(t, policies.NoExpiringRecords, s.New(kind, "expiration|1900000000"), prefix)
		deleted, msg := policies.KeepGameRecords(t.Context(), s.New(kind).Event(), deletion)
		if deleted == permanent || strings.Contains(msg, ":") {
			t.Errorf("kind %d: deleted %v, %q", kind, deleted, msg)
		}
	}
}

func TestKeepGameRecordsChecksTheAuthor(t *testing.T) {
	if deleted, _ := policies.KeepGameRecords(t.Context(), s.Lobby.Event(), s.New(5).By(s.Bob).Event()); deleted {
		t.Error("a stranger deleted a lobby")
	}
}

func TestGameOf(t *testing.T) {
	for _, draft := range []s.Draft{s.Start, s.Move, s.Response, s.Delta, s.End, s.New(3422).WithID(s.GameID), s.Ply, s.Ply.As(3425)} {
		if id, ok := policies.GameOf(draft.Event()); !ok || id != s.GameID {
			t.Errorf("kind %d %v: got %q, %v", draft.Kind, draft.Tags, id, ok)
		}
	}
	for _, draft := range []s.Draft{
		s.Join, s.Status, s.Head, s.Lobby.Add(s.Root), s.New(1111, s.Root), s.Challenge, s.Ply.As(3440),
		s.Ply.Set("e|x||game_session"), s.Ply.Add("e|" + s.OtherID + "||game_session"),
	} {
		if id, ok := policies.GameOf(draft.Event()); ok || id != "" {
			t.Errorf("kind %d %v: got %q, %v", draft.Kind, draft.Tags, id, ok)
		}
	}
}
