// Bench puts game traffic on one or two Nostr relays on this machine, checks that nothing is lost,
// doubled or reordered, and reports what it cost. Run it with --help for the scenarios.
package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"

	"github.com/alecthomas/kong"
)

func main() {
	if len(os.Args) > 1 && os.Args[1] == "generate" {
		generate(os.Args[2:])
		return
	}
	var options options
	command := kong.Parse(&options, kong.Name("bench"), kong.Description(description()))
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	err := run(ctx, options, os.Stdout, os.Stderr)
	stop()
	command.FatalIfErrorf(err)
}

var errFailed = errors.New("a relay failed a scenario")

// run measures every scenario, prints the report, and fails if any relay did.
func run(ctx context.Context, options options, stdout, progress io.Writer) error {
	plan, err := options.plan()
	if err != nil {
		return err
	}
	report := plan.measure(ctx, progress)
	write := report.writeTable
	if options.JSON {
		write = report.writeJSON
	}
	if err := write(stdout); err != nil {
		return fmt.Errorf("write the report: %w", err)
	}
	if report.failed() {
		return errFailed
	}
	return context.Cause(ctx)
}
