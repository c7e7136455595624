package audit_test

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/nbd-wtf/go-nostr"
	"github.com/nbd-wtf/go-nostr/nip44"

	"gamerelay/bench/traffic"
	"gamerelay/index/audit"
	"gamerelay/index/gamelog"
	"gamerelay/relay/wire"
)

var now = time.Unix(1_800_000_000, 0)

// logOf receives the events a second apart.
func logOf(t testing.TB, gameID string, events []*nostr.Event) *gamelog.Log {
	t.Helper()
	var entries []gamelog.Entry
	for i, event := range events {
		packed, err := wire.FromNostr(event)
		if err != nil {
			t.Fatal(err)
		}
		entries = append(entries, gamelog.Entry{Event: packed.Packed, Received: now.Add(time.Duration(i) * time.Second)})
	}
	id, _ := wire.ParseID(gameID)
	log, err := gamelog.Collect(entries, id, func(wire.Packed) bool { return true })
	if err != nil {
		t.Fatal(err)
	}
	return log
}

// want requires the verdict, and findings of exactly these codes.
func want(t *testing.T, report audit.Report, verdict audit.Verdict, codes ...audit.Code) {
	t.Helper()
	var got []audit.Code
	for _, finding := range report.Findings {
		got = append(got, finding.Code)
		if (finding.Severity == audit.Error) != (finding.Code.Effect() == audit.Fail) || len(finding.Events) == 0 || strings.Contains(finding.Detail, "%!") {
			t.Errorf("malformed finding %+v", finding)
		}
	}
	slices.Sort(got)
	if report.Verdict != verdict || !slices.Equal(slices.Compact(got), slices.Sorted(slices.Values(codes))) {
		t.Errorf("got %s with %+v; want %s with %v", report.Verdict, report.Findings, verdict, codes)
	}
}

const (
	seed       = "c0ffee"
	salt       = "5a17"
	honestEnd  = `{"result":{"winners":[]},"seed":"` + seed + `","salt":"` + salt + `"}`
	otherKey   = "1111111111111111111111111111111111111111111111111111111111111111"
	one, other = `"type":"bid","data":1`, `"type":"bid","data":2`
)

// table plays a game by hand, so that each event can be as crooked as a test needs. Events are not signed.
type table struct {
	*traffic.Generator
	t            testing.TB
	gm, ann, bob string
	id, prev     string
	seq          int // of the open round
	events       []*nostr.Event
}

func newTable(t testing.TB, from uint64) *table {
	g := &table{Generator: traffic.New(from, now), t: t, seq: 1}
	g.gm, g.ann, g.bob = g.ID(), g.ID(), g.ID()
	secret, _ := hex.DecodeString(seed + salt)
	g.id = g.emit(g.gm, 2601, fmt.Sprintf(`{"seed_commit":"%x"}`, sha256.Sum256(secret)), nostr.Tags{
		{"state", "start"}, {"a", "32601:" + g.gm + ":l"}, {"p", g.ann}, {"p", g.bob}, {"game", "g"}, {"version", "1"},
	})
	g.prev = g.id
	return g
}

func (g *table) emit(author string, kind int, content string, tags nostr.Tags) string {
	event := &nostr.Event{ID: g.ID(), PubKey: author, Sig: otherKey + otherKey, CreatedAt: g.Now(), Kind: kind, Tags: tags, Content: content}
	g.events = append(g.events, event)
	return event.ID
}

func (g *table) root() nostr.Tag { return nostr.Tag{"e", g.id, "", "root"} }

// text is a move for the open round, with these further members.
func (g *table) text(members string) string {
	return fmt.Sprintf(`{"seq":%d,"prev":%q,%s}`, g.seq, g.prev, members)
}

func (g *table) send(player, content string, tags ...nostr.Tag) string {
	return g.emit(player, 2600, content, append(nostr.Tags{{"action", "move"}, g.root()}, tags...))
}

func (g *table) move(player, members string) string { return g.send(player, g.text(members)) }

func (g *table) seal(plaintext, key string) string {
	parsed, _ := wire.ParseKey(key)
	sealed, err := nip44.Encrypt(plaintext, parsed)
	if err != nil {
		g.t.Fatal(err)
	}
	return sealed
}

// sealed sends a hidden move. The audit never derives a key, so the key can stand for its ephemeral key too.
func (g *table) sealed(player, key, members string) string {
	return g.send(player, g.seal(g.text(members), key), nostr.Tag{"ephemeral", key})
}

func bare(id string) string { return strconv.Quote(id) }

func cite(id, key, members string) string {
	return fmt.Sprintf(`{"id":%q,"key":%q,"move":{%s}}`, id, key, members)
}

func (g *table) state(phase, content string, tags ...nostr.Tag) string {
	return g.emit(g.gm, 2601, content, append(nostr.Tags{{"state", phase}, g.root()}, tags...))
}

func (g *table) deltaOf(content string, tags ...nostr.Tag) {
	g.prev = g.state("delta", content, append(tags, nostr.Tag{"seq", strconv.Itoa(g.seq)})...)
	g.seq++
}

func (g *table) delta(applied string, superseded ...string) {
	g.deltaOf(fmt.Sprintf(`{"seq":%d,"applied":[%s],"superseded":[%s],"system":null}`, g.seq, applied, strings.Join(superseded, ",")))
}

func (g *table) endRevealing(id, key string) {
	g.state("end", fmt.Sprintf(`{"key_reveals":{%q:%q},%s`, id, key, honestEnd[1:]))
}

// lose takes back the last event, as if this relay never got it.
func (g *table) lose() { g.events = g.events[:len(g.events)-1] }

// audit ends the game honestly, unless it is over.
func (g *table) audit() audit.Report {
	if !slices.ContainsFunc(g.events, func(e *nostr.Event) bool {
		return e.PubKey == g.gm && (e.Tags[0][1] == "end" || e.Tags[0][1] == "abort")
	}) {
		g.state("end", honestEnd)
	}
	return audit.Run(logOf(g.t, g.id, g.events))
}

// scene is what happens after one honest round, and the findings that it must cause.
type scene struct {
	play  func(g *table, key string)
	codes []audit.Code
}

func finds(codes ...audit.Code) []audit.Code { return codes }

func runScenes(t *testing.T, verdict audit.Verdict, scenes map[string]scene) {
	for name, s := range scenes {
		t.Run(name, func(t *testing.T) {
			g := newTable(t, 1)
			g.delta(bare(g.move(g.bob, one)))
			s.play(g, g.ID())
			want(t, g.audit(), verdict, s.codes...)
		})
	}
}
