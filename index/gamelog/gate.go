package gamelog

import (
	"context"
	"errors"
	"runtime"
	"sync"
	"time"

	"golang.org/x/sync/semaphore"

	"gamerelay/relay/wire"
)

// Patience is how long work waits for its turn at a Gate.
const Patience = 30 * time.Second

// ErrBusy is returned when a Gate stays full.
var ErrBusy = errors.New("the relay is busy with game logs: try again shortly")

// Gate bounds how many logs are read and worked on at once, since anyone can ask for a huge one.
// It is safe for concurrent use.
type Gate struct {
	places   *semaphore.Weighted
	perGame  int64
	patience time.Duration

	mu     sync.Mutex
	queues map[wire.ID]*gameQueue // of the games that someone is asking for
}

// gameQueue is where the requests for one game wait, so that they do not stand in front of all others.
type gameQueue struct {
	places *semaphore.Weighted
	users  int
}

// NewGate returns a gate with a place for each core, two at least and four at most.
func NewGate() *Gate { return newGate(int64(min(max(runtime.GOMAXPROCS(0), 2), 4)), Patience) }

func newGate(places int64, patience time.Duration) *Gate {
	return &Gate{places: semaphore.NewWeighted(places), perGame: places / 2, patience: patience, queues: map[wire.ID]*gameQueue{}}
}

// Do runs work when its turn comes. It returns ErrBusy if that takes longer than Patience, or the context ends first.
func (g *Gate) Do(ctx context.Context, work func() error) error {
	ctx, cancel := context.WithTimeout(ctx, g.patience)
	defer cancel()
	return inPlace(ctx, g.places, work)
}

// DoGame is Do for work on one game, which gets at most half of the places however often it is asked for.
func (g *Gate) DoGame(ctx context.Context, game wire.ID, work func() error) error {
	ctx, cancel := context.WithTimeout(ctx, g.patience)
	defer cancel()
	queue := g.join(game)
	defer g.leave(game, queue)
	return inPlace(ctx, queue.places, func() error { return g.Do(ctx, work) })
}

func inPlace(ctx context.Context, places *semaphore.Weighted, work func() error) error {
	if places.Acquire(ctx, 1) != nil {
		return ErrBusy
	}
	defer places.Release(1)
	return work()
}

func (g *Gate) join(game wire.ID) *gameQueue {
	g.mu.Lock()
	defer g.mu.Unlock()
	if g.queues[game] == nil {
		g.queues[game] = &gameQueue{places: semaphore.NewWeighted(g.perGame)}
	}
	g.queues[game].users++
	return g.queues[game]
}

func (g *Gate) leave(game wire.ID, queue *gameQueue) {
	g.mu.Lock()
	defer g.mu.Unlock()
	if queue.users--; queue.users == 0 {
		delete(g.queues, game)
	}
}
