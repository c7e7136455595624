package verify

import (
	"runtime"
	"sync"
)

// gatherer lets callers that each have a few checks share one group. The first to
// come steps aside once for the goroutines that are ready to run, and verifies
// whatever they bring. There is no timer, and a caller that is alone does not step aside.
type gatherer struct {
	mu      sync.Mutex
	open    *party // being gathered
	callers int
	crowded bool // lately there has been more than one caller at a time
}

// party is the checks of several callers, verified by the first.
type party struct {
	checks []Check
	done   sync.WaitGroup
}

func (g *gatherer) verify(checks []Check, verifyAll func([]Check)) {
	joined, at := g.join(checks)
	defer g.leave()
	switch {
	case joined == nil:
		verifyAll(checks)
		return
	case at == 0:
		runtime.Gosched()
		g.close(joined, len(checks))
		defer joined.done.Done()
		verifyAll(joined.checks)
	default:
		joined.done.Wait()
	}
	copy(checks, joined.checks[at:])
}

// join returns the party that has taken the checks, if any, and their place in it.
func (g *gatherer) join(checks []Check) (joined *party, at int) {
	g.mu.Lock()
	defer g.mu.Unlock()
	g.callers++
	if g.crowded = g.crowded || g.callers > 1; !g.crowded {
		return nil, 0
	}
	if g.open == nil || len(g.open.checks)+len(checks) > groupSize {
		g.open = new(party)
		g.open.done.Add(1)
	}
	at = len(g.open.checks)
	g.open.checks = append(g.open.checks, checks...)
	return g.open, at
}

func (g *gatherer) close(gathered *party, own int) {
	g.mu.Lock()
	defer g.mu.Unlock()
	if g.open == gathered {
		g.open = nil
	}
	g.crowded = len(gathered.checks) > own
}

func (g *gatherer) leave() {
	g.mu.Lock()
	defer g.mu.Unlock()
	g.callers--
}
