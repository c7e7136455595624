package main

import (
	"cmp"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"

	"gamerelay/cmd/gamerelay/node"
	"gamerelay/relay/mirror"
)

// syncDisplay prints a sync's notes, and on a terminal a line of progress below them.
type syncDisplay struct {
	*progress
	notes io.Writer
	phase mirror.Phase
}

func (d *syncDisplay) update(report mirror.Report) {
	if report.Note != "" {
		d.clear()
		fmt.Fprintln(d.notes, printable(report.Note))
	}
	following, changed := report.Phase == mirror.Following, report.Phase != d.phase
	if following || changed {
		d.clear() // the next report may be long in coming, so this one must not be skipped
	}
	if following && changed {
		fmt.Fprintln(d.notes, "caught up; following")
	}
	d.phase = report.Phase
	d.show("%s: %d fetched, %d stored, %d sent", report.Phase, report.Fetched, report.Down.Stored, report.Up.Stored)
}

func printSyncSummary(out io.Writer, request node.SyncRequest, report mirror.Report) error {
	var text strings.Builder
	if request.Down {
		writeTally(&text, "down", report.Down)
	}
	if request.Up {
		writeTally(&text, "up", report.Up)
	}
	if report.Pauses > 0 {
		fmt.Fprintf(&text, "pauses for the other relay's rate limit: %d\n", report.Pauses)
	}
	_, err := io.WriteString(out, text.String())
	return err
}

func writeTally(text *strings.Builder, direction string, tally mirror.Tally) {
	refused := 0
	for _, count := range tally.Refused {
		refused += count
	}
	fmt.Fprintf(text, "%s: %d stored, %d duplicate, %d left out, %d refused\n", direction, tally.Stored, tally.Duplicates, tally.LeftOut, refused)
	commonestFirst := func(a, b string) int { return cmp.Or(tally.Refused[b]-tally.Refused[a], cmp.Compare(a, b)) }
	for _, reason := range slices.SortedFunc(maps.Keys(tally.Refused), commonestFirst) {
		fmt.Fprintf(text, "%8d  %s\n", tally.Refused[reason], printable(reason))
	}
}
