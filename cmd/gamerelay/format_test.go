package main

import (
	"crypto/sha256"
	"encoding/json"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/nbd-wtf/go-nostr"

	"gamerelay/bench/traffic"
	"gamerelay/cmd/gamerelay/node/nodetest"
	"gamerelay/migrations"
)

var recordFormat = flag.Bool("record-format", false, "write the fixture of the current data format, which must not have one yet")

// exchange is a question to a relay and its answer. Exactly one of the first three is set.
type exchange struct {
	Path    string `json:"path,omitempty"`
	Filter  string `json:"filter,omitempty"`
	Publish string `json:"publish,omitempty"`

	Answer json.RawMessage `json:"answer"`
}

func (e exchange) ask(t *testing.T, r *nodetest.Relay) []byte {
	t.Helper()
	var answer []byte
	var err error
	switch {
	case e.Filter != "":
		answer, err = json.Marshal(r.Connect().Stored(e.Filter))
	case e.Publish != "":
		ok, failed := r.Connect().PublishJSON(t.Context(), []byte(e.Publish))
		check(t, failed)
		answer, err = json.Marshal(ok.Accepted)
	default:
		response := r.Get(e.Path)
		if answer = []byte(response.Body); response.Status != 200 {
			t.Fatalf("%s: %+v", e.Path, response)
		} else if !json.Valid(answer) {
			answer, err = json.Marshal(response.Body)
		}
	}
	check(t, err)
	return answer
}

// says reports whether got holds all that was recorded. A later release may add members to an object.
func says(got, recorded json.RawMessage) bool {
	var gotObject, recordedObject map[string]json.RawMessage
	var gotList, recordedList []json.RawMessage
	var gotText, recordedText string
	switch recorded[0] {
	case '{':
		same := json.Unmarshal(recorded, &recordedObject) == nil && json.Unmarshal(got, &gotObject) == nil
		for name, value := range recordedObject {
			same = same && says(gotObject[name], value)
		}
		return same
	case '[':
		return json.Unmarshal(recorded, &recordedList) == nil && json.Unmarshal(got, &gotList) == nil && slices.EqualFunc(gotList, recordedList, says)
	case '"':
		return json.Unmarshal(recorded, &recordedText) == nil && json.Unmarshal(got, &gotText) == nil && gotText == recordedText
	}
	return string(got) == string(recorded)
}

func TestEveryReleasedFormatStillOpens(t *testing.T) {
	for version := 1; version <= migrations.Released().Version(); version++ {
		fixture := filepath.Join("testdata", fmt.Sprint("format", version))
		if *recordFormat && version == migrations.Released().Version() {
			writeFixture(t, fixture)
		}
		content, err := os.ReadFile(filepath.Join(fixture, "answers.json"))
		check(t, err)
		var exchanges []exchange
		check(t, json.Unmarshal(content, &exchanges))

		copied, restored := t.TempDir(), t.TempDir()
		check(t, os.CopyFS(copied, os.DirFS(filepath.Join(fixture, "folder"))))
		requireOutcome(t, 0, "restored", "restore", "--data="+restored, filepath.Join(fixture, "backup"))
		for name, dir := range map[string]string{"folder": copied, "backup": restored} {
			r := nodetest.Start(t, "--data="+dir)
			for _, e := range exchanges {
				if got := e.ask(t, r); !says(got, e.Answer) {
					t.Errorf("format %d, %s: %s%s%s\ngot  %.2000s\nwant %.2000s", version, name, e.Path, e.Filter, e.Publish, got, e.Answer)
				}
			}
			requireOutcome(t, 0, "", "check", "--data="+dir)
		}
	}
}

// writeFixture stores a little of everything, and records what the relay then answers.
func writeFixture(t *testing.T, fixture string) {
	check(t, os.MkdirAll("testdata", 0o755))
	check(t, os.Mkdir(fixture, 0o755))
	r := nodetest.Start(t)
	exchanges := storeGames(r)
	exchanges = append(exchanges, storePuzzles(t, r)...)
	exchanges = append(exchanges, storeRemovals(t, r)...)
	for i := range exchanges {
		exchanges[i].Answer = exchanges[i].ask(t, r)
	}
	var lines []byte
	for _, e := range exchanges {
		line, err := json.Marshal(e)
		check(t, err)
		lines = fmt.Appendf(lines, ",\n%s", line)
	}
	check(t, os.WriteFile(filepath.Join(fixture, "answers.json"), fmt.Appendf(nil, "[%s\n]\n", lines[1:]), 0o644))
	requireOutcome(t, 0, "", "backup", "--data="+r.Settings().Data, filepath.Join(fixture, "backup"))
	r.Stop()
	// A megabyte of zeros, which Badger makes again.
	check(t, os.Remove(filepath.Join(r.Settings().Data, "tables", "DISCARD")))
	check(t, os.CopyFS(filepath.Join(fixture, "folder"), os.DirFS(r.Settings().Data)))
}

