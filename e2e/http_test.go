package e2e

import (
	"encoding/json"
	"net/http"
	"slices"
	"strings"
	"testing"

	"gamerelay/bench/traffic"
	"gamerelay/cmd/gamerelay/node/nodetest"
	"gamerelay/relay"
)

func TestTheInformationDocumentTellsTheRulesInForce(t *testing.T) {
	r := nodetest.Start(t)
	document := func() (info relay.Info) {
		response := r.Get("/", "Accept", "text/html, application/nostr+json;q=0.9")
		must(t, json.Unmarshal([]byte(response.Body), &info))
		for _, name := range []string{"Allow-Origin", "Allow-Headers", "Allow-Methods", "Expose-Headers"} {
			if response.Header.Get("Access-Control-"+name) == "" {
				t.Errorf("no Access-Control-%s", name)
			}
		}
		return info
	}
	info := document()
	if l := info.Limitation; l.MinPowDifficulty != 10 || l.CreatedAtLowerLimit != 1 || l.CreatedAtUpperLimit != 5 || l.MaxMessageLength != 1<<20 ||
		l.MaxEventTags != 5000 || l.MaxSubscriptions != 512 || l.MaxLimit != 100_000 || l.DefaultLimit != 5000 || !l.RestrictedWrites || l.AuthRequired ||
		!slices.Equal(l.CreatedAtWindowKinds, []int{3418, 3419, 3420, 3422, 3423, 3425}) ||
		!slices.Equal(info.SupportedNIPs, []int{1, 9, 11, 13, 40, 42, 45, 67, 70, 77, 86}) {
		t.Errorf("got %+v", info)
	}
	c := r.Connect()
	c.Answers(signed(alice, 1, 0), "blocked:")
	reload(t, r, "--name=club", "--kinds=all", "--admin", alice.Public)
	if info = document(); info.Name != "club" || info.Limitation.RestrictedWrites || info.PubKey != alice.Public {
		t.Errorf("after a reload: %+v", info)
	}
	c.Accepts(signed(alice, 1, 0))
	if response := nodetest.Do(t, http.MethodOptions, r.HTTPURL, nil); response.Status != 204 {
		t.Errorf("OPTIONS got %+v", response)
	}
}

func TestMetricsStayOnTheirOwnListener(t *testing.T) {
	r := nodetest.Start(t, "--validator", alice.Public)
	c, puzzle := r.Connect(), r.Traffic.Composition(traffic.CompositionOptions{})
	c.Accepts(r.Traffic.Game(traffic.GameOptions{}).Start, puzzle, r.Traffic.Verdict(puzzle, traffic.VerdictOptions{Validator: alice}))
	c.Watch("a", `{}`)
	c.Accepts(signed(alice, 7, 0))
	c.Answers(signed(alice, 12345, 0), "blocked:")
	metrics := nodetest.Do(t, http.MethodGet, r.MetricsURL+"/metrics", nil).Body
	for _, line := range []string{
		`gamerelay_events_total{kind="7",outcome="accepted"} 1`, `gamerelay_events_total{kind="other",outcome="blocked"} 1`,
		"gamerelay_connections 1", "gamerelay_subscriptions 1", "gamerelay_ok_duration_seconds_count 5", "gamerelay_fanout_subscriptions_sum 1",
		`gamerelay_games{status="active"} 1`, "gamerelay_puzzles 1",
	} {
		if !strings.Contains(metrics, line+"\n") {
			t.Errorf("no line %s", line)
		}
	}
	for path, want := range map[string]int{"/healthz": 200, "/readyz": 200, "/metrics": 404, "/debug/pprof/": 404} {
		if got := r.Get(path).Status; got != want {
			t.Errorf("%s: got %d", path, got)
		}
	}
}
