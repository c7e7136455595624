package store

import (
	"context"
	"errors"
	"fmt"
	"math"

	"gamerelay/relay/store/kv"
	"gamerelay/relay/wire"
)

// ErrDamaged means that a record is not the event that its id names.
var ErrDamaged = errors.New("a stored event is damaged")

// Walk visits the events that match the filter in the order they were stored,
// or with a nil filter all of them, which relies on no index. A filter's limit
// keeps the newest. Damaged records are left out, and give ErrDamaged at the end.
func (v *View) Walk(ctx context.Context, filter *wire.Filter, visit func(Record) error) error {
	order := v.store.newArrivals()
	defer order.close()
	if err := v.collect(ctx, filter, order); err != nil {
		return err
	}
	damaged := 0
	err := order.drainRecords(v, func(record Record, sound bool) error {
		switch {
		case ctx.Err() != nil:
			return ctx.Err()
		case !sound:
			damaged++
		case record.Expiration > v.expiredAt:
			return visit(record)
		}
		return nil
	})
	if err == nil && damaged > 0 {
		return fmt.Errorf("%w (%d in all)", ErrDamaged, damaged)
	}
	return err
}

func (v *View) collect(ctx context.Context, filter *wire.Filter, order *arrivals) (err error) {
	add := func(key []byte) error {
		if err := ctx.Err(); err != nil {
			return err
		}
		return order.add(key)
	}
	if filter == nil {
		return eachHome(v, add)
	}
	queryErr := v.Each(*filter, func(record Record) bool {
		key := record.posting().homeKey()
		err = add(key[:])
		return err == nil
	})
	return errors.Join(queryErr, err)
}

// isHome tells a record from the pointers that share its index.
func isHome(key, value []byte) bool {
	const longestPointer = 16
	return len(key) == len(homeKey{}) && (key[0] == threadSpace || key[0] == kindSpace) && len(value) > longestPointer
}

func eachHome(keys kv.Reader, visit func(key []byte) error) error {
	for _, space := range []byte{threadSpace, kindSpace} {
		err := kv.Each(keys, []byte{space}, func(key, value []byte) error {
			if !isHome(key, value) {
				return nil
			}
			return visit(key)
		})
		if err != nil {
			return err
		}
	}
	return nil
}

// A window of arrivals is read together, and is long enough to span several events of each game.
const windowKeys, windowBytes = 8192, 8 << 20

// drainRecords is drain for the records under the keys. Visit may keep them.
func (a *arrivals) drainRecords(source kv.Reader, visit func(record Record, sound bool) error) error {
	var window []homeKey
	err := a.drain(func(key homeKey) (err error) {
		if window = append(window, key); len(window) == windowKeys {
			window, err = window[:0], visitHomes(source, window, visit)
		}
		return err
	})
	if err != nil {
		return err
	}
	return visitHomes(source, window, visit)
}

func visitHomes(source kv.Reader, keys []homeKey, visit func(record Record, sound bool) error) error {
	values, all := make([][]byte, len(keys)), make([]wanted, len(keys))
	for i, key := range keys {
		all[i] = wanted{key, &values[i]}
	}
	ahead := readAhead{from: source, into: new(recordBuffer), room: windowBytes, budget: math.MaxInt}
	if err := ahead.fetch(all); err != nil {
		return err
	}
	for i, value := range values {
		var err error
		if value == nil {
			if value, err = source.Get(keys[i][:]); err != nil {
				return err
			}
		}
		if err = visit(decodeHome(keys[i][:], value)); err != nil {
			return err
		}
	}
	return nil
}

// decodeHome reads the record under a key, trusting neither. It is not sound if
// there is none, or if the event does not hash to its id.
func decodeHome(key, value []byte) (record Record, sound bool) {
	if !isHome(key, value) || !hasOwnID(value[recordHeader:]) {
		return Record{}, false
	}
	p := posting{seq: (*homeKey)(key).seq()}
	if key[0] == threadSpace {
		p.home = readHome(key[1:])
	}
	return decodeRecord(p, value), true
}

// hasOwnID survives a record that is shorter than its lengths say, which wire.Packed assumes it is not.
func hasOwnID(event wire.Packed) (sound bool) {
	defer func() { sound = recover() == nil && sound }()
	return event.HasOwnID()
}
