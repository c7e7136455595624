package policies_test

import (
	"math"
	"slices"
	"testing"
	"time"

	"gamerelay/policies"
	s "gamerelay/protocol/sample"
)

func TestClockWindowBounds(t *testing.T) {
	clocked := []int{3418, 3419, 3420, 3422, 3423, 3425}
	if !slices.Equal(policies.ClockedKinds(), clocked) {
		t.Errorf("ClockedKinds = %v", policies.ClockedKinds())
	}
	rule := policies.ClockWindow(sampleTime, policies.DefaultWindow)
	for _, c := range []struct {
		kinds        []int
		past, future int64
	}{
		{clocked, 1, 5},
		{[]int{21600, 21601, 21602}, 600, 600},
		{[]int{32601, 32602}, s.Now, 86400},
		{[]int{0, 2600, 2601, 3410, 3417, 3421, 3424, 3440, 3441, 21059, 30420, 32600}, s.Now, 3600},
	} {
		for _, kind := range c.kinds {
			wantAnswer(t, rule, s.New(kind).At(s.Now-c.past), "")
			wantAnswer(t, rule, s.New(kind).At(s.Now+c.future), "")
			wantAnswer(t, rule, s.New(kind).At(s.Now+c.future+1), "invalid: timestamp")
			wantAnswer(t, rule, s.New(kind).At(math.MaxInt64), "invalid: timestamp")
			if c.past < s.Now {
				wantAnswer(t, rule, s.New(kind).At(s.Now-c.past-1), "invalid: created_at")
			}
		}
	}
}

func TestClientsLearnTheRelayClockFromARefusal(t *testing.T) {
	rule := policies.ClockWindow(sampleTime, policies.Window{Past: 2 * time.Second, Future: 3 * time.Second})
	for _, c := range []struct {
		offset   int64
		msg, bot string
	}{
		{-3, "invalid: created_at 1799999997 is in the past (relay clock 1800000000, tolerance 2s)", "too old"},
		{4, "invalid: timestamp 1800000004 is too far in the future (relay clock 1800000000, tolerance 3s)", "too new"},
	} {
		msg := firstRefusal(s.Ply.At(s.Now+c.offset).Event(), rule)
		if msg != c.msg || botReaction(msg) != c.bot+" for relay clock 1800000000" || appReaction(msg) != "skew its clock" {
			t.Errorf("%q: bot %s, app %s", msg, botReaction(msg), appReaction(msg))
		}
	}
}
