package games

import (
	"fmt"

	"gamerelay/index/fields"
	"gamerelay/index/keyspace"
	"gamerelay/index/paging"
	"gamerelay/protocol/nipgm"
	"gamerelay/relay/store"
	"gamerelay/relay/wire"
)

// GM is one GM's offer to host one game module.
type GM struct {
	Announcement wire.Packed `json:"announcement"`
	GM           wire.Key    `json:"gm"`
	Game         string      `json:"game"`
	Version      string      `json:"version"`
	Name         string      `json:"name"`
	LastSeen     int64       `json:"last_seen" doc:"When the GM last published a game state, head, lobby or announcement."`
}

// GMFilter selects announcements. The zero value selects all.
type GMFilter struct {
	Game, Version string
	GM            *wire.Key
}

func updateAnnouncement(tx *store.Tx, event *wire.Event, held bool) {
	announcement, err := nipgm.ParseAnnouncement(&event.Event)
	if err != nil {
		return
	}
	gm := event.Packed.Author()
	at, terms := placeOf(gm, announcement.Game), []keyspace.Term{keyspace.TermOf(byGM, gm[:]), keyspace.TermOf(byGame, announcement.Game)}
	value := refTo(event.Packed).appendTo(rowValue(append(terms, keyspace.TermOf(byVersion, announcement.Version))...))
	if len(event.Packed) <= maxCopiedSize {
		value = fields.AppendTexts(value, announcement.Game, announcement.Version, nipgm.AnnouncedName(event.Content))
	}
	for _, t := range append(terms, everything) {
		put(tx, keyspace.GMs.Key(announcementTable, t[:], at[:]), value, held)
	}
}

// GMs returns a page of announcements. Those of one GM come together, in an order that rewrites do not change.
func GMs(view *store.View, filter GMFilter, request paging.Request) (paging.Page[GM], error) {
	narrowest, rest := conditions{}.withKey(byGM, filter.GM).withText(byGame, filter.Game).split()
	rest = rest.withText(byVersion, filter.Version)
	l := list{
		scope: scopeOf("gms", append(rest, narrowest)), prefixes: [][]byte{keyspace.GMs.Key(announcementTable, narrowest[:])},
		positionSize: len(place{}), conditions: rest,
	}
	return walk(view, l, request, func(r *reading, row row) (*GM, error) {
		gm, err := r.gm(row.subject)
		if err != nil {
			return nil, err
		}
		gm.LastSeen, err = r.lastSeen(gm.GM)
		return gm, err
	})
}

func (r *reading) gm(f fields.Reader) (*GM, error) {
	announcement := readRef(&f)
	packed, err := r.event(announcement)
	if err != nil {
		return nil, err
	}
	gm := &GM{Announcement: packed, GM: packed.Author()}
	if announcement.copy != nil {
		gm.Game, gm.Version, gm.Name = f.Text(), f.Text(), f.Text()
		return gm, nil
	}
	event := packed.Unpack()
	parsed, err := nipgm.ParseAnnouncement(&event.Event)
	if err != nil {
		return nil, fmt.Errorf("read announcement %s: %w", event.ID, err)
	}
	gm.Game, gm.Version, gm.Name = parsed.Game, parsed.Version, nipgm.AnnouncedName(event.Content)
	return gm, nil
}

// lastSeen returns the Unix time at which a key last acted as a GM, or zero.
// An event counts at the earlier of its created_at and its arrival: dating one
// ahead does not keep a GM alive, and neither does replaying an old one.
// It is kept in memory alone: a key for it would have to be rewritten for every delta.
func (r *reading) lastSeen(gm wire.Key) (int64, error) {
	value, err := r.hot.Derive(gm[:], func() ([]byte, error) {
		seen, err := r.searchLastSeen(gm)
		return number(seen), err
	})
	if err != nil {
		return 0, err
	}
	return readNumber(value), nil
}

// maxRunningAhead bounds how many events that were dated ahead of their arrival the search looks past.
const maxRunningAhead = 64

func (r *reading) searchLastSeen(gm wire.Key) (seen int64, err error) {
	newest := wire.Everything()
	newest.Authors = []wire.Key{gm}
	newest.Kinds = []int{nipgm.KindState, nipgm.KindAnnouncement, nipgm.KindLobby, nipgm.KindHead}
	// The first round nearly always settles it, and its small limit keeps the scans short.
	for _, newest.Limit = range []int{4, maxRunningAhead} {
		visited, settled := 0, false
		err = r.view.Each(newest, func(record store.Record) bool {
			r.budget.Read(len(record.Packed))
			seen = max(seen, min(record.CreatedAt(), record.Received.Unix()))
			visited, settled = visited+1, record.CreatedAt() <= seen
			return !settled
		})
		if err != nil || settled || visited < newest.Limit {
			break
		}
	}
	return seen, err
}
