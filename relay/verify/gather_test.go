package verify

import (
	"sync"
	"testing"
)

func TestGatheredCallersEachGetTheirOwnVerdicts(t *testing.T) {
	const callers = 3 * groupSize
	var g gatherer
	var wg sync.WaitGroup
	var mu sync.Mutex
	largest := 0
	inside, release := make(chan struct{}), make(chan struct{})
	wg.Go(func() { g.verify(make([]Check, 1), func([]Check) { close(inside); <-release }) })
	<-inside

	var crowd sync.WaitGroup
	start := make(chan struct{})
	for caller := range callers {
		crowd.Go(func() {
			checks := []Check{{Message: [32]byte{byte(caller)}}, {Message: [32]byte{byte(caller + 1)}}}
			<-start
			g.verify(checks, func(all []Check) {
				for i := range all {
					all[i].Valid = all[i].Message[0]%3 == 0
				}
				mu.Lock()
				defer mu.Unlock()
				largest = max(largest, len(all))
			})
			for i, c := range checks {
				if int(c.Message[0]) != caller+i || c.Valid != ((caller+i)%3 == 0) {
					t.Errorf("caller %d got back message %d, valid %v", caller, c.Message[0], c.Valid)
				}
			}
		})
	}
	close(start)
	crowd.Wait()
	close(release)
	wg.Wait()
	if largest <= 2 || largest > groupSize {
		t.Errorf("the largest party had %d checks, want several callers' and at most %d", largest, groupSize)
	}
}
