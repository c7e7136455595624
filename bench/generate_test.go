package main

import (
	"strings"
	"testing"

	"gamerelay/cmd/gamerelay/node/nodetest"
)

func TestARelayKeepsEveryGeneratedEvent(t *testing.T) {
	const n = 700
	generated := func(seed uint64) string {
		var out strings.Builder
		if err := (generateOptions{Events: n, Seed: seed, Until: nodetest.Epoch}).write(&out); err != nil {
			t.Fatal(err)
		}
		return out.String()
	}
	first := generated(1)
	if first != generated(1) {
		t.Error("one seed gave two outputs")
	}
	c := nodetest.Start(t, "--no-rate-limits").Connect()
	for line := range strings.Lines(first + generated(2)) {
		c.Say(`["EVENT",` + line + `]`)
	}
	for range 2 * n {
		if ok := c.Hear(); !ok.Accepted || ok.Reason != "" {
			t.Fatalf("got %s", ok.Raw)
		}
	}
	if kept := len(c.Stored(`{}`)); kept != 2*n {
		t.Errorf("the relay kept %d events of %d", kept, 2*n)
	}
}
