package relay_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"gamerelay/bench/traffic"
	"gamerelay/cmd/gamerelay/node/nodetest"
	"gamerelay/relay/negentropy"
)

// negOpen is the NEG-OPEN of a client that has nothing.
func negOpen(id, filter string) string {
	return fmt.Sprintf(`["NEG-OPEN",%q,%s,"6100000200"]`, id, filter)
}

// syncedIDs returns the set that the relay offers for the filter, sorted.
func syncedIDs(t *testing.T, c *nodetest.Client, id, filter string) (ids []string) {
	t.Helper()
	c.Say(negOpen(id, filter))
	reply := c.Hear()
	next, found, err := negentropy.NewSet(nil).Reconcile(reply.Negentropy, 0)
	if err != nil || next != nil {
		t.Fatalf("got %s: %v", reply.Raw, err)
	}
	for _, id := range found.Need {
		ids = append(ids, id.String())
	}
	return slices.Sorted(slices.Values(ids))
}

func hearsNegErr(t *testing.T, c *nodetest.Client, id, prefix string) {
	t.Helper()
	if m := c.Hear(); m.Type != "NEG-ERR" || m.Subscription != id || !strings.HasPrefix(m.Reason, prefix) {
		t.Fatalf("got %s, want a NEG-ERR for %q with %q", m.Raw, id, prefix)
	}
}

func TestSyncSetIsWholeOrRefused(t *testing.T) {
	r := nodetest.Start(t, "--max-sync-events=3", "--default-limit=1")
	c, game := r.Connect(), r.Traffic.Game(traffic.GameOptions{Private: true})
	events := game.Log()[:4]
	c.Accepts(append(events[:3:3], game.Lobby)...)
	want := slices.Sorted(slices.Values(nodetest.IDs(events[:3]...)))
	if got := syncedIDs(t, c, "s", `{}`); !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
	if got := syncedIDs(t, c, "s", fmt.Sprintf(`{"ids":[%q]}`, game.Lobby.ID)); got != nil {
		t.Errorf("a private lobby was listed: %v", got)
	}
	c.Accepts(events[3])
	for _, filter := range []string{`{}`, `{"limit":4}`} {
		c.Say(negOpen("s", filter))
		hearsNegErr(t, c, "s", "blocked: the filter matches more than 3")
	}
	want = slices.Sorted(slices.Values(c.Stored(`{"limit":2}`)))
	if got := syncedIDs(t, c, "s", `{"limit":2}`); !slices.Equal(got, want) {
		t.Errorf("with a limit: got %v, want %v", got, want)
	}
}

func TestMalformedMessageEndsOnlyItsSync(t *testing.T) {
	c := nodetest.Start(t).Connect()
	for _, message := range []string{
		`["NEG-MSG","s","6100000281808000"]`, `["NEG-MSG","s","zz"]`, `["NEG-MSG","s"]`,
		`["NEG-OPEN","s",{},""]`, `["NEG-OPEN","s",{"kinds":"1"},"61"]`,
	} {
		syncedIDs(t, c, "s", `{}`)
		c.Say(message, `["NEG-MSG","s","61"]`)
		hearsNegErr(t, c, "s", "invalid:")
		hearsNegErr(t, c, "s", "closed:")
	}
	c.Say(`["NEG-OPEN"]`, `["NEG-OPEN","s",{},"62"]`)
	if m := c.Hear(); m.Type != "NOTICE" {
		t.Errorf("without an id: got %s", m.Raw)
	}
	if m := c.Hear(); string(m.Raw) != `["NEG-MSG","s","61"]` {
		t.Errorf("another version: got %s", m.Raw)
	}
}

func TestSyncsAreFewAndCloseWhenIdle(t *testing.T) {
	r := nodetest.Start(t)
	c := r.Connect()
	for _, id := range []string{"a", "b", "c", "d", "a"} {
		syncedIDs(t, c, id, `{}`)
	}
	c.Say(negOpen("e", `{}`), `["NEG-CLOSE","c"]`, `["NEG-CLOSE","d"]`)
	hearsNegErr(t, c, "e", "blocked: a connection may have 4")
	continueA := func() {
		t.Helper()
		c.Say(`["NEG-MSG","a","61"]`)
		if m := c.Hear(); m.Type != "NEG-MSG" {
			t.Fatalf("got %s", m.Raw)
		}
	}
	r.Time.Advance(40 * time.Second)
	continueA()
	r.Time.Advance(20 * time.Second)
	hearsNegErr(t, c, "b", "closed:")
	continueA()
}
