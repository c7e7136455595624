package e2e

import (
	"bytes"
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"slices"
	"testing"
	"time"

	"github.com/nbd-wtf/go-nostr"

	"gamerelay/cmd/gamerelay/node/nodetest"
	"gamerelay/internal/clock"
	"gamerelay/relay/wire"
)

// recorded returns the lines of a file of real clients' traffic, which is not part of the repository.
func recorded(t *testing.T, name string) [][]byte {
	content, err := os.ReadFile("../../shared/traffic/" + name + ".jsonl")
	if errors.Is(err, fs.ErrNotExist) {
		t.Skip("no recorded traffic beside this clone")
	}
	must(t, err)
	return bytes.Split(bytes.TrimSpace(content), []byte("\n"))
}

// replay publishes a recording, and returns the events that should be held afterwards.
func replay(t *testing.T, scenario string) (c *nodetest.Client, held []*nostr.Event) {
	for _, line := range recorded(t, scenario) {
		event := new(nostr.Event)
		must(t, json.Unmarshal(line, event))
		if c == nil {
			c = startAt(t, clock.NewManual(time.Unix(int64(event.CreatedAt), 0))).Connect()
		}
		if ok, err := c.PublishJSON(t.Context(), line); err != nil || !ok.Accepted || ok.Reason != "" {
			t.Fatalf("got %+v, %v for %s", ok, err, line)
		}
		held = slices.DeleteFunc(held, func(old *nostr.Event) bool {
			return wire.IsAddressable(old.Kind) && old.Kind == event.Kind && old.Tags.GetD() == event.Tags.GetD()
		})
		if !wire.IsEphemeral(event.Kind) {
			held = append(held, event)
		}
	}
	return c, held
}

func TestRecordedGamesAreAcceptedAndTheirFiltersAnswered(t *testing.T) {
	for _, scenario := range []string{"verified", "casual", "lobby"} {
		c, held := replay(t, scenario)
		for _, line := range recorded(t, "filters") {
			var request struct {
				Scenario string
				Filters  []json.RawMessage
			}
			if must(t, json.Unmarshal(line, &request)); request.Scenario != scenario {
				continue
			}
			var texts []string
			filters := make(nostr.Filters, len(request.Filters))
			for i, text := range request.Filters {
				must(t, json.Unmarshal(text, &filters[i]))
				texts = append(texts, string(text))
			}
			want := ids(slices.DeleteFunc(slices.Clone(held), func(event *nostr.Event) bool { return !filters.Match(event) })...)
			if got := c.Stored(texts...); !slices.Equal(slices.Sorted(slices.Values(got)), slices.Sorted(slices.Values(want))) {
				t.Errorf("%s: got %d events, want %d", texts, len(got), len(want))
			}
		}
	}
}
