package main

import (
	"cmp"
	"fmt"
	"io"
	"maps"
	"os"
	"slices"
	"strings"
	"time"

	"gamerelay/cmd/gamerelay/node"
	"gamerelay/relay/mirror"
)

// syncDisplay prints a sync's notes, and on a terminal a line of progress below them.
type syncDisplay struct {
	out      io.Writer
	terminal bool
	phase    mirror.Phase
	drawn    time.Time
}

func newSyncDisplay(out io.Writer) *syncDisplay {
	d := &syncDisplay{out: out}
	if file, ok := out.(*os.File); ok {
		info, err := file.Stat()
		d.terminal = err == nil && info.Mode()&os.ModeCharDevice != 0
	}
	return d
}

func (d *syncDisplay) show(report mirror.Report) {
	if report.Note != "" {
		d.clear()
		fmt.Fprintln(d.out, printable(report.Note))
	}
	following, changed := report.Phase == mirror.Following, report.Phase != d.phase
	if following && changed {
		d.clear()
		fmt.Fprintln(d.out, "caught up; following")
	}
	d.phase = report.Phase
	if d.terminal && (following || changed || time.Since(d.drawn) > 100*time.Millisecond) {
		d.clear()
		fmt.Fprintf(d.out, "%s: %d fetched, %d stored, %d sent", report.Phase, report.Fetched, report.Down.Stored, report.Up.Stored)
		d.drawn = time.Now()
	}
}

func (d *syncDisplay) clear() {
	if d.terminal {
		fmt.Fprint(d.out, "\r\x1b[K")
		d.drawn = time.Time{}
	}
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
