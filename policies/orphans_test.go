package policies_test

import (
	"context"
	"errors"
	"fmt"
	"testing"

	"github.com/nbd-wtf/go-nostr"

	"gamerelay/policies"
	s "gamerelay/protocol/sample"
)

func (h heldEvents) count(_ context.Context, filter nostr.Filter) (matches int, _ error) {
	for _, event := range h {
		if filter.Matches(event) {
			matches++
		}
	}
	return min(matches, filter.Limit), nil
}

var fewOrphans = policies.OrphanLimits{Game: 40, Rules: 20}

// admitUntilRefused stores copies of the drafts in turn, and returns how many the rule let in.
func admitUntilRefused(rule policies.RejectEvent, held heldEvents, drafts ...s.Draft) int {
	for n := range 1000 {
		event := drafts[n%len(drafts)].WithID(fmt.Sprintf("%064x", len(held))).Event()
		if firstRefusal(event, rule) != "" {
			return n
		}
		held[event.ID] = event
	}
	return 1000
}

func TestOrphansAreLimitedUntilTheirParentArrives(t *testing.T) {
	for _, family := range []struct {
		parent          s.Draft
		orphans, others []s.Draft
		limit           int
	}{
		{s.Start, []s.Draft{s.Delta, s.Move, s.Head}, []s.Draft{s.Start, s.Status, s.Lobby.Add(s.Root), s.Head.Set("d|" + s.OtherID)}, fewOrphans.Game},
		{s.RuleSystem, []s.Draft{s.Composition.Add(s.RulesTag)}, []s.Draft{s.RuleSystem, s.Composition, s.Challenge}, fewOrphans.Rules},
	} {
		held := holding()
		rule := policies.LimitOrphans(held.find, held.count, fewOrphans)
		if admitted := admitUntilRefused(rule, held, family.orphans...); admitted != family.limit {
			t.Errorf("%d wait for a kind %d, want %d", admitted, family.parent.Kind, family.limit)
		}
		restarted := policies.LimitOrphans(held.find, held.count, fewOrphans)
		for _, orphan := range family.orphans {
			wantAnswer(t, restarted, orphan, "blocked: ")
		}
		for _, other := range family.others {
			wantAnswer(t, rule, other, "")
		}
		held[family.parent.ID] = family.parent.Event()
		for _, orphan := range family.orphans {
			wantAnswer(t, rule, orphan, "")
		}
	}
}

func TestOrphansThatWereNeverStoredTakeNoRoomAndFewCounts(t *testing.T) {
	for _, stored := range []int{0, fewOrphans.Game - 1, fewOrphans.Game} {
		held, counts := holding(), 0
		for i := range stored {
			held[fmt.Sprint(i)] = s.Delta.Event()
		}
		rule := policies.LimitOrphans(held.find, func(ctx context.Context, filter nostr.Filter) (int, error) {
			if filter.Tags["e"] != nil {
				counts++
			}
			return held.count(ctx, filter)
		}, fewOrphans)
		for range 400 {
			if refused := firstRefusal(s.Delta.Event(), rule) != ""; refused != (stored == fewOrphans.Game) {
				t.Fatalf("beside %d stored: refused is %v", stored, refused)
			}
		}
		if counts > 100 {
			t.Errorf("beside %d stored: %d counts for 400 events", stored, counts)
		}
	}
}

func TestAFailedCountIsNoVerdict(t *testing.T) {
	broken := func(context.Context, nostr.Filter) (int, error) { return 0, errors.New("disk") }
	wantAnswer(t, policies.LimitOrphans(holding().find, broken, fewOrphans), s.Delta, policies.LookupFailed)
}
