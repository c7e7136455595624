package admin

import (
	"errors"

	"github.com/nbd-wtf/go-nostr"

	"gamerelay/relay/store"
	"gamerelay/relay/wire"
)

// eraseBatch keeps each commit of a purge short, so that games go on between them.
const eraseBatch = 128

// purge bans the key, erases its events but for the permanent ones, and returns their number.
func (c *call) purge() (any, error) {
	if _, err := ban(Keys)(c); err != nil {
		return nil, err
	}
	snapshot := c.Ledger.store.Snapshot()
	defer snapshot.Release()
	var ids []string
	var erased int
	var failure error
	flush := func() {
		failure = c.Apply(Change{Erase: ids})
		erased, ids = erased+len(ids), nil
	}
	err := snapshot.Each(wire.FilterFromNostr(nostr.Filter{Authors: []string{c.subject}}), func(record store.Record) bool {
		if !c.IsPermanent(record.Kind()) {
			ids = append(ids, record.ID().String())
		}
		if len(ids) == eraseBatch {
			flush()
		}
		return failure == nil
	})
	if len(ids) > 0 {
		flush()
	}
	return erased, errors.Join(err, failure)
}
