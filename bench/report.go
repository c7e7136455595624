package main

import (
	"encoding/json"
	"fmt"
	"io"
	"math"
	"slices"
	"strings"
	"text/tabwriter"

	"gamerelay/bench/scenario"
	"gamerelay/bench/target"
)

// report is the outcome of a run, in the shape that --json prints.
type report struct {
	Relays  []target.Relay `json:"relays"`
	Seed    uint64         `json:"seed"`
	Size    float64        `json:"size"`
	Crowd   float64        `json:"crowd"`
	Rounds  int            `json:"rounds"`
	Cores   int            `json:"cores"`
	Results []result       `json:"results"`
}

// result is one scenario. Its maps, and those of its rows, are keyed by the relay's name.
type result struct {
	Scenario string            `json:"scenario"`
	Figures  []*row            `json:"figures"`
	Failures map[string]string `json:"failures,omitempty"`
}

type row struct {
	Name   string               `json:"name"`
	Unit   scenario.Unit        `json:"unit"`
	Median map[string]float64   `json:"median"`
	Rounds map[string][]float64 `json:"rounds"`
	// Ratio is how many times better the first relay did than the second, so below 1 it did worse.
	Ratio float64 `json:"ratio,omitempty"`
}

func (r *result) add(relay string, figures []scenario.Figure) {
	for _, figure := range figures {
		i := slices.IndexFunc(r.Figures, func(row *row) bool { return row.Name == figure.Name })
		if i < 0 {
			i = len(r.Figures)
			r.Figures = append(r.Figures, &row{
				Name: figure.Name, Unit: figure.Unit, Median: map[string]float64{}, Rounds: map[string][]float64{},
			})
		}
		r.Figures[i].Rounds[relay] = append(r.Figures[i].Rounds[relay], figure.Value)
	}
}

// summarize fills in medians and ratios. A relay that failed any round gets neither.
func (r *result) summarize(relays []target.Relay) {
	for _, row := range r.Figures {
		for relay, values := range row.Rounds {
			if r.Failures[relay] == "" {
				sorted := slices.Sorted(slices.Values(values))
				row.Median[relay] = (sorted[(len(sorted)-1)/2] + sorted[len(sorted)/2]) / 2
			}
		}
		if len(relays) < 2 {
			continue
		}
		switch first, second := row.Median[relays[0].Name], row.Median[relays[1].Name]; {
		case first <= 0 || second <= 0:
		case row.Unit == scenario.PerSecond:
			row.Ratio = first / second
		default:
			row.Ratio = second / first
		}
	}
}

func (r report) failed() bool {
	return slices.ContainsFunc(r.Results, func(res result) bool { return len(res.Failures) > 0 })
}

func (r report) writeJSON(w io.Writer) error {
	encoder := json.NewEncoder(w)
	encoder.SetIndent("", "  ")
	return encoder.Encode(r)
}

func (r report) writeTable(w io.Writer) error {
	lines := []string{r.heading()}
	var failures []string
	for _, res := range r.Results {
		label := res.Scenario
		for _, row := range res.Figures {
			lines, label = append(lines, label+"\t"+r.line(row)), ""
		}
		for _, relay := range r.Relays {
			if failure := res.Failures[relay.Name]; failure != "" {
				failures = append(failures, fmt.Sprintf("FAILED %s on %s: %s", res.Scenario, relay.Name, failure))
			}
		}
	}
	lines = append(lines, "", fmt.Sprintf("size %g, crowd %g, rounds %d, seed %d, cores %d", r.Size, r.Crowd, r.Rounds, r.Seed, r.Cores))
	table := tabwriter.NewWriter(w, 0, 0, 3, ' ', 0)
	if _, err := fmt.Fprintln(table, strings.Join(append(lines, failures...), "\n")); err != nil {
		return err
	}
	return table.Flush()
}

func (r report) heading() string {
	cells := []string{"scenario", "figure"}
	for _, relay := range r.Relays {
		cells = append(cells, relay.Name)
	}
	if len(r.Relays) == 2 {
		cells = append(cells, r.Relays[0].Name+" is better by")
	}
	return strings.Join(cells, "\t")
}

func (r report) line(row *row) string {
	cells := []string{row.Name}
	for _, relay := range r.Relays {
		cell := "-"
		if median, measured := row.Median[relay.Name]; measured {
			cell = rounded(median) + " " + string(row.Unit)
		}
		cells = append(cells, cell)
	}
	switch {
	case row.Ratio > 0:
		cells = append(cells, rounded(row.Ratio)+"×")
	case len(r.Relays) == 2:
		cells = append(cells, "-")
	}
	return strings.Join(cells, "\t")
}

// rounded keeps three significant digits, and all of a longer whole number.
func rounded(value float64) string {
	if math.Abs(value) >= 100 {
		return fmt.Sprintf("%.0f", value)
	}
	return fmt.Sprintf("%.3g", value)
}
