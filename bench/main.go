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
	mode := ""
	if len(os.Args) > 1 {
		mode = os.Args[1]
	}
	switch mode {
	case "generate":
		generate(os.Args[2:])
	case "rude":
		execute(new(rudeOptions), "bench rude", rudeDescription(), os.Args[2:])
	case "soak":
		execute(new(soakOptions), "bench soak", soakDescription, os.Args[2:])
	default:
		execute(new(options), "bench", description()+otherModes, os.Args[1:])
	}
}

const otherModes = `

For a game beside rude clients, and for a soak, see: go run ./bench rude --help, go run ./bench soak --help`

// planner is the command line of a mode that measures.
type planner interface {
	plan() (plan, error)
	wantsJSON() bool
}

func (o options) wantsJSON() bool { return o.JSON }

func execute(options planner, name, description string, arguments []string) {
	parser := kong.Must(options, kong.Name(name), kong.Description(description))
	_, err := parser.Parse(arguments)
	parser.FatalIfErrorf(err)
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	err = run(ctx, options, os.Stdout, os.Stderr)
	stop()
	parser.FatalIfErrorf(err)
}

var errFailed = errors.New("a relay failed a scenario")

// run measures every scenario, prints the report, and fails if any relay did.
func run(ctx context.Context, options planner, stdout, progress io.Writer) error {
	plan, err := options.plan()
	if err != nil {
		return err
	}
	report := plan.measure(ctx, progress)
	write := report.writeTable
	if options.wantsJSON() {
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
