package store_test

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/nbd-wtf/go-nostr"
)

// model is the slow, obvious store: it keeps all it was offered, and works out
// afresh what is held. But for ties in a log, it ignores the order of arrival.
type model struct {
	offered []*nostr.Event
}

func isRecord(kind int) bool { return kind == 2600 || kind == 2601 }

func firstValue(event *nostr.Event, name string) string {
	for _, tag := range event.Tags {
		if tag[0] == name {
			return append(slices.Clone(tag), "")[1]
		}
	}
	return ""
}

func hasTag(event *nostr.Event, name, value string) bool {
	return slices.ContainsFunc(event.Tags, func(tag nostr.Tag) bool { return len(tag) > 1 && tag[0] == name && tag[1] == value })
}

func addressOf(event *nostr.Event) string {
	switch event.Kind {
	case 0, 10002:
		return fmt.Sprintf("%d:%s:", event.Kind, event.PubKey)
	case 30000, 32601:
		return fmt.Sprintf("%d:%s:%s", event.Kind, event.PubKey, firstValue(event, "d"))
	}
	return ""
}

func newestFirst(a, b *nostr.Event) int {
	return cmp.Or(cmp.Compare(b.CreatedAt, a.CreatedAt), strings.Compare(a.ID, b.ID))
}

func deletes(request, event *nostr.Event, address string) bool {
	if request.Kind != 5 || event.Kind == 5 || isRecord(event.Kind) {
		return false
	}
	own := request.PubKey == event.PubKey
	return hasTag(request, "e", event.ID) && (own || event.Kind == 1059 && hasTag(event, "p", request.PubKey)) ||
		own && address != "" && hasTag(request, "a", address) && event.CreatedAt <= request.CreatedAt
}

func (m *model) held(now int64) (held []*nostr.Event) {
	addresses := make([]string, len(m.offered))
	for i, event := range m.offered {
		addresses[i] = addressOf(event)
	}
	for i, event := range m.offered {
		expiration, err := strconv.ParseInt(firstValue(event, "expiration"), 10, 64)
		gone := err == nil && expiration <= now && !isRecord(event.Kind) || slices.Contains(held, event)
		for j, other := range m.offered {
			gone = gone || deletes(other, event, addresses[i]) ||
				addresses[i] != "" && addresses[j] == addresses[i] && newestFirst(other, event) < 0
		}
		if !gone {
			held = append(held, event)
		}
	}
	return held
}

func answer(held []*nostr.Event, filters []nostr.Filter) (ids []string, more bool) {
	for _, filter := range filters {
		matches := slices.DeleteFunc(slices.Clone(held), func(event *nostr.Event) bool { return !filter.Matches(event) })
		limited := filter.Limit > 0 || filter.LimitZero
		notRecord := func(kind int) bool { return !isRecord(kind) }
		if !limited && filter.Tags["e"] != nil && filter.Kinds != nil && !slices.ContainsFunc(filter.Kinds, notRecord) {
			slices.SortStableFunc(matches, func(a, b *nostr.Event) int { return cmp.Compare(a.CreatedAt, b.CreatedAt) })
		} else {
			slices.SortFunc(matches, newestFirst)
		}
		if limited && len(matches) > filter.Limit {
			matches, more = matches[:filter.Limit], true
		}
		for _, event := range matches {
			if !slices.Contains(ids, event.ID) {
				ids = append(ids, event.ID)
			}
		}
	}
	return ids, more
}
