package audit_test

import (
	"errors"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/nbd-wtf/go-nostr"

	"gamerelay/bench/traffic"
	"gamerelay/index/audit"
	"gamerelay/protocol/nipgm"
	"gamerelay/relay/jsonl"
)

func TestGeneratedGames(t *testing.T) {
	for name, c := range map[string]struct {
		options traffic.GameOptions
		verdict audit.Verdict
		codes   []audit.Code
		moves   int
	}{
		"sealed":     {traffic.GameOptions{Seats: 3, Revisions: 3}, audit.Pass, nil, 54},
		"plaintext":  {traffic.GameOptions{Plaintext: true, Revisions: 2}, audit.Pass, nil, 12},
		"casual":     {traffic.GameOptions{Casual: true}, audit.Incomplete, finds(audit.NoDeltas), 0},
		"unfinished": {traffic.GameOptions{Unfinished: true}, audit.Incomplete, finds(audit.Unfinished), 12},
	} {
		t.Run(name, func(t *testing.T) {
			game := traffic.New(1, now).Game(c.options)
			report := audit.Run(logOf(t, game.ID, game.Events))
			if want(t, report, c.verdict, c.codes...); report.MovesChecked != c.moves {
				t.Errorf("checked %d moves, want %d", report.MovesChecked, c.moves)
			}
		})
	}
}

func TestRecordedGamePasses(t *testing.T) {
	file, err := os.Open("../../../shared/traffic/verified.jsonl")
	if errors.Is(err, fs.ErrNotExist) {
		t.Skip("no recording at hand")
	} else if err != nil {
		t.Fatal(err)
	}
	defer file.Close()
	var events []*nostr.Event
	for entry, err := range jsonl.Read(file, jsonl.Limits{Bytes: 1 << 20, Tags: 100}) {
		if err = errors.Join(err, entry.Bad); err != nil {
			t.Fatal(err)
		}
		events = append(events, &entry.Event.Event)
	}
	want(t, audit.Run(logOf(t, events[slices.IndexFunc(events, nipgm.IsStart)].ID, events)), audit.Pass)
}

func TestNoPartOfAnHonestGameFails(t *testing.T) {
	game := traffic.New(2, now).Game(traffic.GameOptions{Revisions: 2, NoStatus: true})
	random := rand.New(rand.NewPCG(2, 2))
	for range 200 {
		loss := random.Float64()
		events := slices.DeleteFunc(game.Stored(), func(e *nostr.Event) bool { return e != game.Start && random.Float64() < loss })
		random.Shuffle(len(events), func(i, j int) { events[i], events[j] = events[j], events[i] })
		if report := audit.Run(logOf(t, game.ID, events)); report.Verdict == audit.Fail {
			t.Fatalf("%+v", report.Findings)
		}
	}
}

func TestHonestGMsPass(t *testing.T) {
	runScenes(t, audit.Pass, map[string]scene{
		"end-of-game reveal": {func(g *table, k string) {
			id := g.sealed(g.ann, k, one)
			g.delta(bare(id))
			g.endRevealing(id, strings.ToUpper(k))
		}, nil},
		"timeout":  {func(g *table, _ string) { g.deltaOf(`{"seq":2,"system":{"type":"timeout"}}`) }, nil},
		"hot-join": {func(g *table, _ string) { g.delta(bare(g.move(g.ID(), one))) }, nil},
		"forfeit voids a move": {func(g *table, _ string) {
			g.deltaOf(`{"superseded":[` + bare(g.move(g.ann, one)) + `],"system":{"type":"forfeit"}}`)
		}, nil},
		"move numbered by the state before": {func(g *table, _ string) {
			g.delta(bare(g.send(g.ann, fmt.Sprintf(`{"seq":1,"prev":%q}`, g.prev))))
		}, nil},
		"end published twice":           {func(g *table, _ string) { g.state("end", honestEnd); g.state("end", honestEnd) }, nil},
		"abort with its seed":           {func(g *table, _ string) { g.state("abort", honestEnd) }, finds(audit.Aborted)},
		"end while a player is awaited": {func(g *table, _ string) { g.deltaOf("{}", nostr.Tag{"p", g.ann}) }, finds(audit.EndedMidRound)},
		"a leave as input": {func(g *table, _ string) {
			g.delta(bare(g.emit(g.ann, 2600, "", nostr.Tags{{"action", "leave"}})))
		}, finds(audit.OddCitation)},
	})
}

