package main

import (
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/nbd-wtf/go-nostr"

	"gamerelay/bench/traffic"
	"gamerelay/cmd/gamerelay/node/nodetest"
)

// livedIn returns a relay whose history has replacements and deletions, and the event last deleted.
func livedIn(t *testing.T) (r *nodetest.Relay, deleted *nostr.Event) {
	r = nodetest.Start(t, "--min-pow=0", "--no-rate-limits")
	g, c := r.Traffic, r.Connect()
	c.Accepts(g.Game(traffic.GameOptions{HeadEvery: 2}).Stored()...)
	composer, validator := g.Key(), traffic.NamedKey("validator")
	deletion := func(key traffic.Key, event *nostr.Event) *nostr.Event {
		return key.Sign(nostr.Event{Kind: 5, CreatedAt: g.Now(), Tags: nostr.Tags{{"e", event.ID}}})
	}
	for i := range 7 {
		composition := g.Composition(traffic.CompositionOptions{Composer: composer, Moves: 1 + i%2, Work: traffic.NoWork})
		verdict := g.Verdict(composition, traffic.VerdictOptions{Validator: validator})
		c.Accepts(composition, verdict)
		if i%3 == 0 {
			deleted = composition
			c.Accepts(deletion(composer, composition))
		} else if i == 1 {
			c.Accepts(deletion(validator, verdict))
		}
	}
	c.Accepts(composer.Sign(nostr.Event{Kind: 7, CreatedAt: g.Now(), Tags: nostr.Tags{{"expiration", "4000000000"}}}))
	return r, deleted
}

func TestImportNamesBadLinesAndKeepsTheRest(t *testing.T) {
	g, data := traffic.New(1, nodetest.Epoch.AddDate(-3, 0, 0)), "--data="+t.TempDir()
	game := g.Game(traffic.GameOptions{})
	note := g.Key().Sign(nostr.Event{Kind: 1})
	forged := *g.Key().Sign(nostr.Event{Kind: 7})
	forged.Sig = note.Sig
	file := fileOf(t, "oops\n"+linesOf(note, &forged)+linesOf(game.Events...))
	output := requireOutcome(t, 1, fmt.Sprintf("%d ephemeral skipped, 3 bad", len(game.Events)-len(game.Stored())), "import", data, file)
	for _, want := range []string{"line 1: not a JSON object", "line 2: blocked:", "line 3: invalid: the signature"} {
		if !strings.Contains(output, want) {
			t.Errorf("%q lacks %q", output, want)
		}
	}
	if again := requireOutcome(t, 1, " 2 bad", "import", data, "--kinds=all", file); !strings.Contains(again, "\n1 stored") {
		t.Errorf("the second import said %q", again)
	}
	var exported []string
	for line := range strings.Lines(requireOutcome(t, 0, "", "export", data, `--filter={"kinds":[2600,2601],"#e":["`+game.ID+`"]}`)) {
		exported = append(exported, line[len(`{"id":"`):][:64])
	}
	if want := nodetest.IDs(game.Log()...); !slices.Equal(exported, want) {
		t.Errorf("exported %v, want %v", exported, want)
	}
	requireOutcome(t, 0, game.End.ID, "export", data, "--game="+game.ID)
	requireOutcome(t, 1, "no game has this id", "export", data, "--game="+note.ID)
	requireOutcome(t, 1, "--filter", "export", data, "--filter=")
}

func TestImportCreatesNothingForAMistypedName(t *testing.T) {
	data := filepath.Join(t.TempDir(), "data")
	requireOutcome(t, 1, "no such file", "import", "--data="+data, data+".jsonl")
	requireOutcome(t, 1, "is a folder", "import", "--data="+data, t.TempDir())
	if _, err := os.Stat(data); err == nil {
		t.Error("the data folder was created")
	}
}

func TestCommandsWithoutAFileDoNotWaitOnATerminal(t *testing.T) {
	terminal, err := os.Open("/dev/ptmx")
	if err != nil {
		t.Skipf("no terminal can be had: %v", err)
	}
	defer terminal.Close()
	_ = terminal.SetReadDeadline(time.Now()) // where that works, it turns a hang into a failure
	for _, command := range []string{"import", "audit"} {
		var output strings.Builder
		status := run(t.Context(), &console{[]string{command, "--data=" + t.TempDir()}, terminal, &output, &output})
		if status != 1 || !strings.Contains(output.String(), "pipe them in") {
			t.Errorf("%s: got status %d and %q", command, status, &output)
		}
	}
}

func TestImportFollowsARunningRelaysPolicy(t *testing.T) {
	gm := traffic.NamedKey("gm")
	r := nodetest.Start(t, "--members-only", "--gm="+gm.Public)
	data, file := "--data="+r.Settings().Data, fileOf(t, linesOf(r.Traffic.Game(traffic.GameOptions{GM: gm}).Stored()...))
	requireOutcome(t, 1, "--min-pow cannot apply", "import", data, "--min-pow=0", file)
	requireOutcome(t, 0, " 0 bad", "import", data, file)
}

func TestRestoreGivesBackEverythingOrNothing(t *testing.T) {
	r, deleted := livedIn(t)
	data, file, dir := "--data="+r.Settings().Data, filepath.Join(t.TempDir(), "backup"), t.TempDir()
	module := filepath.Join("modules", fmt.Sprintf("%x", sha256.Sum256([]byte("wasm"))))
	if err := os.MkdirAll(filepath.Join(r.Settings().Data, "modules"), 0o700); err != nil {
		t.Fatal(err)
	}
	if err := os.Rename(fileOf(t, "wasm"), filepath.Join(r.Settings().Data, module)); err != nil {
		t.Fatal(err)
	}
	requireOutcome(t, 0, "1 modules", "backup", data, file)
	requireOutcome(t, 1, "holds a relay's data", "restore", data, file)
	whole, err := os.ReadFile(file)
	if err != nil {
		t.Fatal(err)
	}
	flipped := slices.Clone(whole)
	flipped[len(whole)/2] ^= 1
	for _, broken := range [][]byte{whole[:len(whole)-1], whole[:len(whole)/2], flipped} {
		requireOutcome(t, 1, "cut short or damaged", "restore", "--data="+dir, fileOf(t, string(broken)))
		requireOutcome(t, 1, "not a relay's data folder", "export", "--data="+dir)
	}
	requireOutcome(t, 1, "newer release", "restore", "--data="+dir, fileOf(t, "gamerelay backup 1, data format 999\n"))
	requireOutcome(t, 0, "restored", "restore", "--data="+dir, file)
	requireOutcome(t, 0, requireOutcome(t, 0, `"kind":2601`, "export", data), "export", "--data="+dir)
	requireOutcome(t, 0, "1 deleted by", "import", "--data="+dir, "--min-pow=0", fileOf(t, linesOf(deleted)))
	if content, err := os.ReadFile(filepath.Join(dir, module)); string(content) != "wasm" {
		t.Errorf("the module is %q, %v", content, err)
	}
}
