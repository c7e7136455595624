package main

import (
	"errors"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"time"

	"gamerelay/bench/scenario"
	"gamerelay/bench/target"
)

// options is the command line.
type options struct {
	Scenarios []string `arg:"" optional:"" name:"scenario" help:"Scenarios to run, in this order. Default: all but those marked *."`

	Relay  []string          `required:"" sep:"none" placeholder:"NAME=URL" help:"A relay on loopback. Give two to compare them."`
	PID    map[string]int    `name:"pid" placeholder:"NAME=PID" help:"The relay's process, for CPU and memory (Linux)."`
	Data   map[string]string `mapsep:"none" placeholder:"NAME=DIR" help:"The relay's data folder, for disk use. It is only measured."`
	Strict []string          `placeholder:"NAME" help:"Hold the relay to gamerelay's guarantees too: logs whole and in play order without a limit, EOSE saying finish, live events in the order sent even within a second."`

	Size    float64       `default:"1" help:"Scale the number of events and queries; 10 makes an archive of 2 million."`
	Crowd   float64       `default:"1" help:"Scale the number of connections, simultaneous games and subscriptions."`
	Rounds  int           `default:"3" help:"Rounds of each scenario, the relays taking turns. Figures are medians."`
	Quick   bool          `help:"One round at a fiftieth of the size and a tenth of the crowd: a check, not a measurement."`
	Seed    uint64        `placeholder:"N" help:"Seed of the traffic. Default: random, so that a relay never sees an event twice."`
	Timeout time.Duration `default:"30s" help:"How long a relay may stay silent before what it owes counts as lost."`
	JSON    bool          `name:"json" help:"Print JSON, with every round's figures, instead of a table."`
}

func description() string {
	var text strings.Builder
	text.WriteString(`Put NIP-GM game traffic on one or two Nostr relays on this machine, and report what it costs.

Events are signed before the clock starts. The exit status is not 0 if a relay refused, lost, doubled, altered or reordered one. History and OKs may come in any order unless --strict says more.

    go run ./bench --relay a=ws://127.0.0.1:7447 --quick
    go run ./bench ingest turn replay \
      --relay a=ws://127.0.0.1:7447 --pid a=4100 --data a=./data --strict a \
      --relay b=ws://127.0.0.1:7777 --pid b=4200

Use a relay whose data you can throw away: the games stay in it. Turn its rate limits off, and let it take 150 KB events and return 5,000 for a filter. Measure idle and footprint each on a newly started, empty relay. CPU is left out when the relay used under 50 ms, and a series of round trips stops after 5 s.

Scenarios:

`)
	for _, s := range scenario.All() {
		if s.OnRequest {
			s.Name += " *"
		}
		fmt.Fprintf(&text, "    %-13s %s\n", s.Name, s.Summary)
	}
	text.WriteString(`
Those marked * run only when named, and need a relay that asks no proof of work (--min-pow 0).

To write games as JSON lines instead, see: go run ./bench generate --help`)
	return text.String()
}

func (o options) plan() (plan, error) {
	if !(o.Size > 0 && o.Size <= 100 && o.Crowd > 0 && o.Crowd <= 100) {
		return plan{}, errors.New("--size and --crowd must be above 0 and at most 100")
	}
	if o.Rounds < 1 || o.Timeout <= 0 {
		return plan{}, errors.New("--rounds and --timeout must be above 0")
	}
	if o.Quick {
		o.Size, o.Crowd, o.Rounds = o.Size/50, o.Crowd/10, 1
	}
	if o.Seed == 0 {
		o.Seed = uint64(rand.Uint32())
	}
	relays, err := o.relays()
	if err != nil {
		return plan{}, err
	}
	scenarios, err := o.scenarios()
	settings := scenario.Settings{Seed: o.Seed, Size: o.Size, Crowd: o.Crowd, Timeout: o.Timeout}
	return plan{relays: relays, scenarios: scenarios, settings: settings, rounds: o.Rounds}, err
}

func (o options) relays() ([]target.Relay, error) {
	if len(o.Relay) > 2 {
		return nil, errors.New("give --relay once or twice")
	}
	var relays []target.Relay
	known := map[string]bool{}
	for _, flag := range o.Relay {
		name, url, named := strings.Cut(flag, "=")
		if !named || name == "" || known[name] {
			return nil, fmt.Errorf("--relay %q: want NAME=URL, with a name of its own", flag)
		}
		relay := target.Relay{Name: name, URL: url, PID: o.PID[name], DataDir: o.Data[name], Strict: slices.Contains(o.Strict, name)}
		if err := relay.Check(); err != nil {
			return nil, fmt.Errorf("relay %q: %w", name, err)
		}
		relays, known[name] = append(relays, relay), true
	}
	for _, name := range slices.Concat(slices.Sorted(maps.Keys(o.PID)), slices.Sorted(maps.Keys(o.Data)), o.Strict) {
		if !known[name] {
			return nil, fmt.Errorf("--pid, --data or --strict names %q, but no --relay does", name)
		}
	}
	return relays, nil
}

func (o options) scenarios() ([]scenario.Scenario, error) {
	all := scenario.All()
	if len(o.Scenarios) == 0 {
		return slices.DeleteFunc(all, func(s scenario.Scenario) bool { return s.OnRequest }), nil
	}
	var chosen []scenario.Scenario
	for position, name := range o.Scenarios {
		i := slices.IndexFunc(all, func(s scenario.Scenario) bool { return s.Name == name })
		if i < 0 {
			return nil, fmt.Errorf("no scenario is called %q; --help lists them", name)
		}
		if slices.Index(o.Scenarios, name) < position {
			return nil, fmt.Errorf("scenario %q is named twice; --rounds repeats it", name)
		}
		chosen = append(chosen, all[i])
	}
	return chosen, nil
}
