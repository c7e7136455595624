package gamelog

import (
	"context"
	"errors"
	"runtime"
	"time"

	"golang.org/x/sync/semaphore"
)

// ErrBusy is returned when a Gate stays full.
var ErrBusy = errors.New("the relay is busy with other games' logs: try again shortly")

// Gate bounds how many logs are read and worked on at once, since anyone can ask for a huge one.
// It is safe for concurrent use.
type Gate struct {
	places   *semaphore.Weighted
	patience time.Duration
}

// NewGate returns a gate with a place for every second core, and four at most.
func NewGate() *Gate {
	return &Gate{semaphore.NewWeighted(int64(min(max(runtime.GOMAXPROCS(0)/2, 1), 4))), 5 * time.Second}
}

// Do runs work when its turn comes. It returns ErrBusy if that takes five seconds, or the context ends first.
func (g *Gate) Do(ctx context.Context, work func() error) error {
	ctx, cancel := context.WithTimeout(ctx, g.patience)
	defer cancel()
	if g.places.Acquire(ctx, 1) != nil {
		return ErrBusy
	}
	defer g.places.Release(1)
	return work()
}
