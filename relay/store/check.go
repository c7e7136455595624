package store

import (
	"context"
	"encoding/hex"
	"maps"
	"slices"

	"gamerelay/relay/store/kv"
)

// derivedSpaces names the spaces that a Rebuild vouches for. It leaves all others alone.
func derivedSpaces() map[byte]string {
	return map[byte]string{
		threadSpace: "thread index", kindSpace: "kind index", termSpace: "author and tag index", idSpace: "id index",
		expirySpace: "expiry index", addressSpace: "address memory", seqSpace: "event counter", ViewSpace: "views",
	}
}

// Damage is how one part of the store differs from what its events give.
type Damage struct {
	Part    string `json:"part"`
	Missing int    `json:"missing"` // keys that should be there
	Stray   int    `json:"stray"`   // keys that should not
	Wrong   int    `json:"wrong"`   // keys with another value
	// FirstKey is the first of those keys, in hex.
	FirstKey string `json:"first_key"`
}

// Views is what Compare must know of the keys in ViewSpace.
type Views struct {
	// Name says which view a key belongs to.
	Name func(key []byte) string
	// Comparable lists the keys without what depends on events that have since been removed.
	Comparable func(keys kv.Reader) kv.Listing
}

// Compare returns the damage that the store had when the rebuild began, by name of the part.
func (r *Rebuild) Compare(ctx context.Context, views Views) ([]Damage, error) {
	found := map[string]*Damage{}
	spaces := derivedSpaces()
	err := r.diff(ctx, views.Comparable, func(key, held, derived []byte) error {
		part := spaces[key[0]]
		if key[0] == ViewSpace {
			part = views.Name(key)
		} else if isHome(key, held) || isHome(key, derived) {
			part = "events"
		}
		if found[part] == nil {
			found[part] = &Damage{Part: part, FirstKey: hex.EncodeToString(key)}
		}
		switch {
		case held == nil:
			found[part].Missing++
		case derived == nil:
			found[part].Stray++
		default:
			found[part].Wrong++
		}
		return nil
	})
	var damage []Damage
	for _, part := range slices.Sorted(maps.Keys(found)) {
		damage = append(damage, *found[part])
	}
	return damage, err
}

// diff visits the keys on which the store and the copy disagree. With nil for
// listViews, views are compared byte for byte like all else.
func (r *Rebuild) diff(ctx context.Context, listViews func(kv.Reader) kv.Listing, visit func(key, held, derived []byte) error) error {
	derived := r.scratch.db.Snapshot()
	defer derived.Release()
	for space := range derivedSpaces() {
		list := func(keys kv.Reader) kv.Listing {
			if space == ViewSpace && listViews != nil {
				return listViews(keys)
			}
			return func(visit func(key, value []byte) error) error { return kv.Each(keys, []byte{space}, visit) }
		}
		if err := ctx.Err(); err != nil {
			return err
		}
		if err := kv.Diff(list(r.from), list(derived), visit); err != nil {
			return err
		}
	}
	return nil
}