func storeGames(r *nodetest.Relay) []exchange {
	exchanges := []exchange{{Filter: `{}`}, {Path: "/api/v1/games"}, {Path: "/api/v1/lobbies"}, {Path: "/api/v1/gms"}}
	for _, options := range []traffic.GameOptions{{Rounds: 2}, {Rounds: 1, Unfinished: true, Plaintext: true}, {Rounds: 1, Private: true, Casual: true}} {
		game := r.Traffic.Game(options)
		r.Connect().Accepts(game.Events...)
		path, player := "/api/v1/games/"+game.ID, game.Players[1].Public
		exchanges = append(exchanges, exchange{Path: path}, exchange{Path: path + "/log"}, exchange{Path: "/api/v1/players/" + player + "/turns"},
			exchange{Filter: fmt.Sprintf(`{"kinds":[2600,2601],"#e":[%q]}`, game.ID)}, exchange{Filter: fmt.Sprintf(`{"#p":[%q]}`, player)},
			exchange{Filter: fmt.Sprintf(`{"authors":[%q]}`, player)}, exchange{Filter: fmt.Sprintf(`{"#d":[%q]}`, game.LobbyID)})
	}
	return exchanges
}

func storePuzzles(t *testing.T, r *nodetest.Relay) []exchange {
	g, validator, digest := r.Traffic, traffic.NamedKey("validator"), fmt.Sprintf("%x", sha256.Sum256([]byte("wasm")))
	rules := g.RuleSystem(traffic.RuleSystemOptions{Digest: digest})
	puzzle, declined := g.Composition(traffic.CompositionOptions{Rules: rules.ID}), g.Composition(traffic.CompositionOptions{})
	r.Connect().Accepts(rules, puzzle, declined, g.ChallengePolicy(traffic.ChallengePolicyOptions{Player: validator, Mode: "nobody"}),
		g.Verdict(puzzle, traffic.VerdictOptions{Validator: validator, Themes: []string{"quiet-key"}}),
		g.Verdict(declined, traffic.VerdictOptions{Validator: validator, Verdict: "unsupported"}))
	modules := filepath.Join(r.Settings().Data, "modules")
	check(t, os.MkdirAll(modules, 0o700))
	check(t, os.WriteFile(filepath.Join(modules, digest), []byte("wasm"), 0o600))
	by := "?validator=" + validator.Public
	return []exchange{
		{Path: "/api/v1/puzzles" + by}, {Path: "/api/v1/puzzles" + by + "&theme=quiet-key"}, {Path: "/api/v1/puzzles/facets" + by},
		{Path: "/api/v1/puzzles/" + declined.ID + by}, {Path: "/api/v1/validators"}, {Path: "/api/v1/rule-systems"}, {Path: "/" + digest},
		{Path: "/api/v1/challenge-policies/" + validator.Public + "?game=sanki"},
	}
}

// storeRemovals ends by asking for everything, which shows that nothing published before came back.
func storeRemovals(t *testing.T, r *nodetest.Relay) []exchange {
	author, banned := traffic.NamedKey("author"), traffic.NamedKey("banned")
	sign := func(key traffic.Key, kind int, age nostr.Timestamp, tags ...nostr.Tag) *nostr.Event {
		return key.Sign(nostr.Event{Kind: kind, CreatedAt: r.Traffic.Now() - age, Tags: tags})
	}
	profile, takenDown := sign(author, 0, 0), sign(author, 7, 0)
	r.Connect().Accepts(profile, takenDown, sign(author, 5, 0, nostr.Tag{"e", profile.ID}), sign(author, 7, 1, nostr.Tag{"expiration", "9999999999"}))
	requireOutcome(t, 0, "", "admin", "--data="+r.Settings().Data, "banevent", takenDown.ID)
	requireOutcome(t, 0, "", "admin", "--data="+r.Settings().Data, "banpubkey", banned.Public)
	return []exchange{
		{Publish: profile.String()}, {Publish: sign(author, 0, 1).String()}, {Publish: takenDown.String()},
		{Publish: sign(banned, 7, 0).String()}, {Filter: `{"limit":1000}`},
	}
}
