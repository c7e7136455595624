package gamelog

import (
	"errors"
	"testing"
	"time"

	"golang.org/x/sync/semaphore"
)

func TestAFullGateTurnsWorkAway(t *testing.T) {
	gate := &Gate{semaphore.NewWeighted(1), time.Minute}
	done := errors.New("done")
	work := func() error { return done }
	impatient := &Gate{gate.places, time.Millisecond}
	if err := gate.Do(t.Context(), func() error { return impatient.Do(t.Context(), work) }); !errors.Is(err, ErrBusy) {
		t.Errorf("while full: %v", err)
	}
	if err := gate.Do(t.Context(), work); !errors.Is(err, done) {
		t.Errorf("once free: %v", err)
	}
}
