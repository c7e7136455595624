package policies_test

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/nbd-wtf/go-nostr"

	"gamerelay/policies"
	"gamerelay/protocol/nipgm"
	s "gamerelay/protocol/sample"
	"gamerelay/protocol/sashite"
)

// heldEvents is a store as a Finder sees it.
type heldEvents map[string]*nostr.Event

func holding(drafts ...s.Draft) heldEvents {
	held := heldEvents{}
	for _, draft := range drafts {
		held[draft.ID] = draft.Event()
	}
	return held
}

func (h heldEvents) find(_ context.Context, id string) (*nostr.Event, error) { return h[id], nil }

func sampleTime() time.Time { return time.Unix(s.Now, 999_000_000) }

// ruleBook returns every ingestion policy with its default settings.
func ruleBook(tb testing.TB, now func() time.Time, held heldEvents) []policies.RejectEvent {
	return []policies.RejectEvent{
		policies.OnlyKinds(mustParseKinds(tb, "default")), policies.NoAuthEvents, policies.NoProtectedEvents,
		policies.ProofOfWork(policies.DefaultMinPoW, nil), policies.ClockWindow(now, policies.DefaultWindow),
		policies.Conforming, policies.NoExpiringRecords,
		policies.OnlyTheGM(held.find), policies.RulesMatchGame(held.find),
	}
}

// firstRefusal returns "" if every rule accepts the event.
func firstRefusal(event *nostr.Event, rules ...policies.RejectEvent) string {
	for _, rule := range rules {
		if reject, msg := rule(context.Background(), event); reject {
			return msg
		}
	}
	return ""
}

// wantAnswer expects a refusal that starts with prefix, or acceptance if prefix is empty.
func wantAnswer(t *testing.T, rule policies.RejectEvent, draft s.Draft, prefix string) {
	t.Helper()
	reject, msg := rule(t.Context(), draft.Event())
	if reject != (prefix != "") || !strings.HasPrefix(msg, prefix) {
		t.Errorf("kind %d %v: got %v %q, want %q", draft.Kind, draft.Tags, reject, msg, prefix)
	}
}

func TestConformingEventsPassWithoutAllocating(t *testing.T) {
	rules := ruleBook(t, sampleTime, holding(s.Start, s.RuleSystem))
	for _, draft := range s.All() {
		event := draft.Event()
		if msg := firstRefusal(event, rules...); msg != "" {
			t.Errorf("kind %d: %s", event.Kind, msg)
		}
		if n := testing.AllocsPerRun(10, func() { firstRefusal(event, rules...) }); n > 0 {
			t.Errorf("kind %d: %v allocations", event.Kind, n)
		}
	}
}

func TestConformingChecksOnlyKindsWithASpecification(t *testing.T) {
	for _, kind := range []int{2600, 2601, 21600, 21601, 21602, 32600, 32601, 32602, 3417, 3440, 30420} {
		wantAnswer(t, policies.Conforming, s.New(kind), "invalid: ")
	}
	for _, kind := range []int{0, 30, 64, 3410, 3418, 3419, 3420, 3422, 3423, 3425, 3426, 3430, 3441, 30422} {
		wantAnswer(t, policies.Conforming, s.New(kind, "p|npub1qqq", "e"), "")
	}
}

func TestProtectedAndAuthEvents(t *testing.T) {
	wantAnswer(t, policies.NoProtectedEvents, s.Ply.Add("-"), "blocked: ")
	wantAnswer(t, policies.NoProtectedEvents, s.Ply.Add("-x", "t|-"), "")
	wantAnswer(t, policies.NoAuthEvents, s.New(22242), "blocked: ")
	wantAnswer(t, policies.NoAuthEvents, s.New(22241), "")
}

func TestRecordedTrafficIsAccepted(t *testing.T) {
	for _, name := range []string{"verified", "casual", "lobby"} {
		data, err := os.ReadFile(filepath.Join("..", "..", "shared", "traffic", name+".jsonl"))
		if os.IsNotExist(err) {
			t.Skip("no recorded traffic")
		}
		if err != nil || len(data) == 0 {
			t.Fatalf("%s: %d bytes, %v", name, len(data), err)
		}
		var recorded time.Time
		held := heldEvents{}
		rules := ruleBook(t, func() time.Time { return recorded }, held)
		for line := range bytes.Lines(data) {
			event := new(nostr.Event)
			if err := json.Unmarshal(line, event); err != nil {
				t.Fatal(err)
			}
			if recorded.IsZero() {
				recorded = event.CreatedAt.Time()
			}
			if msg := firstRefusal(event, rules...); msg != "" {
				t.Errorf("%s %s: %s", name, event.ID, msg)
			}
			held[event.ID] = event
		}
	}
}

// FuzzRules feeds every parser and policy arbitrary tags, one a line.
func FuzzRules(f *testing.F) {
	const steering = "pow difficulty 64 timestamper created_at future"
	for _, draft := range s.All() {
		var lines []string
		for _, t := range draft.Tags {
			lines = append(lines, strings.Join(t, "|"))
		}
		f.Add(draft.Kind, strings.Join(lines, "\n"), draft.Content)
		for i, t := range draft.Tags {
			for _, broken := range []string{t[0], t[0] + "|" + steering + "|" + steering + "|" + steering} {
				f.Add(draft.Kind, strings.Join(slices.Replace(slices.Clone(lines), i, i+1, broken), "\n"), steering)
			}
		}
	}
	rules := ruleBook(f, sampleTime, holding(s.Start.By(s.Bob), s.RuleSystem))
	f.Fuzz(func(t *testing.T, kind int, tags, content string) {
		event := s.New(kind, strings.Split(tags, "\n")...).Saying(content).Event()
		event.Tags = append(event.Tags, nil)
		for _, rule := range rules {
			if msg := firstRefusal(event, rule); msg != "" {
				checkRefusalSteersRightly(t, event, msg)
			}
		}
		if v, err := sashite.ParseValidation(event); err == nil && !v.Valid() && len(v.Themes()) > 0 {
			t.Error("a decline carries themes")
		}
		if state, err := nipgm.ParseState(event); err == nil {
			if root, _ := nipgm.Root(event); root != state.GameID {
				t.Errorf("Root is %q, the parsed game %q", root, state.GameID)
			}
		}
	})
}

// checkRefusalSteersRightly is for an event that is dated correctly.
func checkRefusalSteersRightly(t *testing.T, event *nostr.Event, msg string) {
	t.Helper()
	app, bot := appReaction(msg), botReaction(msg)
	switch {
	case strings.HasPrefix(msg, "pow: "):
		if app != "mine 10" || bot != "mine" {
			t.Errorf("%q: app %s, bot %s", msg, app, bot)
		}
	case s.Steering.MatchString(msg):
		t.Errorf("%q holds a steering word", msg)
	case slices.Contains(policies.ClockedKinds(), event.Kind) && app != "give up":
		t.Errorf("%q makes the app %s", msg, app)
	}
}

func BenchmarkRuleBook(b *testing.B) {
	rules := ruleBook(b, sampleTime, holding(s.Start, s.RuleSystem))
	for _, draft := range []s.Draft{s.Move, s.Delta, s.Lobby, s.Ply, s.Composition} {
		b.Run(fmt.Sprint("kind", draft.Kind), func(b *testing.B) {
			event := draft.Event()
			b.ReportAllocs()
			for b.Loop() {
				firstRefusal(event, rules...)
			}
		})
	}
}
