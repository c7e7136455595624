package admin

import (
	"errors"
	"fmt"

	"github.com/nbd-wtf/go-nostr"

	"gamerelay/relay/store"
	"gamerelay/relay/wire"
)

// Anyone can file reports, so the work of listing them is bounded.
const (
	reportsRead    = 5000
	tagsReadOfEach = 16
)

// listReported returns the held events that NIP-56 reports name, the most recently reported
// first. It leaves out those decided on, and the reports of banned keys.
func (c *call) listReported() (any, error) {
	snapshot := c.Ledger.store.Snapshot()
	defer snapshot.Release()
	entries, seen := []Entry{}, map[wire.ID]bool{}
	var failure error
	reports := wire.FilterFromNostr(nostr.Filter{Kinds: []int{nostr.KindReporting}, Limit: reportsRead})
	err := snapshot.Each(reports, func(record store.Record) bool {
		if c.Ledger.IsBanned(Keys, record.Author().String()) {
			return true
		}
		report := record.Unpack()
		for _, tag := range report.Tags[:min(len(report.Tags), tagsReadOfEach)] {
			id, ok := wire.ParseID(tag.Value())
			if tag.Key() != "e" || !ok || seen[id] || c.Ledger.IsAllowed(Events, id.String()) {
				continue
			}
			var held bool
			if held, failure = snapshot.Has(id); failure != nil {
				return false
			}
			if seen[id] = true; held {
				entries = append(entries, Entry{ID: id.String(), Reason: reportReason(tag, report.PubKey)})
			}
		}
		return true
	})
	return entries, errors.Join(err, failure)
}

func reportReason(tag nostr.Tag, reporter string) string {
	if len(tag) < 3 || tag[2] == "" {
		return "reported by " + reporter
	}
	return fmt.Sprintf("reported as %.32s by %s", tag[2], reporter)
}
