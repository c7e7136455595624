package main

import (
	"context"
	"fmt"
	"io"
	"runtime"

	"gamerelay/bench/scenario"
	"gamerelay/bench/target"
)

// plan is a checked command line.
type plan struct {
	relays    []target.Relay
	scenarios []scenario.Scenario
	settings  scenario.Settings
	rounds    int
}

// measure runs the scenarios. A relay that fails one still runs the next; an interrupted one is left out.
func (p plan) measure(ctx context.Context, progress io.Writer) report {
	runners := make([]*scenario.Runner, len(p.relays))
	for i, relay := range p.relays {
		runners[i] = &scenario.Runner{Relay: relay, Settings: p.settings}
	}
	r := report{
		Relays: p.relays, Seed: p.settings.Seed, Size: p.settings.Size, Crowd: p.settings.Crowd,
		Rounds: p.rounds, Cores: runtime.NumCPU(),
	}
	for _, s := range p.scenarios {
		result := p.measureScenario(ctx, s, runners, progress)
		if ctx.Err() != nil {
			break
		}
		r.Results = append(r.Results, result)
	}
	return r
}

// measureScenario has the relays take turns in each round, so that a drift in the machine's speed hits both.
func (p plan) measureScenario(ctx context.Context, s scenario.Scenario, runners []*scenario.Runner, progress io.Writer) result {
	res := result{Scenario: s.Name, Figures: []*row{}, Failures: map[string]string{}}
	rounds := p.rounds
	if s.Once {
		rounds = 1
	}
	for round := range rounds {
		for _, runner := range runners {
			name := runner.Relay.Name
			if res.Failures[name] != "" || ctx.Err() != nil {
				continue
			}
			fmt.Fprintf(progress, "%s on %s, round %d of %d\n", s.Name, name, round+1, rounds)
			figures, err := runner.Run(ctx, s, round)
			if err != nil {
				res.Failures[name] = err.Error()
			}
			res.add(name, figures)
		}
	}
	res.summarize(p.relays)
	return res
}
