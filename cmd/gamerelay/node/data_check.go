package node

import (
	"encoding/json"
	"errors"
	"net/http"
	"time"

	"gamerelay/index"
	"gamerelay/index/keyspace"
	"gamerelay/relay/cluster"
	"gamerelay/relay/store"
)

// CheckReport is the state of a check. The last one sent is its result.
type CheckReport struct {
	Events   int            `json:"events"`
	Read     int            `json:"read"` // of the events, so far
	Damage   []store.Damage `json:"damage"`
	Repaired bool           `json:"repaired"`
}

// NewEpoch voids the change cursors that were given out before a repair or a
// restore. It reads the system's clock, since only a new number matters.
func NewEpoch(tx *store.Tx) { keyspace.SetEpoch(tx, uint64(time.Now().UnixNano())) }

// Restored finishes a restore. The copy is a relay of its own, also if its original was a cluster's node.
func Restored(tx *store.Tx) {
	NewEpoch(tx)
	cluster.Leave(tx)
}

func (n *Node) check(w http.ResponseWriter, r *http.Request) (err error) {
	if err := n.DB.Scrub(); err != nil {
		return err
	}
	repair := r.URL.Query().Get("repair") == "true"
	if repair && n.member {
		return errors.New("a cluster node's folder cannot be repaired in place; stop the node and empty the folder, and it catches up by itself")
	}
	rebuild, err := n.Store.Rebuild(r.Context(), store.RebuildOptions{
		Projections: index.Projections,
		Progress: func(read, events int) error {
			if n.freeDisk() < int64(n.Settings().DiskReserve) {
				return errors.New("free disk is below --disk-reserve; a check needs room for a second copy of the data")
			}
			return report(w, CheckReport{Events: events, Read: read})
		},
	})
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, rebuild.Close()) }()
	result := CheckReport{Events: rebuild.Events, Read: rebuild.Events, Repaired: repair}
	if result.Damage, err = rebuild.Compare(r.Context(), index.Views()); err != nil {
		return err
	}
	if result.Repaired {
		if err := rebuild.Repair(r.Context(), NewEpoch); err != nil {
			return err
		}
		n.Log.Info("rebuilt the indexes", "events", result.Events, "damaged_parts", len(result.Damage))
	}
	return report(w, result)
}

// report sends one line of a stream at once.
func report[T CheckReport | ImportReport](w http.ResponseWriter, line T) error {
	if err := json.NewEncoder(w).Encode(line); err != nil {
		return err
	}
	return http.NewResponseController(w).Flush()
}
