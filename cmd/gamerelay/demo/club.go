// Package demo fills a relay with something true to look at: a GM and bots that play a card game
// without end, and a few proved puzzles. All of them are ordinary clients of the relay's socket.
package demo

import (
	"context"
	"math/rand/v2"
	"time"

	"golang.org/x/sync/errgroup"

	"gamerelay/bench/traffic"
	"gamerelay/internal/clock"
)

// table is a few bots that keep meeting in a lobby of this name.
type table struct {
	name   string
	mode   mode
	colors []string      // one bot for each; the first creates the lobbies
	linger time.Duration // how long the last bot takes to turn up
}

// tables and the bots' pace set how fast the relay grows.
var tables = []table{
	{"Quick duel", verified, []string{"Amber", "Cobalt"}, time.Second},
	{"Table for three", verified, []string{"Crimson", "Teal", "Ochre"}, 45 * time.Second},
	{"Friendly four", casual, []string{"Indigo", "Lime", "Magenta", "Silver"}, time.Second},
	{"No hurry", verified, []string{"Umber", "Cyan", "Maroon"}, 10 * time.Minute},
}

// Club is everyone who takes part in one demo. Their keys are new, and guard nothing.
type Club struct {
	gm, composer, validator traffic.Key
}

// NewClub returns a club that has not started.
func NewClub() *Club { return &Club{gm: newKey(), composer: newKey(), validator: newKey()} }

func newKey() traffic.Key { return traffic.New(rand.Uint64(), time.Time{}).Key() }

// Flags returns what the relay must be told: whose verdicts to trust, and who may upload a module.
func (c *Club) Flags() []string {
	return []string{"--validator", c.validator.Public, "--publisher", c.composer.Public}
}

// Run plays on the relay at url until ctx ends, which is no error. It calls opened once the puzzles
// are stored and everyone is connected. A refused event or a lost connection ends it with an error.
func (c *Club) Run(ctx context.Context, url string, now clock.Clock, opened func() error) error {
	group, playing := errgroup.WithContext(ctx)
	group.Go(func() error {
		members, err := c.gather(playing, venue{url, now})
		if err != nil {
			return err
		}
		for _, member := range members {
			group.Go(func() error { return member.run(playing) })
		}
		return opened()
	})
	if err := group.Wait(); ctx.Err() == nil {
		return err
	}
	return nil
}

// member is a client that reacts to events until its connection or ctx ends.
type member interface {
	run(ctx context.Context) error
}

// gather has everyone subscribe before anyone acts, so that nobody misses an ephemeral event.
func (c *Club) gather(ctx context.Context, at venue) ([]member, error) {
	if err := c.publishPuzzles(ctx, at); err != nil {
		return nil, err
	}
	var members []member
	var admitted []string
	for _, t := range tables {
		keys := make([]traffic.Key, len(t.colors))
		for seat := range keys {
			keys[seat] = newKey()
			b, err := connectBot(ctx, at, keys[seat], place{t, seat, keys[0].Public, c.gm.Public})
			if err != nil {
				return nil, err
			}
			members, admitted = append(members, b), append(admitted, keys[seat].Public)
		}
	}
	master, err := connectGM(ctx, at, c.gm, admitted)
	return append(members, master), err
}
