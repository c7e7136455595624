package gamelog

import (
	"errors"
	"testing"
	"testing/synctest"
	"time"

	"gamerelay/relay/wire"
)

func TestOneGameCannotFillTheGate(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		const crowd, each = 20, 4 * time.Second
		gate, results := newGate(2, Patience), make(chan error)
		for range crowd {
			go func() { results <- gate.DoGame(t.Context(), wire.ID{1}, func() error { time.Sleep(each); return nil }) }()
		}
		synctest.Wait()
		asked, done := time.Now(), errors.New("done")
		if err := gate.DoGame(t.Context(), wire.ID{2}, func() error { return done }); !errors.Is(err, done) || time.Since(asked) > 0 {
			t.Errorf("another game got %v after %v", err, time.Since(asked))
		}
		served := 0
		for range crowd {
			if err := <-results; err == nil {
				served++
			} else if !errors.Is(err, ErrBusy) {
				t.Error(err)
			}
		}
		if want := int(Patience/each) + 1; served != want || len(gate.queues) != 0 {
			t.Errorf("served %d, want %d; %d queues are left", served, want, len(gate.queues))
		}
	})
}

func TestWorkWaitsForAPlace(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		gate, results, began := newGate(2, Patience), make(chan error), time.Now()
		for game := range byte(20) {
			go func() {
				results <- gate.DoGame(t.Context(), wire.ID{game}, func() error { time.Sleep(time.Second); return nil })
			}()
		}
		for range 20 {
			if err := <-results; err != nil {
				t.Error(err)
			}
		}
		if took := time.Since(began); took != 10*time.Second {
			t.Errorf("twenty seconds of work took %v in two places", took)
		}
	})
}
