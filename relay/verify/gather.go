package verify

import (
	"runtime"
	"sync"
)

// mostUnaccompanied bounds how many callers go on at once after a look for company
// found none. Looking wakes another thread, which an idle relay should seldom pay for.
const mostUnaccompanied = 15

// gathering is the checks of several callers, which the first of them verifies.
type gathering struct {
	checks []Check
	done   chan struct{}
}

// gatherer brings together callers that have few checks each.
type gatherer struct {
	mu      sync.Mutex
	open    *gathering // nil unless its first caller is letting others run
	skip    int        // callers still to go on without looking
	backoff int        // what skip becomes after the next look in vain
}

// VerifyInCompany is Verify for a caller that can wait for others' checks, one
// group at most. With few of its own, it first lets the goroutines that are
// ready to run add theirs, which halves the cost. It waits for no timer.
func (v *Verifier) VerifyInCompany(checks []Check) {
	g, at := v.gatherer.join(checks)
	if g == nil {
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
	if len(checks) == 0 || len(checks) >= worthAnInversion {
		return nil, 0
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.open == nil && r.skip > 0 {
		r.skip--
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
	if len(g.checks) > own {
		r.skip, r.backoff = 0, 0
	} else {
		r.skip, r.backoff = r.backoff, min(2*r.backoff+1, mostUnaccompanied)
	}
}
