package scenario

import (
	"encoding/json"
	"fmt"
	"slices"

	"github.com/nbd-wtf/go-nostr"

	"gamerelay/relay/client"
)

// request sends a REQ, passes each stored event to visit, and returns the EOSE's hints.
func (l *link) request(subscription, filter string, visit func(event []byte) error) ([]string, error) {
	if err := l.write(client.AppendFrame(nil, client.ReqMessage(subscription, filter))); err != nil {
		return nil, err
	}
	for {
		message, err := l.next()
		switch ours := message.Subscription == subscription; {
		case err != nil:
		case ours && message.Type == "EOSE":
			return message.Hints, nil
		case ours && message.Type == "EVENT":
			err = visit(message.Event)
		default:
			err = l.account(message)
		}
		if err != nil {
			return nil, err
		}
	}
}

// query is request under one id. Each query replaces the last, which spares a CLOSE.
func (l *link) query(filter string, visit func(event []byte) error) ([]string, error) {
	return l.request("query", filter, visit)
}

// subscribe opens a subscription that matches nothing yet.
func (l *link) subscribe(subscription, filter string) error {
	_, err := l.request(subscription, filter, func(event []byte) error {
		return fmt.Errorf("%w: stored event %q for %s", ErrUnexpected, client.EventID(event), filter)
	})
	return err
}

// checklist ticks off the events of one answer, in any order.
type checklist struct {
	position map[string]int
	ticked   []bool
	count    int
	shuffled bool // some event came at another position than its own
}

func newChecklist(ids []string) *checklist {
	c := &checklist{position: make(map[string]int, len(ids)), ticked: make([]bool, len(ids))}
	for i, id := range ids {
		c.position[id] = i
	}
	return c
}

func (c *checklist) reset() {
	clear(c.ticked)
	c.count, c.shuffled = 0, false
}

func (c *checklist) tick(event []byte) error {
	id := client.EventID(event)
	i, wanted := c.position[string(id)]
	switch {
	case !wanted:
		return fmt.Errorf("%w: stored event %q", ErrUnexpected, id)
	case c.ticked[i]:
		return fmt.Errorf("%w: stored event %s", ErrDoubled, id)
	}
	c.ticked[i], c.shuffled = true, c.shuffled || i != c.count
	c.count++
	return nil
}

func (c *checklist) checkCount(want int) error {
	switch {
	case c.count < want:
		return fmt.Errorf("%w: the relay returned %d of %d stored events", ErrLost, c.count, want)
	case c.count > want:
		return fmt.Errorf("%w: the relay returned %d stored events for a limit of %d", ErrUnexpected, c.count, want)
	}
	return nil
}

// idsPerFilter stays under the caps that relays commonly put on a filter and its answer.
const idsPerFilter = 200

// checkStored reads events back by id. All must be there unaltered, but for ephemeral ones, which are
// not asked for, and superseded versions, which must be gone.
func (t *trial) checkStored(events []*nostr.Event) error {
	l, err := t.connectOne()
	if err != nil {
		return err
	}
	events = slices.DeleteFunc(slices.Clone(events), (*nostr.Event).IsEphemeral)
	current := currentVersions(events)
	for chunk := range slices.Chunk(eventIDs(events), idsPerFilter) {
		wanted := slices.DeleteFunc(slices.Clone(chunk), func(id string) bool { return current[id] == nil })
		list := newChecklist(wanted)
		filter := fmt.Sprintf(`{"ids":%s,"limit":%d}`, jsonList(chunk), len(chunk))
		_, err := l.query(filter, func(raw []byte) error {
			if err := list.tick(raw); err != nil {
				return err
			}
			return checkUnaltered(raw, current[string(client.EventID(raw))])
		})
		if err == nil {
			err = list.checkCount(len(wanted))
		}
		if err != nil {
			return fmt.Errorf("read back: %w", err)
		}
	}
	return nil
}

func checkUnaltered(raw []byte, original *nostr.Event) error {
	var event nostr.Event
	if json.Unmarshal(raw, &event) != nil || event.GetID() != original.ID || event.Sig != original.Sig {
		return fmt.Errorf("%w: stored event %s", ErrAltered, original.ID)
	}
	return nil
}

// currentVersions indexes by id the events that no later one in the list replaces.
func currentVersions(events []*nostr.Event) map[string]*nostr.Event {
	current := make(map[string]*nostr.Event, len(events))
	holders := map[string]string{}
	for _, event := range events {
		current[event.ID] = event
		if event.IsAddressable() {
			address := fmt.Sprintf("%d:%s:%s", event.Kind, event.PubKey, event.Tags.GetD())
			delete(current, holders[address])
			holders[address] = event.ID
		}
	}
	return current
}

func eventIDs(events []*nostr.Event) []string {
	ids := make([]string, len(events))
	for i, event := range events {
		ids[i] = event.ID
	}
	return ids
}
