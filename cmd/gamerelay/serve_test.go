package main

import (
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/nbd-wtf/go-nostr"

	"gamerelay/bench/traffic"
)

func TestServeReloadsOnHangupAndStopsOnTerm(t *testing.T) {
	data, config := t.TempDir(), filepath.Join(t.TempDir(), "relay.toml")
	configure := func(content string) {
		if err := os.WriteFile(config, []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	note := func(content string) *nostr.Event {
		return traffic.NamedKey("alice").Sign(nostr.Event{Kind: 1, CreatedAt: 1, Content: content})
	}
	configure("")
	relay := startProcess(t, data, "--config", config)
	c := relay.connect()
	c.Answers(note("first"), "blocked:")

	configure("kinds = 'default,1'")
	relay.signal(syscall.SIGHUP)
	relay.await("settings reloaded")
	c.Accepts(note("first"))

	configure("knds = 'default'")
	relay.signal(syscall.SIGHUP)
	relay.await("knds")
	c.Accepts(note("second"))

	_ = c.Close() // spares the relay its wait for a goodbye
	relay.signal(syscall.SIGTERM)
	if err := relay.Wait(); err != nil {
		t.Errorf("SIGTERM gave %v", err)
	}
	if held := startProcess(t, data).connect().Stored(`{}`); len(held) != 2 {
		t.Errorf("after a restart: %v", held)
	}
}

func TestAFailedStartIsOneClearLine(t *testing.T) {
	data := t.TempDir()
	busy := strings.TrimPrefix(startProcess(t, data).url, "ws://")
	for _, c := range []struct{ flag, variable, want string }{
		{"--listen=" + busy, "", "address already in use); choose another address with --listen"},
		{"--data=" + data, "", "in use by another process"},
		{"--data=" + filepath.Join(data, "FORMAT", "below"), "", "not a directory"},
		{"--min-pwo=1", "", "--min-pwo"},
		{"--min-pow=1", "GAMERELAY_MIN_PWO=1", "GAMERELAY_MIN_PWO"},
		{"--listen=" + busy, "GAMERELAY_RELAY=wss://relay.example", "GAMERELAY_RELAY"}, // a flag of admin, but no setting
	} {
		command := program(t, "serve", "--data", t.TempDir(), "--listen=127.0.0.1:0", "--metrics-listen=", c.flag)
		command.Env = append(command.Env, c.variable)
		if output, err := command.CombinedOutput(); err == nil || !strings.Contains(string(output), c.want) || strings.Count(string(output), "\n") != 1 {
			t.Errorf("%s: got %q, %v", c.flag, output, err)
		}
	}
}
