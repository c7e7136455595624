package store

import (
	"bytes"
	"context"
	"slices"
)

// corrections holds the right value of each key that is wrong; nil deletes it.
type corrections map[string][]byte

// Repair makes the store equal to the copy, with all that it has taken in since,
// in one commit of which finish is the last step. So readers and a crash see all
// of the repair or none. It needs memory for the keys that it changes.
func (r *Rebuild) Repair(ctx context.Context, finish func(*Tx)) error {
	fixes := corrections{}
	err := r.diff(ctx, nil, func(key, _, derived []byte) error {
		fixes[string(key)] = slices.Clone(derived)
		return nil
	})
	if err != nil {
		return err
	}
	// Each round is shorter than the last, and only the final one holds up the writer.
	const rounds = 3
	for range rounds {
		if err := ctx.Err(); err != nil {
			return err
		}
		if err := r.revise(fixes); err != nil {
			return err
		}
	}
	s := r.live
	w := &Write{Update: func(tx *Tx) error {
		if err := r.revise(fixes); err != nil {
			return err
		}
		fixes.apply(tx)
		tx.lastSeq = max(tx.lastSeq, r.scratch.lastSeq)
		tx.nextExpiry = min(tx.nextExpiry, r.scratch.nextExpiry.Load())
		finish(tx)
		return nil
	}}
	// What the writer and its projections keep in memory came from the damaged keys.
	w.Done = func(*Write) {
		if w.Err == nil {
			s.options.Projections = r.options.Projections()
			s.permanent.forgetAll()
		}
	}
	s.Apply(w)
	return w.Err
}

// revise brings the copy and the corrections up to the store's last commit.
func (r *Rebuild) revise(fixes corrections) error {
	spaces := derivedSpaces()
	changed := map[string]struct{}{}
	err := r.catchUp(r.live.db.Snapshot(), func(key []byte) error {
		if spaces[key[0]] != "" {
			changed[string(key)] = struct{}{}
		}
		return nil
	})
	if err != nil {
		return err
	}
	copied := r.scratch.db.Snapshot()
	defer copied.Release()
	for key := range changed {
		held, err := r.from.Get([]byte(key))
		if err != nil {
			return err
		}
		derived, err := copied.Get([]byte(key))
		if err != nil {
			return err
		}
		if fixes[key] = derived; bytes.Equal(held, derived) && (held == nil) == (derived == nil) {
			delete(fixes, key)
		}
	}
	return nil
}

func (c corrections) apply(tx *Tx) {
	for key, value := range c {
		if value == nil {
			tx.Delete([]byte(key))
		} else {
			tx.Set([]byte(key), value)
		}
	}
}
