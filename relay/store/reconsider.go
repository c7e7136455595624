package store

import (
	"gamerelay/relay/store/kv"
	"gamerelay/relay/wire"
)

// reconsider removes the held events that the rules refuse now that event is known.
func (tx *Tx) reconsider(event *wire.Event) error {
	for _, filter := range tx.store.options.Reconsider(&event.Event) {
		var refused []wire.ID
		err := tx.eachToReconsider(wire.FilterFromNostr(filter), func(record Record) bool {
			if tx.refusal(record.Unpack()) != "" {
				refused = append(refused, record.ID())
			}
			return true
		})
		if err != nil {
			return err
		}
		for _, id := range refused {
			if _, err := tx.Remove(id); err != nil {
				return err
			}
		}
	}
	return nil
}

// eachToReconsider is Each, but does not follow a thread's pointers to the events of other games.
// Anyone can add those without limit, and the writer would pay a look-up for each.
func (tx *Tx) eachToReconsider(filter wire.Filter, visit func(Record) bool) error {
	games := filter.Tag("e")
	if games == nil {
		return tx.Each(filter, visit)
	}
	for _, game := range games {
		thread := list{threadSpace, wire.TagTerm("e", game)}
		err := tx.Scan(kv.Range{Prefix: thread.appendPrefix(nil)}, func(key, value []byte) bool {
			p, encoded := thread.decode(key, value)
			if encoded == nil {
				return true
			}
			record := decodeRecord(p, encoded)
			return !filter.Matches(record.Packed) || visit(record)
		})
		if err != nil {
			return err
		}
	}
	return nil
}
