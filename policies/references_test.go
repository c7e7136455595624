package policies_test

import (
	"context"
	"errors"
	"slices"
	"strings"
	"testing"

	"github.com/nbd-wtf/go-nostr"

	"gamerelay/policies"
	s "gamerelay/protocol/sample"
)

func TestOnlyTheGMSpeaksForAHeldGame(t *testing.T) {
	known, unknown := policies.OnlyTheGM(holding(s.Start).find), policies.OnlyTheGM(holding().find)
	notAGame := policies.OnlyTheGM(holding(s.Delta.WithID(s.GameID)).find)
	for _, draft := range []s.Draft{
		s.Delta, s.Delta.As(21601), s.Status, s.End, s.End.Set("state|paused"),
		s.Response, s.Response.As(21600), s.Head, s.Head.Drop("e"),
	} {
		wantAnswer(t, known, draft, "")
		wantAnswer(t, known, draft.By(s.Alice), "restricted: ")
		wantAnswer(t, unknown, draft.By(s.Alice), "")
		wantAnswer(t, notAGame, draft.By(s.Alice), "")
	}
	for _, draft := range []s.Draft{s.Move, s.Move.As(21600), s.Move.Set("action|leave"), s.Lobby.Add(s.Root), s.New(1111, s.Root)} {
		wantAnswer(t, known, draft.By(s.OtherID), "")
	}
}

// removedByStart does what a store does with an event admitted before start arrived.
func removedByStart(t *testing.T, earlier, start s.Draft) bool {
	t.Helper()
	if msg := firstRefusal(earlier.Event(), ruleBook(t, sampleTime, holding())...); msg != "" {
		t.Fatalf("not admitted in the first place: %s", msg)
	}
	return nostr.Filters(policies.AwaitingStart(start.Event())).Match(earlier.Event()) &&
		strings.HasPrefix(firstRefusal(earlier.Event(), policies.OnlyTheGM(holding(start).find)), "restricted:")
}

func TestALateStartRemovesOnlyImpostors(t *testing.T) {
	for _, draft := range []s.Draft{s.Delta, s.End, s.Response, s.Head, s.Head.Drop("e")} {
		if removedByStart(t, draft, s.Start) || !removedByStart(t, draft.By(s.Bob), s.Start) {
			t.Errorf("kind %d %v: want the GM's kept and the stranger's removed", draft.Kind, draft.Tags)
		}
	}
	if removedByStart(t, s.Move.By(s.OtherID), s.Start) {
		t.Error("removed the move of an unseated key")
	}
	for _, draft := range s.All() {
		if awaited := policies.AwaitingStart(draft.Event()) != nil; awaited != (draft.ID == s.GameID) {
			t.Errorf("kind %d %v: has filters %v", draft.Kind, draft.Tags, awaited)
		}
	}
}

func TestAGMCannotEraseARecordWithASecondStart(t *testing.T) {
	decoy := s.Start.By(s.Bob).Set("a|32601:" + s.Bob + ":decoy").WithID(s.OtherID)
	for _, record := range []s.Draft{s.Delta, s.End, s.Response, s.Head} {
		for _, trap := range []string{"e|" + decoy.ID, "e|" + decoy.ID + "||root", "d|" + decoy.ID} {
			first := s.New(record.Kind, trap)
			first.Tags = append(first.Tags, record.Tags...)
			for _, trapped := range []s.Draft{record.Add(trap), first} {
				if firstRefusal(trapped.Event(), policies.Conforming) == "" && removedByStart(t, trapped, decoy) {
					t.Errorf("erased kind %d %v", trapped.Kind, trapped.Tags)
				}
			}
		}
	}
}

func TestRulesMatchGame(t *testing.T) {
	against := func(targets ...s.Draft) policies.RejectEvent {
		return policies.RulesMatchGame(holding(targets...).find)
	}
	for kind, prefix := range map[int]string{
		3418: "blocked: ", 3419: "blocked: ", 3420: "blocked: ", 3422: "blocked: ", 3440: "invalid: ", 3423: "",
	} {
		event := s.Challenge.As(kind)
		wantAnswer(t, against(s.RuleSystem), event, "")
		wantAnswer(t, against(), event.Set("game|go"), "")
		wantAnswer(t, against(s.RuleSystem), event.Set("game|go").Drop("e"), "")
		wantAnswer(t, against(s.RuleSystem), event.Set("game|go"), prefix)
		wantAnswer(t, against(s.RuleSystem), event.Add("game|go"), prefix)
		wantAnswer(t, against(s.RuleSystem), event.Drop("game"), prefix)
		wantAnswer(t, against(s.RuleSystem.As(1)), event, prefix)
		wantAnswer(t, against(s.RuleSystem.Drop("x")), event, prefix)
		wantAnswer(t, against(s.RuleSystem.Set("game|go")), event.Set("e|"+s.OtherID+"||rules", s.RulesTag), prefix)
	}
}

func TestOneEventCausesFewLookups(t *testing.T) {
	lookups := 0
	rule := policies.RulesMatchGame(func(context.Context, string) (*nostr.Event, error) {
		lookups++
		return nil, nil
	})
	wantAnswer(t, rule, s.Challenge.Add(slices.Repeat([]string{s.RulesTag}, 5000)...), "blocked: ")
	if lookups > 4 {
		t.Errorf("%d lookups", lookups)
	}
}

func TestAFailedLookupIsAnErrorAndNoVerdict(t *testing.T) {
	failing := func(ctx context.Context, _ string) (*nostr.Event, error) {
		if ctx != t.Context() {
			t.Error("the finder did not get the hook's context")
		}
		return nil, errors.New("disk failure")
	}
	wantAnswer(t, policies.OnlyTheGM(failing), s.Delta, policies.LookupFailed)
	wantAnswer(t, policies.RulesMatchGame(failing), s.Challenge, policies.LookupFailed)
}
