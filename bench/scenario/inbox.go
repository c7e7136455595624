package scenario

import (
	"fmt"
	"slices"
	"time"

	"github.com/nbd-wtf/go-nostr"

	"gamerelay/bench/traffic"
)

const inboxLimit = 20

func inbox(t *trial) error {
	archive, err := t.loadArchive()
	if err != nil {
		return err
	}
	l, err := t.connectOne()
	if err != nil {
		return err
	}
	var delays []time.Duration
	err = t.timed(func() (err error) {
		delays, err = sample(t.size(5000), func(i int) error { return archive.inboxes[i%len(archive.inboxes)].read(l) })
		return err
	})
	if err != nil {
		return err
	}
	t.reportCost("query", len(delays))
	t.reportLatency("query", delays)
	return nil
}

// playerInbox is a player's query for turn notices, and the events that may answer it.
type playerInbox struct {
	filter string
	newest *checklist // the newest 20, and any that tie with the oldest of them
}

func newPlayerInbox(game traffic.Game, player traffic.Key) playerInbox {
	filter := nostr.Filter{Kinds: []int{traffic.KindState}, Tags: nostr.TagMap{"p": {player.Public}}, Limit: inboxLimit}
	matches := pick([]traffic.Game{game}, filter.Matches)[0]
	oldest := matches[len(matches)-inboxLimit].CreatedAt
	matches = slices.DeleteFunc(matches, func(event *nostr.Event) bool { return event.CreatedAt < oldest })
	return playerInbox{filter: filter.String(), newest: newChecklist(eventIDs(matches))}
}

func (p playerInbox) read(l *link) error {
	p.newest.reset()
	_, err := l.query(p.filter, p.newest.tick)
	if err == nil {
		err = p.newest.checkCount(inboxLimit)
	}
	if err != nil {
		return fmt.Errorf("query %s: %w", p.filter, err)
	}
	return nil
}
