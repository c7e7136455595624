package admin

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"net/netip"
	"slices"
	"strconv"
	"sync"
	"time"

	"gamerelay/relay/store"
	"gamerelay/relay/store/kv"
)

// ErrReplayed refuses a change whose signed request has been carried out before.
var ErrReplayed = errors.New("this signed request has been carried out already; sign a new one")

// Ledger is the decisions in force: kept in the store, and read from memory. It is safe for
// concurrent use, and its reads may be made in the store's writer.
type Ledger struct {
	store *store.Store

	mu        sync.RWMutex
	decisions map[Topic]map[string]Decision
	// prefixLengths has the length of every blocked network, so a look-up tries only those.
	prefixLengths map[int]bool
}

// Open reads the decisions that the store holds.
func Open(events *store.Store) (*Ledger, error) {
	l := &Ledger{store: events, decisions: map[Topic]map[string]Decision{}, prefixLengths: map[int]bool{}}
	snapshot := events.Snapshot()
	defer snapshot.Release()
	var malformed error
	err := snapshot.Scan(kv.Range{Prefix: []byte{store.OperatorSpace, decisionTable}}, func(_, value []byte) bool {
		var decision Decision
		if malformed = json.Unmarshal(value, &decision); malformed == nil {
			l.remember(decision)
		}
		return malformed == nil
	})
	if err := errors.Join(err, malformed); err != nil {
		return nil, fmt.Errorf("read the operator's decisions: %w", err)
	}
	return l, nil
}

// Apply is the only way decisions change. It makes one commit, which holds the removals too, and
// is in force for the next commit. Given the same state, changes and times it has the same effect.
func (l *Ledger) Apply(change Change, at time.Time) error {
	data, err := json.Marshal(change)
	if err != nil {
		return err
	}
	var replayed bool
	write := l.write(change, &replayed)
	write.Received, write.Command = at, &store.Command{Name: Command, Data: data}
	if l.store.Apply(write); write.Err == nil && replayed {
		return ErrReplayed
	}
	return write.Err
}

// Command names a Change in a store.Log.
const Command = "moderate"

// Decode returns the write for a change that Apply has sent through a store.Log, here or on another node.
func (l *Ledger) Decode(data []byte) (*store.Write, error) {
	var change Change
	if err := json.Unmarshal(data, &change); err != nil {
		return nil, err
	}
	return l.write(change, new(bool)), nil
}

func (l *Ledger) write(change Change, replayed *bool) *store.Write {
	return &store.Write{
		Update: func(tx *store.Tx) (err error) {
			*replayed, err = change.write(tx)
			return err
		},
		// Done runs before the writer takes anything else, so no banned event can slip in between.
		Done: func(w *store.Write) {
			if w.Err == nil && !*replayed {
				l.follow(change)
			}
		},
	}
}

func (l *Ledger) follow(change Change) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if d := change.Withdraw; d != nil && l.decisions[d.Topic][d.Subject].Banned == d.Banned {
		delete(l.decisions[d.Topic], d.Subject)
	}
	if change.Decide != nil {
		l.remember(*change.Decide)
	}
}

func (l *Ledger) remember(decision Decision) {
	if l.decisions[decision.Topic] == nil {
		l.decisions[decision.Topic] = map[string]Decision{}
	}
	l.decisions[decision.Topic][decision.Subject] = decision
	if network, err := netip.ParsePrefix(decision.Subject); err == nil {
		l.prefixLengths[network.Bits()] = true
	}
}

// Find returns the decision on a subject, if there is one.
func (l *Ledger) Find(topic Topic, subject string) (Decision, bool) {
	l.mu.RLock()
	defer l.mu.RUnlock()
	decision, found := l.decisions[topic][subject]
	return decision, found
}

// IsBanned reports whether the subject is banned.
func (l *Ledger) IsBanned(topic Topic, subject string) bool {
	decision, _ := l.Find(topic, subject)
	return decision.Banned
}

// IsAllowed reports whether the subject is expressly allowed.
func (l *Ledger) IsAllowed(topic Topic, subject string) bool {
	decision, found := l.Find(topic, subject)
	return found && !decision.Banned
}

// List returns the decisions on a topic, in the order of their subjects.
func (l *Ledger) List(topic Topic) []Decision {
	l.mu.RLock()
	decisions := slices.Collect(maps.Values(l.decisions[topic]))
	l.mu.RUnlock()
	slices.SortFunc(decisions, func(a, b Decision) int { return cmp.Compare(a.Subject, b.Subject) })
	return decisions
}

// Kinds says, for each kind that has been decided on, whether it is admitted.
func (l *Ledger) Kinds() map[int]bool {
	admitted := map[int]bool{}
	for _, decision := range l.List(Kinds) {
		if kind, err := strconv.Atoi(decision.Subject); err == nil {
			admitted[kind] = !decision.Banned
		}
	}
	return admitted
}

// Blocking returns a blocked network that holds the address, if there is one.
func (l *Ledger) Blocking(address netip.Addr) (network netip.Prefix, blocked bool) {
	l.mu.RLock()
	defer l.mu.RUnlock()
	for bits := range l.prefixLengths {
		// The error is for a length of the other address family.
		if network, err := address.Prefix(bits); err == nil && l.decisions[Networks][network.String()].Banned {
			return network, true
		}
	}
	return netip.Prefix{}, false
}
