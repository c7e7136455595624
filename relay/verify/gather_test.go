package verify

import (
	"slices"
	"sync"
	"testing"
)

func TestCallersInCompanyGetTheirOwnVerdicts(t *testing.T) {
	want := mixedChecks(t, 11, 240, secretOf(1), secretOf(2))
	got := slices.Clone(want)
	for i := range got {
		got[i].Valid = !got[i].Valid
	}
	v := New(defaultCache)
	// Holding a gathering open makes sure that some callers join one.
	v.gatherer.looksLeft = 1
	first, _ := v.gatherer.join(got[:1])
	var callers sync.WaitGroup
	for share := range slices.Chunk(got[1:], 6) {
		callers.Go(func() {
			v.VerifyInCompany(share[:1])
			v.VerifyInCompany(share[1:])
		})
	}
	for joined := false; !joined; {
		v.gatherer.mu.Lock()
		joined = len(first.checks) > 1
		v.gatherer.mu.Unlock()
	}
	v.lead(first, 1)
	callers.Wait()
	got[0] = first.checks[0]
	for i := range want {
		if got[i] != want[i] {
			t.Errorf("check %d: valid = %t, want %t", i, got[i].Valid, want[i].Valid)
		}
	}
}

func TestAGatheringIsOneGroupAtMost(t *testing.T) {
	r := gatherer{looksLeft: 1}
	first, _ := r.join(make([]Check, 1))
	for range groupSize - 1 {
		r.join(make([]Check, 1))
	}
	if next, at := r.join(make([]Check, 1)); next == first || at != 0 || len(first.checks) != groupSize {
		t.Errorf("the first gathering has %d checks, and one more came at place %d", len(first.checks), at)
	}
}

func TestACallerLooksForCompanyOnlyIfThereHasBeenSome(t *testing.T) {
	var r gatherer
	looks := func() bool {
		g, _ := r.join(make([]Check, 1))
		if g != nil {
			r.end(g, 1)
		}
		return g != nil
	}
	if looks() {
		t.Error("the only caller looked")
	}
	r.alone.Add(1)
	g, _ := r.join(make([]Check, 1))
	if r.alone.Add(-1); g == nil {
		t.Fatal("a caller beside another did not look")
	}
	r.join(make([]Check, 1))
	r.end(g, 1)
	for later := range looksAfterCompany + 2 {
		if got := looks(); got != (later < looksAfterCompany) {
			t.Errorf("after company and %d callers without, looking is %t", later, got)
		}
	}
}
