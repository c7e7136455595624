package scenario

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"gamerelay/relay/client"
)

// pageSize is the API's default limit.
const pageSize = 100

// listing is what the first page of a list must hold.
type listing struct {
	member  string   // of an item: its id or key, or an event whose id stands for it
	want    []string // the library's part of the whole list
	ordered bool     // want is in the list's order
	shared  bool     // the list also shows what else the relay holds, which is passed over
}

func (l listing) check(body []byte) error {
	var page struct{ Items []map[string]json.RawMessage }
	if err := json.Unmarshal(body, &page); err != nil {
		return fmt.Errorf("%w: %w", ErrUnexpected, err)
	}
	ids := make([]string, len(page.Items))
	for i, item := range page.Items {
		if ids[i] = string(client.EventID(item[l.member])); ids[i] == "" {
			ids[i] = strings.Trim(string(item[l.member]), `"`)
		}
	}
	return l.checkIDs(ids)
}

func (l listing) checkIDs(ids []string) error {
	switch due := min(pageSize, len(l.want)); {
	case len(ids) < due:
		return fmt.Errorf("%w: the page has %d items of %d", ErrLost, len(ids), due)
	case len(ids) > pageSize:
		return fmt.Errorf("%w: the page has %d items", ErrUnexpected, len(ids))
	}
	ours := 0
	for i, id := range ids {
		switch position := slices.Index(l.want, id); {
		case slices.Index(ids, id) < i:
			return fmt.Errorf("%w: item %q", ErrDoubled, id)
		case position < 0 && !l.shared:
			return fmt.Errorf("%w: item %q", ErrUnexpected, id)
		case position < 0:
		case l.ordered && position != ours:
			return fmt.Errorf("%w or %w: item %s came while %s was due", ErrLost, ErrReordered, id, l.want[ours])
		default:
			ours++
		}
	}
	return nil
}
