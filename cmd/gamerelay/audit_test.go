package main

import (
	"compress/gzip"
	"encoding/json"
	"slices"
	"strings"
	"testing"

	"gamerelay/bench/traffic"
	"gamerelay/cmd/gamerelay/node/nodetest"
	"gamerelay/index/audit"
)

// requireAudit runs the command, and requires the status and a part of the output.
func requireAudit(t *testing.T, stdin string, status int, part string, args ...string) {
	t.Helper()
	var stdout, stderr strings.Builder
	got := run(t.Context(), &console{append([]string{"audit"}, args...), strings.NewReader(stdin), &stdout, &stderr})
	if got != status || !strings.Contains(stdout.String()+stderr.String(), part) {
		t.Fatalf("audit %v: status %d, want %d with %q\n%s%s", args, got, status, part, &stdout, &stderr)
	}
}

func TestAuditOfFiles(t *testing.T) {
	games := traffic.New(1, nodetest.Epoch).Games(2, traffic.GameOptions{Rounds: 2})
	game, honest := games[0], linesOf(games[0].Events...)
	path := fileOf(t, honest)
	requireAudit(t, "", 0, "PASS", path)
	requireAudit(t, linesOf(game.Start, game.Rounds[0].Delta), 4, "cited_move_missing", "-")

	fork := *game.Rounds[0].Delta
	fork.Content = `{"seq":1,"applied":[]}`
	requireAudit(t, honest+linesOf(game.GM.Sign(fork)), 3, "error (forked_chain)")
	requireAudit(t, linesOf(&fork)+honest, 0, "line 1: ignored")
	fork.ID = fork.GetID()
	requireAudit(t, linesOf(&fork)+honest, 0, "line 1: ignored: the signature")
	shadow := *game.Rounds[0].Moves[0]
	shadow.Sig = game.Start.Sig
	requireAudit(t, linesOf(&shadow)+"not JSON\n"+honest+honest, 0, "Moves checked  4")

	both := honest + linesOf(games[1].Events...)
	requireAudit(t, both, 1, "pick one with --game")
	requireAudit(t, both, 0, games[1].ID, "--game", games[1].ID)
	requireAudit(t, linesOf(game.Log()...), 1, "no game's start")
	requireAudit(t, "", 1, "found no game events")
	requireAudit(t, strings.ReplaceAll(honest, `"kind":`, `"kind":-`), 1, "the first that is broken is line 1")
	requireAudit(t, "", 1, "no such file", path+".absent")
	requireAudit(t, "", 2, "--game must be", "--game", "7")
	requireAudit(t, "", 2, "--relay needs a game id", "--relay", nodetest.Start(t).URL, path)
}

func TestAuditIsTheSameFromEverySource(t *testing.T) {
	relay := nodetest.Start(t)
	game := relay.Traffic.Game(traffic.GameOptions{Rounds: 2})
	extra := *game.Rounds[0].Moves[0]
	extra.CreatedAt--
	relay.Connect().Accepts(slices.Insert(game.Stored(), slices.Index(game.Stored(), game.Rounds[0].Delta), game.Players[0].Sign(extra))...)

	served := relay.Get("/api/v1/games/" + game.ID + "/audit").Body
	var report audit.Report
	if err := json.Unmarshal([]byte(served), &report); err != nil || len(report.Findings) != 1 || report.Findings[0].Received != audit.BeforeClose {
		t.Fatalf("%s: %v", served, err)
	}
	data := relay.Settings().Data
	var compressed strings.Builder
	zip := gzip.NewWriter(&compressed)
	if _, err := zip.Write([]byte(relay.Get("/api/v1/games/" + game.ID + "/log").Body)); err != nil || zip.Close() != nil {
		t.Fatal("cannot compress the log:", err)
	}
	requireAudit(t, compressed.String(), 0, served, "--json")
	requireAudit(t, "", 0, served, "--json", "--relay", relay.URL, game.ID)
	requireAudit(t, "", 0, served, "--json", "--data", data, game.ID)
	requireAudit(t, "", 1, "no game has this id", "--relay", relay.HTTPURL, game.End.ID)
	relay.Stop()
	requireAudit(t, "", 0, served, "--json", "--data", data, game.ID)
}
