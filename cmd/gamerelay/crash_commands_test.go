package main

import (
	"context"
	"fmt"
	"log/slog"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"gamerelay/migrations"
	"gamerelay/relay/store/kv"
)

func wasKilled(command *exec.Cmd) bool {
	status, _ := command.ProcessState.Sys().(syscall.WaitStatus)
	return status.Signal() == syscall.SIGKILL
}

// killCommand runs a command on a copy of the folder, kills it at a random moment after it has
// locked that copy, and returns the copy. The first run of each name is left alone, to time it.
func (c *crashes) killCommand(t *testing.T, name, folder string, command func(data string) *exec.Cmd) string {
	for {
		data := copyOf(t, folder)
		check(t, os.RemoveAll(filepath.Join(data, "LOCK")))
		var output strings.Builder
		running := command(data)
		running.Stdout, running.Stderr = &output, &output
		check(t, running.Start())
		await(t, func() bool { return filesOf(t, data, "LOCK") != nil })
		start := time.Now()
		if lasts, timed := c.lasts[name]; timed {
			time.Sleep(c.upTo(lasts))
			check(t, running.Process.Kill())
		}
		if err := running.Wait(); wasKilled(running) {
			t.Logf("killed after %v of about %v", time.Since(start), c.lasts[name])
			return data
		} else if err != nil {
			t.Fatalf("%v: %s", err, &output)
		}
		c.lasts[name] = time.Since(start)
	}
}

func (c *crashes) killImport(t *testing.T) {
	events := slices.Concat(c.load...)
	file := fileOf(t, linesOf(events...))
	data := c.killCommand(t, "import", c.sound, func(data string) *exec.Cmd { return program(t, "import", "--data", data, "--min-pow=0", file) })
	requireKept(t, data, whole(c.old), promise{history: events})
	succeed(t, "import", "--data", data, "--min-pow=0", file)
	requireKept(t, data, whole(c.old), whole(events))
}

func (c *crashes) killBackup(t *testing.T) {
	const earlier = "an earlier backup"
	var file string
	data := c.killCommand(t, "backup", c.sound, func(data string) *exec.Cmd {
		file = fileOf(t, earlier)
		return program(t, "backup", "--data", data, file)
	})
	requireKept(t, data, whole(c.old))
	content, err := os.ReadFile(file)
	if check(t, err); string(content) != earlier {
		restored := t.TempDir()
		succeed(t, "restore", "--data", restored, file)
		requireKept(t, restored, whole(c.old))
	}
}

func (c *crashes) killRestore(t *testing.T) {
	data := c.killCommand(t, "restore", t.TempDir(), func(data string) *exec.Cmd { return program(t, "restore", "--data", data, c.backup) })
	if status, _, complaint := attempt(t, "export", "--data", data); status != 0 {
		if !strings.Contains(complaint, "run `gamerelay restore` again") && !strings.Contains(complaint, "not a relay's data folder") {
			t.Fatal(complaint)
		}
		succeed(t, "restore", "--data", data, c.backup)
	}
	requireKept(t, data, whole(c.old))
}

func (c *crashes) killRepair(t *testing.T) {
	data := c.killCommand(t, "repair", c.broken, func(data string) *exec.Cmd { return program(t, "check", "--data", data, "--repair") })
	found := succeed(t, "check", "--data", data, "--repair")
	if parts := strings.Count(found, " missing, "); parts != 0 && parts != 2 {
		t.Fatalf("the killed repair left neither both faults nor none: %s", found)
	}
	requireKept(t, data, whole(c.old))
}

func (c *crashes) killMigration(t *testing.T) {
	data := c.killCommand(t, "migration", c.sound, func(data string) *exec.Cmd {
		command := program(t)
		command.Env = append(command.Env, asProgram+"=", asUpgrade+"="+data)
		return command
	})
	if upgradeProgram(data) != 0 {
		t.Fatal("the upgrade did not resume")
	}
	check(t, migrations.WriteVersion(data, migrations.Released().Version()))
	requireKept(t, data, whole(c.old))
}

// asUpgrade names a folder, and makes the test binary run upgradeProgram on it.
const asUpgrade = "RUN_AS_UPGRADE"

// upgradeProgram takes the folder through two steps that cancel out only if each changes every value once.
func upgradeProgram(data string) (status int) {
	plan := append(migrations.Released(), shiftValues(1), shiftValues(255))
	db, err := plan.Open(context.Background(), data, slog.New(slog.DiscardHandler))
	if err == nil {
		err = db.Close()
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		return 1
	}
	return 0
}

func shiftValues(by byte) migrations.Step {
	const part, progressSpace = 200, 'm'
	return migrations.Step{Name: "shift values", Advance: func(batch *kv.Batch, from []byte) (next []byte, err error) {
		err = batch.Scan(kv.Range{From: from}, func(key, value []byte) bool {
			if batch.Len() == part {
				next = slices.Clone(key)
			} else if len(value) > 0 && key[0] != progressSpace {
				batch.Set(key, append([]byte{value[0] + by}, value[1:]...))
			}
			return next == nil
		})
		return next, err
	}}
}
