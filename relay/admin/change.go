// Package admin keeps what the operator has decided about keys, events, kinds, addresses
// and the relay's name, and serves NIP-86, through which those decisions are made.
package admin

import (
	"encoding/binary"
	"encoding/json"
	"fmt"
	"slices"
	"time"

	"gamerelay/relay/store"
	"gamerelay/relay/store/kv"
	"gamerelay/relay/wire"
)

// The tables under store.OperatorSpace.
const (
	// d | topic | 0 | subject → Decision as JSON
	decisionTable = 'd'
	// q | created_at 8 | id in hex; signed requests that have been carried out
	requestTable = 'q'
)

// requestMemory is far longer than a signed request is valid, in case the clock is set back.
const requestMemory = time.Hour

// Topic is what sort of thing a decision is about.
type Topic string

// The topics, with the form of their subjects.
const (
	Keys     Topic = "key"     // lowercase hex
	Events   Topic = "event"   // lowercase hex
	Kinds    Topic = "kind"    // decimal
	Networks Topic = "network" // a masked prefix, such as 192.0.2.0/24
	Info     Topic = "info"    // name, description or icon
)

// Decision is the operator's word on one subject. A later one replaces it.
type Decision struct {
	Topic   Topic  `json:"topic"`
	Subject string `json:"subject"`
	// Banned is false for a subject that is expressly allowed.
	Banned bool `json:"banned,omitempty"`
	// Text is the reason, or for Info the value.
	Text string `json:"text,omitempty"`
}

// Change is one step of moderation, complete in itself, so that it can be sent through a log as JSON.
type Change struct {
	// Decide is put into force. The ban of an event also removes it.
	Decide *Decision `json:"decide,omitempty"`
	// Withdraw ends the decision on its subject, provided that the two agree in Banned.
	Withdraw *Decision `json:"withdraw,omitempty"`
	// Erase is the ids of events to remove without banning them.
	Erase []string `json:"erase,omitempty"`
	// Request is the signed request that asked for the change, if one did.
	Request *Request `json:"request,omitempty"`
}

// Request identifies a NIP-98 event.
type Request struct {
	ID        string `json:"id"`
	CreatedAt int64  `json:"created_at"`
}

func (d *Decision) key() []byte {
	return fmt.Appendf([]byte{store.OperatorSpace, decisionTable}, "%s\x00%s", d.Topic, d.Subject)
}

// write carries the change out on disk, unless its request has been carried out before.
func (c Change) write(tx *store.Tx) (replayed bool, err error) {
	if c.Request != nil {
		if replayed, err := c.Request.spend(tx); replayed || err != nil {
			return replayed, err
		}
	}
	if c.Withdraw != nil {
		if err := withdraw(tx, c.Withdraw); err != nil {
			return false, err
		}
	}
	if c.Decide != nil {
		if err := decide(tx, c.Decide); err != nil {
			return false, err
		}
	}
	return false, erase(tx, c.Erase...)
}

func decide(tx *store.Tx, decision *Decision) error {
	value, err := json.Marshal(decision)
	if err != nil {
		return err
	}
	tx.Set(decision.key(), value)
	if decision.Topic == Events && decision.Banned {
		return erase(tx, decision.Subject)
	}
	return nil
}

func withdraw(tx *store.Tx, decision *Decision) error {
	value, err := tx.Get(decision.key())
	if value == nil {
		return err
	}
	var standing Decision
	if err := json.Unmarshal(value, &standing); err != nil {
		return err
	}
	if standing.Banned == decision.Banned {
		tx.Delete(decision.key())
	}
	return nil
}

func erase(tx *store.Tx, ids ...string) error {
	for _, text := range ids {
		id, ok := wire.ParseID(text)
		if !ok {
			return fmt.Errorf("%q is not an event id", text)
		}
		if _, err := tx.Remove(id); err != nil {
			return err
		}
	}
	return nil
}

// spend records the request, and forgets those too old to be accepted again.
func (r *Request) spend(tx *store.Tx) (spentBefore bool, err error) {
	table := []byte{store.OperatorSpace, requestTable}
	key := slices.Concat(table, binary.BigEndian.AppendUint64(nil, uint64(r.CreatedAt)), []byte(r.ID))
	if value, err := tx.Get(key); value != nil || err != nil {
		return true, err
	}
	var stale [][]byte
	err = tx.Scan(kv.Range{Prefix: table}, func(key, _ []byte) bool {
		isStale := int64(binary.BigEndian.Uint64(key[len(table):])) < tx.Now().Add(-requestMemory).Unix()
		if isStale {
			stale = append(stale, slices.Clone(key))
		}
		return isStale
	})
	for _, key := range stale {
		tx.Delete(key)
	}
	tx.Set(key, []byte{})
	return false, err
}
