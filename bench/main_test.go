package main

import (
	"encoding/json"
	"errors"
	"io"
	"regexp"
	"strings"
	"testing"

	"github.com/alecthomas/kong"

	"gamerelay/bench/internal/memrelay"
	"gamerelay/bench/scenario"
	"gamerelay/bench/target"
)

func bench(t *testing.T, arguments string) (string, error) {
	var options options
	if _, err := kong.Must(&options).Parse(strings.Fields(arguments)); err != nil {
		return "", err
	}
	var stdout strings.Builder
	err := run(t.Context(), options, &stdout, io.Discard)
	return stdout.String(), err
}

func TestTwoRelaysSideBySideAsJSON(t *testing.T) {
	out, err := bench(t, "ingest --json --size 0.02 --crowd 0.01 --strict a --relay a="+memrelay.Start(t, memrelay.None)+
		" --relay b="+memrelay.Start(t, memrelay.Peer))
	var got report
	if err := errors.Join(err, json.Unmarshal([]byte(out), &got)); err != nil {
		t.Fatal(err, out)
	}
	if first := got.Results[0].Figures[0]; len(first.Rounds["a"]) != 3 || len(first.Rounds["b"]) != 3 || first.Ratio <= 0 {
		t.Errorf("got %+v", first)
	}
}

func TestAFaultyRelayFailsTheRunAndGetsNoFigures(t *testing.T) {
	out, err := bench(t, "ingest --size 0.02 --crowd 0.01 --relay good="+memrelay.Start(t, memrelay.None)+
		" --relay bad="+memrelay.Start(t, memrelay.DropStored))
	if !errors.Is(err, errFailed) || !strings.Contains(out, "FAILED ingest on bad: read back: lost") ||
		!regexp.MustCompile(`event rate +[\d.]+ /s +- +-\n`).MatchString(out) {
		t.Errorf("got %v and\n%s", err, out)
	}
}

func TestBadCommandLinesNameTheCause(t *testing.T) {
	relay := " --relay a=" + memrelay.Start(t, memrelay.None)
	for arguments, want := range map[string]string{
		"ingest":                   "--relay",
		"--relay a":                "NAME=URL",
		relay + relay:              "a name of its own",
		relay + relay + relay:      "once or twice",
		"--relay a=nonsense":       "not a ws://",
		"--pid b=1" + relay:        `names "b"`,
		"--size 0" + relay:         "--size",
		"--rounds 0" + relay:       "--rounds",
		"sprint" + relay:           `called "sprint"`,
		"turn turn" + relay:        "named twice",
		"--data a=nowhere" + relay: "data folder",
	} {
		if _, err := bench(t, arguments); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", arguments, err, want)
		}
	}
}

func TestRatioOfMediansIsAboveOneWhenTheFirstRelayWins(t *testing.T) {
	var res result
	for relay, values := range map[string][]float64{"a": {90, 10, 20}, "b": {50, 30}} {
		for _, value := range values {
			res.add(relay, []scenario.Figure{
				{Name: "cost", Unit: scenario.Microseconds, Value: value},
				{Name: "rate", Unit: scenario.PerSecond, Value: value},
			})
		}
	}
	res.summarize([]target.Relay{{Name: "a"}, {Name: "b"}})
	if cost, rate := res.Figures[0].Ratio, res.Figures[1].Ratio; cost != 2 || rate != 0.5 {
		t.Errorf("got %g for cost and %g for rate, want 2 and 0.5", cost, rate)
	}
}
