package verify

import (
	"runtime"
	"sync"
	"sync/atomic"
)

// looksAfterCompany carries a busy relay over the callers who happen to come alone.
const looksAfterCompany = 4

// gathering is the checks of several callers, which the first of them verifies.
type gathering struct {
	checks []Check
	done   chan struct{}
}

// gatherer brings together callers that have few checks each. Waiting for company
// means going to the back of the scheduler's queue, so a caller does that only if
// another is at work now, or a recent gathering found some.
type gatherer struct {
	mu        sync.Mutex
	open      *gathering // nil unless its first caller is letting others run
	looksLeft int
	alone     atomic.Int32 // callers that are verifying by themselves
}

// VerifyInCompany is Verify for a caller that can wait for up to 63 checks of others.
// With few of its own on a busy Verifier, it first lets the goroutines that are ready
// to run add theirs, which halves the cost. It waits for no timer.
func (v *Verifier) VerifyInCompany(checks []Check) {
	if len(checks) == 0 || len(checks) >= worthAnInversion {
		v.Verify(checks)
		return
	}
	g, at := v.gatherer.join(checks)
	if g == nil {
		v.gatherer.alone.Add(1)
		defer v.gatherer.alone.Add(-1)
		v.Verify(checks)
		return
	}
	if at == 0 {
		v.lead(g, len(checks))
	}
	<-g.done
	copy(checks, g.checks[at:])
}

func (v *Verifier) lead(g *gathering, own int) {
	defer close(g.done)
	runtime.Gosched()
	v.gatherer.end(g, own)
	v.Verify(g.checks)
}

// join returns the gathering that has taken the checks and their place in it, or nil.
func (r *gatherer) join(checks []Check) (g *gathering, at int) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.open == nil && r.looksLeft == 0 && r.alone.Load() == 0 {
		return nil, 0
	}
	if r.open == nil || len(r.open.checks)+len(checks) > groupSize {
		r.open = &gathering{done: make(chan struct{})}
	}
	g, at = r.open, len(r.open.checks)
	g.checks = append(g.checks, checks...)
	return g, at
}

// end closes g to newcomers. Its first caller had brought own checks.
func (r *gatherer) end(g *gathering, own int) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.open == g {
		r.open = nil
	}
	if r.looksLeft = max(r.looksLeft-1, 0); len(g.checks) > own {
		r.looksLeft = looksAfterCompany
	}
}
