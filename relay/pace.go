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
	// forgeryWeight is how many other wasted messages a forged signature counts as.
	forgeryWeight = 10
	// rationing is how much more the bytes of a Rationed event count.
	rationing = 64
)

var errConnectionEnding = errors.New("the connection is ending")

// weight is how many events of a rate budget the event takes.
func weight(event *wire.Event) int { return 1 + len(event.Tags)/tagsPerEvent }

// spend charges the address, and stops reading while it is over budget. It reports whether
// that has lasted too long, with this connection a cause of it. It is for the connection's goroutine.
func (c *connection) spend(budget limit.Budget, amount int) (refuse bool) {
	now := c.relay.Clock.Now()
	charge := c.relay.addresses.Spend(c.address, budget, amount, &c.settings.Rates, now)
	if c.pause += charge.Wait; c.pause >= shortestPause {
		c.submit()
		c.flush()
		c.sleep(c.pause)
		c.pause = 0
	}
	return (budget == limit.Events || budget == limit.Queries) && c.isHeavy(amount, c.settings.Rates[budget], now) && charge.Refuse
}

// isHeavy counts what the connection itself asks, and reports whether that is
// more than a fiftieth of its address's rate. A game's client stays far below.
func (c *connection) isHeavy(amount, rate int, now time.Time) bool {
	if now.Sub(c.countedSince) > limit.Patience {
		c.counted, c.countedSince = c.counted/4, now
	}
	c.counted += amount
	return c.counted*50 > rate*int(limit.Patience/time.Second)
}

// cores bounds how many goroutines do one sort of work at once.
type cores chan struct{}

// take waits its turn for a core, and returns how to give it back.
func (c cores) take() (done func()) {
	c <- struct{}{}
	return func() { <-c }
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
		defer c.relay.heavyWork.take()()
	}
	err := query.Step(yield)
	charge := c.relay.addresses.Spend(c.address, limit.Work, query.Work()-before, &c.relay.settings.Load().Rates, c.relay.Clock.Now())
	c.scanPause.Add(int64(charge.Wait))
	return err
}
