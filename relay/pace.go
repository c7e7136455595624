package relay

import (
	"errors"
	"time"

	"gamerelay/relay/limit"
	"gamerelay/relay/store"
	"gamerelay/relay/wire"
)

const (
	// shortestPause is worth a timer. Shorter ones add up until they are.
	shortestPause = 5 * time.Millisecond
	// longScan is the work from which a query takes turns with other long ones. A game's log stays well below.
	longScan = 1 << 16
	// tagsPerEvent is how many tags cost the store about as much as a whole event.
	tagsPerEvent = 8
	// rationing is how much more the bytes of a Rationed event count.
	rationing = 64
)

var errConnectionEnding = errors.New("the connection is ending")

// weight is how many events of a rate budget the event takes.
func weight(event *wire.Event) int { return 1 + len(event.Tags)/tagsPerEvent }

// spend charges the address, and stops reading while it is over budget. It
// reports whether the address has been so for too long. It is for the connection's goroutine.
func (c *connection) spend(budget limit.Budget, amount int) (refuse bool) {
	charge := c.relay.addresses.Spend(c.address, budget, amount, &c.settings.Rates, c.relay.Clock.Now())
	if c.pause += charge.Wait; c.pause >= shortestPause {
		c.submit()
		c.flush()
		c.sleep(c.pause)
		c.pause = 0
	}
	return charge.Refuse
}

func (c *connection) sleep(d time.Duration) {
	c.relay.Metrics.Throttled.Add(d.Seconds())
	c.relay.addresses.Pause(c.address, 1)
	defer c.relay.addresses.Pause(c.address, -1)
	select {
	case <-c.relay.Clock.After(d):
	case <-c.socket.Ending():
	}
}

// step runs one step of a query for the client, and charges its address for the
// work. What that owes is waited out before the next step, of this query or another.
func (c *connection) step(query *store.Query, yield func(store.Record) bool) error {
	if time.Duration(c.scanPause.Load()) >= shortestPause {
		c.sleep(time.Duration(c.scanPause.Swap(0)))
	}
	select {
	case <-c.socket.Ending():
		return errConnectionEnding
	default:
	}
	before := query.Work()
	if before >= longScan {
		c.relay.longScans <- struct{}{}
		defer func() { <-c.relay.longScans }()
	}
	err := query.Step(yield)
	charge := c.relay.addresses.Spend(c.address, limit.Work, query.Work()-before, &c.relay.settings.Load().Rates, c.relay.Clock.Now())
	c.scanPause.Add(int64(charge.Wait))
	return err
}
