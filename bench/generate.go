package main

import (
	"bufio"
	"cmp"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"time"

	"github.com/alecthomas/kong"
	"github.com/nbd-wtf/go-nostr"

	"gamerelay/bench/traffic"
)

// generateOptions is the command line of the generate mode.
type generateOptions struct {
	Events int       `arg:"" help:"How many events to write."`
	Seed   uint64    `default:"1" help:"Seed of the traffic. Different seeds share no event."`
	Until  time.Time `placeholder:"TIME" help:"When the 30 days of play end, as in 2026-01-31T00:00:00Z. Default: now. With it, every run writes the same bytes."`
}

// The community whose games are generated.
const (
	historyLength  = 30 * 24 * time.Hour
	historyGMs     = 20
	historyPlayers = 1000
	gamesASitting  = 4 // between the same players
)

func generate(arguments []string) {
	var options generateOptions
	parser := kong.Must(&options, kong.Name("bench generate"), kong.Description(
		`Write signed NIP-GM games to standard output, one event a line, to time import, export, backup, check and sync.

No event is ephemeral, repeated or superseded, so a relay keeps them all. The last game may be cut short.

    go run ./bench generate 200000 > games.jsonl`))
	_, err := parser.Parse(arguments)
	parser.FatalIfErrorf(err)
	parser.FatalIfErrorf(options.write(os.Stdout))
}

func (o generateOptions) write(w io.Writer) error {
	if o.Events < 1 {
		return errors.New("the number of events must be above 0")
	}
	until := cmp.Or(o.Until, time.Now())
	keys := traffic.New(o.Seed, until)
	c := community{rand.New(rand.NewPCG(o.Seed, 0)), keys.Keys(historyGMs), keys.Keys(historyPlayers), map[string]bool{}}
	out := bufio.NewWriterSize(w, 1<<20)
	for left := o.Events; left > 0; {
		events := c.sit(until.Add(-historyLength / time.Duration(o.Events) * time.Duration(left)))
		events = events[:min(left, len(events))]
		for _, event := range events {
			if _, err := fmt.Fprintln(out, event.String()); err != nil {
				return err
			}
		}
		left -= len(events)
	}
	return out.Flush()
}

// community is the GMs and players who keep meeting.
type community struct {
	random       *rand.Rand
	gms, players []traffic.Key
	announced    map[string]bool // by GM
}

// sit plays a few games between two to four players. Most are of 20 to 80 open moves, and a
// quarter of 5 to 20 sealed rounds.
func (c community) sit(at time.Time) (events []*nostr.Event) {
	options := traffic.GameOptions{GM: c.gms[c.random.IntN(len(c.gms))], NoStatus: true, Rounds: 5 + c.random.IntN(16)}
	if options.Plaintext = c.random.IntN(4) > 0; options.Plaintext {
		options.Rounds *= 4
	}
	for _, player := range c.random.Perm(len(c.players))[:2+c.random.IntN(3)] {
		options.Players = append(options.Players, c.players[player])
	}
	for _, game := range traffic.New(c.random.Uint64(), at).Games(gamesASitting, options) {
		kept := game.Kept()
		if c.announced[game.GM.Public] {
			kept = kept[1:]
		}
		events, c.announced[game.GM.Public] = append(events, kept...), true
	}
	return events
}
