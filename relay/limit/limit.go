// Package limit keeps what each client address may use, in bounded tables.
package limit

import (
	"net/netip"
	"sync"
	"time"

	"gamerelay/internal/recent"
)

// Budget is one of the allowances that every address has. They are separate so
// that spending one, on a flood say, leaves the others whole.
type Budget uint8

// The budgets of an address.
const (
	Events     Budget = iota // new events
	GameEvents               // new events by the GM or a player of a held game
	Waste                    // messages that are malformed, forged, refused or repeated
	Bytes                    // received
	Queries                  // over the socket
	Work                     // of answering queries, in the units of store.Query.Work
	Requests                 // over HTTP
	budgetCount
)

// Rates is how fast each budget refills, per second. Zero means no limit.
type Rates [budgetCount]int

const (
	// Burst is how many seconds' worth of a budget an address can save up.
	Burst = 5 * time.Second
	// Patience is how long an address is only slowed before it is refused too.
	Patience = 5 * time.Second
	// tracked addresses are remembered; one that is forgotten starts afresh.
	tracked = 1 << 15
)

// bucket is a token bucket kept as the time at which it will be full again.
type bucket struct {
	fullAt    time.Time
	overSince time.Time // zero while within budget
}

// Table holds the budgets and open connections of addresses. It is safe for concurrent use.
type Table struct {
	mu        sync.Mutex
	buckets   *recent.Map[netip.Addr, *[budgetCount]bucket]
	holdings  map[netip.Addr]*holding // of the addresses that are connected
	connected int
}

// NewTable returns an empty table.
func NewTable() *Table {
	return &Table{buckets: recent.New[netip.Addr, *[budgetCount]bucket](tracked), holdings: map[netip.Addr]*holding{}}
}

// network merges the addresses of an IPv6 /64, since one subscriber has them all.
func network(address netip.Addr) netip.Addr {
	if address.Is6() {
		return netip.PrefixFrom(address, 64).Masked().Addr()
	}
	return address
}

// Charge is the answer to spending from a budget.
type Charge struct {
	// Wait is how long the client must pause. It is in proportion to its own amount,
	// so that a neighbour's flood does not make a modest client wait out all the debt.
	Wait time.Duration
	// Refuse is set once it has been over budget for longer than Patience. It
	// stays set until the client eases off enough to save a tenth of its burst.
	Refuse bool
}

// Spend takes an amount from a budget, going into debt if need be.
func (t *Table) Spend(address netip.Addr, budget Budget, amount int, rates *Rates, now time.Time) Charge {
	return t.spend(address, budget, amount, rates, now, true)
}

// TrySpend is Spend for a caller that cannot slow its client, and refuses when Wait is positive. It runs up no debt.
func (t *Table) TrySpend(address netip.Addr, budget Budget, rates *Rates, now time.Time) Charge {
	return t.spend(address, budget, 1, rates, now, false)
}

func (t *Table) spend(address netip.Addr, budget Budget, amount int, rates *Rates, now time.Time, onCredit bool) Charge {
	if rates[budget] == 0 || amount <= 0 {
		return Charge{}
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	buckets, known := t.buckets.Get(network(address))
	if !known {
		buckets = new([budgetCount]bucket)
		t.buckets.Put(network(address), buckets)
	}
	b := &buckets[budget]
	cost := time.Duration(amount) * time.Second / time.Duration(rates[budget])
	spent := max(b.fullAt.Sub(now), 0) + cost
	wait := spent - Burst
	if onCredit || wait <= 0 {
		b.fullAt = now.Add(spent)
	}
	switch {
	case wait < -Burst/10:
		b.overSince = time.Time{}
	case wait > 0 && b.overSince.IsZero():
		b.overSince = now
	}
	// Those who are paused share the rate; at twice their share, the debt shrinks.
	if h := t.holdings[network(address)]; h != nil && onCredit {
		wait = min(wait, 2*cost*time.Duration(h.paused+1))
	}
	return Charge{Wait: max(wait, 0), Refuse: !b.overSince.IsZero() && now.Sub(b.overSince) > Patience}
}
