package main

import (
	"errors"
	"os"
	"strings"

	"gamerelay/bench/scenario"
)

// soakOptions is the command line of the soak mode.
type soakOptions struct {
	Options options `embed:""`
	Metrics string  `required:"" placeholder:"URL" help:"The relay's metrics listener, on loopback."`
}

const soakDescription = `Put 20 minutes of light, mixed traffic on a new gamerelay, and fail unless its heap, goroutines and open files stay flat. The store's table files, which grow with the data, are not counted.

The first half lets the bounded caches fill; then the medians of the last two quarters are compared. --size scales the length, so a short soak may fail on caches that are still filling.

    go run ./bench soak --relay a=ws://127.0.0.1:7447 --metrics http://127.0.0.1:7448`

func (o soakOptions) wantsJSON() bool { return o.Options.JSON }

func (o soakOptions) plan() (plan, error) {
	if len(o.Options.Relay) > 1 || len(o.Options.Scenarios) > 0 {
		return plan{}, errors.New("a soak takes one --relay and no scenario")
	}
	p, err := o.Options.plan()
	p.rounds, p.scenarios = 1, []scenario.Scenario{scenario.Soak(strings.TrimSuffix(o.Metrics, "/"), os.Stderr)}
	return p, err
}