func TestPlayersAndStrangersCannotSpoilAPass(t *testing.T) {
	// echo has the GM publish a sealed move as JSON.stringify would.
	echo := func(sent, published string) func(*table, string) {
		return func(g *table, k string) { g.delta(cite(g.sealed(g.ann, k, sent), k, published)) }
	}
	runScenes(t, audit.Pass, map[string]scene{
		"numbers":         {echo(`"data":[1e0,-0,1e999,12345678901234567890]`, `"data":[1,0,null,12345678901234567000]`), nil},
		"further members": {echo(`"type":"pass","Data":1,"note":2`, `"type":"pass"`), nil},
		"repeated names":  {echo(`"data":{"a":1},"data":{"b":1,"b":2}`, `"data":{"b":2}`), finds(audit.LooseJSON)},
		"lone surrogate":  {echo(`"data":"\uD800"`, `"data":"\ud800"`), finds(audit.LooseJSON)},
		"invalid UTF-8":   {echo("\"data\":\"\xf0\x9f\x98\"", `"data":"\ufffd"`), finds(audit.LooseJSON)},
		"no JSON at all":  {func(g *table, _ string) { g.delta(bare(g.send(g.ann, "e2e4"))) }, finds(audit.LooseJSON)},
		"a key for each revision": {func(g *table, k string) {
			g.delta(cite(g.sealed(g.ann, k, `"rev":1,`+one), k, one), cite(g.sealed(g.ann, otherKey, other), otherKey, other))
		}, nil},
		"one key for all rounds and players": {func(g *table, k string) {
			g.delta(cite(g.sealed(g.ann, k, `"rev":5,`+one), k, one) + "," + cite(g.sealed(g.bob, k, other), k, other))
			g.delta(cite(g.sealed(g.ann, k, other), k, other))
		}, nil},
		"equivocation": {func(g *table, _ string) {
			x, y := g.move(g.ann, one), g.move(g.ann, other)
			g.delta(bare(min(x, y)), bare(max(x, y)))
		}, finds(audit.Equivocation)},
		"an illegal last revision": {func(g *table, _ string) {
			replaced, illegal := g.move(g.ann, one), g.move(g.ann, `"rev":1,`+other)
			g.emit(g.gm, 2600, `{"status":"rejected"}`, nostr.Tags{{"action", "response"}, {"e", illegal}, g.root()})
			g.delta(bare(g.move(g.bob, one)), bare(replaced))
		}, finds(audit.OddCitation, audit.UncitedMove)},
		"one revision sent twice": {func(g *table, _ string) {
			x, y := g.move(g.ann, one), g.move(g.ann, one)
			g.delta(bare(max(x, y)), bare(min(x, y)))
		}, nil},
		"high revision of an old round": {func(g *table, _ string) {
			g.delta(bare(g.move(g.ann, one)), bare(g.send(g.ann, fmt.Sprintf(`{"seq":1,"prev":%q,"rev":9}`, g.id))))
		}, finds(audit.StaleMove)},
		"a rev that is no number": {func(g *table, _ string) {
			g.delta(bare(g.move(g.ann, `"rev":"7",`+one)), bare(g.move(g.ann, `"rev":3,`+other)))
		}, finds(audit.LooseJSON)},
		"states and moves of others": {func(g *table, _ string) {
			g.move(g.ID(), one)
			g.emit(g.ann, 2601, "{}", nostr.Tags{{"state", "delta"}, g.root(), {"seq", "1"}})
			g.emit(g.ID(), 2601, `{"seed":"00"}`, nostr.Tags{{"state", "end"}, g.root()})
			g.emit(g.ann, 32602, "{}", nostr.Tags{{"d", g.id}, {"seq", "9"}})
		}, nil},
	})
}

func TestUncitedMovesAreTimed(t *testing.T) {
	g := newTable(t, 3)
	key, late := g.ID(), g.text(`"rev":2,`+other)
	applied, dropped, unreadable := g.sealed(g.ann, key, one), g.sealed(g.ann, key, `"rev":1,`+other), g.sealed(g.bob, g.ID(), one)
	g.emit(g.gm, 2600, `{"status":"rejected","reason":"ill\u001begal"}`, nostr.Tags{{"action", "response"}, {"e", dropped}, g.root()})
	g.delta(cite(applied, key, one))
	tardy := g.send(g.ann, g.seal(late, key), nostr.Tag{"ephemeral", key})
	g.events[len(g.events)-1].CreatedAt -= 100
	g.delta("")
	g.state("end", honestEnd)
	for range 150 {
		g.send(g.bob, "flood")
	}

	report := g.audit()
	want(t, report, audit.Pass, audit.UncitedMove)
	if len(report.Findings) != 102 || report.MoreFindings != 51 {
		t.Errorf("%d findings and %d more, want 102 and 51", len(report.Findings), report.MoreFindings)
	}
	for id, expected := range map[string]audit.Finding{
		dropped:    {Received: audit.BeforeClose, Detail: `rejected it with the reason "ill\x1begal"`},
		unreadable: {Received: audit.BeforeClose, Detail: "cannot be read"},
		tardy:      {Received: audit.AfterClose, Detail: "for round 1. It is revision 2, and the GM applied revision 0"},
	} {
		if !slices.ContainsFunc(report.Findings, func(f audit.Finding) bool {
			return f.Events[0] == id && f.Received == expected.Received && strings.Contains(f.Detail, expected.Detail)
		}) {
			t.Errorf("no finding like %+v in %+v", expected, report.Findings[:3])
		}
	}
}

func BenchmarkAudit1000Events(b *testing.B) {
	game := traffic.New(4, now).Game(traffic.GameOptions{Rounds: 112, Revisions: 3, NoStatus: true})
	log := logOf(b, game.ID, game.Stored())
	for b.Loop() {
		if report := audit.Run(log); report.Verdict != audit.Pass || len(log.Entries) < 1000 {
			b.Fatal(report.Verdict, len(log.Entries))
		}
	}
}

// BenchmarkAuditOfRepeats has small events refer again and again to large ones, which must be read only once.
func BenchmarkAuditOfRepeats(b *testing.B) {
	g := newTable(b, 5)
	tags := append(slices.Repeat(nostr.Tags{{"e", otherKey}}, 4000), nostr.Tag{"action", "move"}, g.root())
	large := g.emit(g.ann, 2600, `{"seq":1,"prev":"`+strings.Repeat("x", 500_000)+`"}`, tags)
	g.delta(bare(large), slices.Repeat([]string{bare(large)}, 15_000)...)
	g.state("end", `{"result":{`+strings.Repeat(`"a":1,`, 100_000)+`"a":1}}`)
	for range 100 {
		g.state("end", `{"result":{"a":1}}`)
	}
	log := logOf(b, g.id, g.events)
	for b.Loop() {
		if report := audit.Run(log); report.MovesChecked != 1 {
			b.Fatal(report.MovesChecked)
		}
	}
}
