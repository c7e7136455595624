package main

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"gamerelay/bench/scenario"
	"gamerelay/bench/target"
)

// rudeOptions is the command line of the rude mode.
type rudeOptions struct {
	Options   options       `embed:""`
	MaxOK     time.Duration `name:"max-ok" default:"100ms" help:"The game's OKs must take less, at p99."`
	MaxMemory int64         `default:"512" placeholder:"MIB" help:"The most anonymous memory that the relay may have resident."`
}

func rudeDescription() string {
	var text strings.Builder
	text.WriteString(`Play a game on a gamerelay on this machine, first alone and then beside rude clients. Fail if the game is refused, disconnected or kept waiting, or if the relay takes too much memory.

    gamerelay serve --data "$(mktemp -d)" &
    go run ./bench rude --relay a=ws://127.0.0.1:7447 --pid a=$!

Leave the relay's rate limits on. The rude clients claim addresses in X-Forwarded-For, which it believes from loopback. Both processes need over 10,000 open files. A scenario's memory includes what earlier ones left, so measure each on a new relay.

Scenarios, all of them by default:

`)
	for _, s := range scenario.Rude(scenario.Bounds{}) {
		fmt.Fprintf(&text, "    %-16s %s\n", s.Name, s.Summary)
	}
	return text.String()
}

func (o rudeOptions) wantsJSON() bool { return o.Options.JSON }

func (o rudeOptions) plan() (plan, error) {
	names := o.Options.Scenarios
	o.Options.Scenarios = nil
	p, err := o.Options.plan()
	if err != nil {
		return p, err
	}
	if slices.ContainsFunc(p.relays, func(relay target.Relay) bool { return relay.PID == 0 }) {
		return p, errors.New("give each relay's --pid, so that its memory can be measured")
	}
	p.rounds, p.scenarios = 1, scenario.Rude(scenario.Bounds{OK: o.MaxOK, MemoryBytes: o.MaxMemory << 20})
	for _, name := range names {
		if !slices.ContainsFunc(p.scenarios, func(s scenario.Scenario) bool { return s.Name == name }) {
			return p, fmt.Errorf("no rude scenario is called %q; --help lists them", name)
		}
	}
	if len(names) > 0 {
		p.scenarios = slices.DeleteFunc(p.scenarios, func(s scenario.Scenario) bool { return !slices.Contains(names, s.Name) })
	}
	return p, nil
}
