package main

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"gamerelay/bench/traffic"
	"gamerelay/cmd/gamerelay/node/nodetest"
)

const damageMessage = "a file is damaged or missing; move the folder aside"

// flipByte changes a byte near the start of a file, in place.
func flipByte(path string) error {
	file, err := os.OpenFile(path, os.O_RDWR, 0)
	if err != nil {
		return err
	}
	defer file.Close()
	var b [1]byte
	if _, err := file.ReadAt(b[:], 100); err != nil {
		return err
	}
	_, err = file.WriteAt([]byte{^b[0]}, 100)
	return err
}

func TestDamageStopsTheStartAndTheWayBackWorks(t *testing.T) {
	g := traffic.New(1, past)
	saved, later := newHistory(g, 1, 0), newHistory(g, 1, 0)
	crashed, file := t.TempDir(), filepath.Join(t.TempDir(), "backup")
	succeed(t, "import", "--data", crashed, "--min-pow=0", fileOf(t, linesOf(saved...)))
	succeed(t, "backup", "--data", crashed, file)
	relay := startProcess(t, crashed, lenient...)
	relay.connect().Accepts(later...)
	relay.signal(syscall.SIGKILL)
	_ = relay.Wait() // it was killed
	for _, needless := range slices.Concat(filesOf(t, crashed, "tables/*.mem"), filesOf(t, crashed, "control.sock")) {
		check(t, os.Remove(needless)) // a start discards these anyway
	}

	var data string
	for name, c := range map[string]struct {
		files  string
		damage func(path string) error
	}{
		"a changed table":    {tableFiles, flipByte},
		"a shortened table":  {tableFiles, func(path string) error { return os.Truncate(path, 200) }},
		"a missing table":    {tableFiles, os.Remove},
		"a missing manifest": {"tables/MANIFEST", os.Remove},
		"a changed journal":  {journalFiles, flipByte},
	} {
		data = copyOf(t, crashed)
		path := filesOf(t, data, c.files)[0]
		check(t, c.damage(path))
		if status, output := tryToServe(t, data); status != 1 || !strings.Contains(output, damageMessage) || !strings.Contains(output, path) {
			t.Errorf("%s: got status %d and %q", name, status, output)
		}
	}

	other := nodetest.Start(t, lenient...)
	other.Connect().Accepts(slices.Concat(saved, later)...)
	check(t, os.Rename(data, filepath.Join(t.TempDir(), "damaged")))
	succeed(t, "restore", "--data", data, file)
	requireKept(t, data, whole(saved))
	t.Setenv("GAMERELAY_MIN_POW", "0")
	succeed(t, "sync", "--data", data, "--direction=down", "--clocked", other.URL)
	requireKept(t, data, whole(saved), whole(later))
}

// tryToServe starts a relay that is expected to end by itself.
func tryToServe(t *testing.T, data string) (status int, output string) {
	command := program(t, "serve", "--data", data, "--listen=127.0.0.1:0", "--metrics-listen=")
	var both strings.Builder
	command.Stdout, command.Stderr = &both, &both
	check(t, command.Start())
	patience, cancel := context.WithTimeout(t.Context(), time.Minute)
	defer cancel()
	defer context.AfterFunc(patience, func() { _ = command.Process.Kill() })()
	_ = command.Wait() // the status tells
	return command.ProcessState.ExitCode(), both.String()
}

func TestDamageUnderARunningRelayNeverReplacesAGoodBackup(t *testing.T) {
	const earlier = "an earlier backup"
	data, file := t.TempDir(), fileOf(t, earlier)
	succeed(t, "import", "--data", data, "--min-pow=0", fileOf(t, linesOf(newHistory(traffic.New(1, past), 1, 0)...)))
	startProcess(t, data)
	check(t, flipByte(filesOf(t, data, tableFiles)[0]))
	requireOutcome(t, 1, damageMessage, "backup", "--data", data, file)
	if content, err := os.ReadFile(file); string(content) != earlier {
		t.Errorf("the file now has %d bytes, %v", len(content), err)
	}
}
