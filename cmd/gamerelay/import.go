package main

import (
	"context"
	"errors"
	"fmt"
	"io"

	"github.com/alecthomas/kong"

	"gamerelay/cmd/gamerelay/node"
	"gamerelay/cmd/gamerelay/settings"
)

const importPolicyGroup = "Policy, unless a relay is running on the folder"

type importCommand struct {
	settings.Storage
	settings.Policy `group:"Policy, unless a relay is running on the folder"`
	Files           []string `arg:"" optional:"" name:"file" help:"Events as JSON lines, arrays or EVENT frames, gzipped or not. Default: standard input."`
}

func (i *importCommand) Run(ctx context.Context, c *console, line *kong.Context) error {
	s, err := storageSettings(i.Storage)
	if err != nil {
		return err
	}
	s.Policy = i.Policy
	if err := errors.Join(s.Validate(), i.checkFiles(c)); err != nil {
		return err
	}
	tally := importTally{console: c, progress: c.progress()}
	err = c.withFolder(ctx, s, func(f folder) error {
		if f.shared {
			if err := deferToRelay(c, line); err != nil {
				return err
			}
		}
		defer tally.print()
		for _, name := range i.Files {
			if err := tally.importFile(ctx, f, name); err != nil {
				return err
			}
		}
		return nil
	})
	if err == nil && tally.bad > 0 {
		return exitStatus(1)
	}
	return err
}

// checkFiles finds a mistyped name before anything is created or stored.
func (i *importCommand) checkFiles(c *console) error {
	if len(i.Files) == 0 {
		if isTerminal(c.stdin) {
			return errors.New("name a file of events, or pipe them in")
		}
		i.Files = []string{standardStream}
	}
	for _, name := range i.Files {
		if err := checkInput(name); err != nil {
			return err
		}
	}
	return nil
}

// deferToRelay refuses policy flags, which cannot act on a running relay. The
// file and the variables are usually the relay's own, so they only get a note.
func deferToRelay(c *console, line *kong.Context) error {
	for _, step := range line.Path {
		if flag := step.Flag; flag != nil && !step.Resolved && flag.Group != nil && flag.Group.Key == importPolicyGroup {
			return fmt.Errorf("--%s cannot apply, because a relay is running on this folder under its own policy; "+
				"leave the flag out, or stop the relay first", flag.Name)
		}
	}
	fmt.Fprintln(c.stderr, "a relay is running on this folder, so its policy applies")
	return nil
}

// importTally sums up the reports of all files.
type importTally struct {
	*console
	progress *progress
	sum      node.ImportReport
	bad      int
}

func (t *importTally) importFile(ctx context.Context, f folder, name string) error {
	file, err := t.openInput(name)
	if err != nil {
		return err
	}
	defer file.Close()
	name = inputName(name)
	err = f.stream(ctx, node.ImportPath, nil, io.NopCloser(file), eachReport(func(report node.ImportReport) { t.add(name, report) }))
	if err != nil {
		return fmt.Errorf("%s: %w; what is stored stays, and importing again is safe", name, err)
	}
	return nil
}

func (t *importTally) add(name string, report node.ImportReport) {
	for _, bad := range report.Bad {
		t.progress.clear()
		fmt.Fprintf(t.stderr, "%s: %s\n", name, bad)
	}
	t.bad += len(report.Bad)
	t.sum.Stored += report.Stored
	t.sum.Held += report.Held
	t.sum.Superseded += report.Superseded
	t.sum.Deleted += report.Deleted
	t.sum.Ephemeral += report.Ephemeral
	t.progress.show("importing: %d stored, %d already held, %d bad", t.sum.Stored, t.sum.Held, t.bad)
}

func (t *importTally) print() {
	t.progress.clear()
	fmt.Fprintf(t.stdout, "%d stored, %d already held, %d superseded, %d deleted by their authors, %d ephemeral skipped, %d bad\n",
		t.sum.Stored, t.sum.Held, t.sum.Superseded, t.sum.Deleted, t.sum.Ephemeral, t.bad)
}
