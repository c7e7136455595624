// Command gamerelay is a Nostr relay for turn-based games.
package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"syscall"

	"github.com/alecthomas/kong"

	"gamerelay/cmd/gamerelay/settings"
)

// commands is the command line. Each command's Run may take a context.Context and a *console.
type commands struct {
	Serve   serveCommand   `cmd:"" help:"Run the relay."`
	Export  exportCommand  `cmd:"" help:"Write events to standard output, one a line."`
	Import  importCommand  `cmd:"" help:"Check and store the events of files."`
	Backup  backupCommand  `cmd:"" help:"Save all of a data folder in one file."`
	Restore restoreCommand `cmd:"" help:"Make a data folder from a backup."`
	Sync    syncCommand    `cmd:"" help:"Exchange stored events with another relay."`
	Check   checkCommand   `cmd:"" help:"Compare every index with the events, or rebuild them."`
	Audit   auditCommand   `cmd:"" help:"Check a game's record against its GM's commitments."`
	Admin   adminCommand   `cmd:"" help:"Ban and allow keys, events, kinds and addresses, or rename the relay."`
	Config  configCommand  `cmd:"" help:"Print a settings file with every setting explained."`
	Demo    demoCommand    `cmd:"" help:"Run a throwaway relay on which bots play."`
	Version versionCommand `cmd:"" help:"Print the version."`
	Health  healthCommand  `cmd:"" help:"Exit with 0 if the relay at --listen is ready."`
}

// console is a command's arguments and standard streams.
type console struct {
	args           []string
	stdin          io.Reader
	stdout, stderr io.Writer
}

// exitStatus ends the program with that status. The command has said why itself.
type exitStatus int

func (s exitStatus) Error() string { return fmt.Sprintf("exit status %d", int(s)) }

// usageError is a mistake on the command line, which gives status 2.
type usageError struct{ error }

func main() {
	if _, set := os.LookupEnv("GOGC"); !set {
		paceCollector(struct{}{})
	}
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	context.AfterFunc(ctx, stop) // a second signal kills
	os.Exit(run(ctx, &console{os.Args[1:], os.Stdin, os.Stdout, os.Stderr}))
}

func run(ctx context.Context, c *console) int {
	err := c.execute(ctx)
	if err == nil {
		return 0
	}
	if status, ok := errors.AsType[exitStatus](err); ok {
		return int(status)
	}
	fmt.Fprintln(c.stderr, "gamerelay:", err)
	if _, ok := errors.AsType[usageError](err); ok {
		return 2
	}
	return 1
}

func (c *console) execute(ctx context.Context) error {
	if len(c.args) == 0 {
		c.args = []string{"--help"}
	}
	_, command, err := c.parse()
	if err != nil {
		return usageError{err}
	}
	command.BindTo(ctx, (*context.Context)(nil))
	return command.Run(c)
}

// parse reads the arguments, the environment and the settings file afresh.
func (c *console) parse() (*commands, *kong.Context, error) {
	parsed := new(commands)
	parser, err := kong.New(parsed, append(settings.Sources(),
		kong.Name("gamerelay"), kong.Description("A Nostr relay for turn-based games."),
		kong.Writers(c.stdout, c.stderr), kong.ConfigureHelp(kong.HelpOptions{Compact: true, NoExpandSubcommands: true}))...)
	if err != nil {
		return nil, nil, err
	}
	command, err := parser.Parse(c.args)
	if err == nil {
		err = settings.CheckEnvironment()
	}
	return parsed, command, err
}
