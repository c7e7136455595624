package node_test

import (
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/nbd-wtf/go-nostr"

	"gamerelay/bench/traffic"
	"gamerelay/cmd/gamerelay/node/nodetest"
	"gamerelay/relay/admin"
	"gamerelay/relay/httpauth"
	"gamerelay/relay/store"
	"gamerelay/relay/wire"
)

var moderator = traffic.NamedKey("moderator")

// moderated is a relay whose administrator is moderator.
type moderated struct {
	*nodetest.Relay
	t *testing.T
}

func startModerated(t *testing.T, args ...string) moderated {
	return moderated{nodetest.Start(t, append(args, "--admin", moderator.Public)...), t}
}

func (m moderated) restart() moderated { return moderated{m.Restart(), m.t} }

// call returns the result as JSON.
func (m moderated) call(method string, args ...string) string {
	m.t.Helper()
	body, err := admin.EncodeCall(method, args...)
	if err != nil {
		m.t.Fatal(err)
	}
	result, err := admin.Client{HTTP: http.DefaultClient, URL: m.HTTPURL, Secret: moderator.Secret(), Now: m.Time.Now}.Call(m.t.Context(), body)
	if err != nil {
		m.t.Fatal(err)
	}
	return string(result)
}

func (m moderated) expect(want, method string, args ...string) {
	m.t.Helper()
	if got := m.call(method, args...); got != want {
		m.t.Fatalf("%s %v: got %s, want %s", method, args, got, want)
	}
}

func (m moderated) sign(key traffic.Key, url, body string) string {
	m.t.Helper()
	header, err := httpauth.Request{Method: http.MethodPost, Body: []byte(body), Time: m.Time.Now()}.Sign(url, key.Secret())
	if err != nil {
		m.t.Fatal(err)
	}
	return header
}

func (m moderated) post(authorization, body string) nodetest.Response {
	m.t.Helper()
	return nodetest.Do(m.t, http.MethodPost, m.HTTPURL, strings.NewReader(body),
		"Content-Type", admin.ContentType+"; charset=utf-8", "Authorization", authorization)
}

func (m moderated) event(author traffic.Key, kind int, tags ...nostr.Tag) *nostr.Event {
	return author.Sign(nostr.Event{Kind: kind, CreatedAt: m.Traffic.Now(), Tags: tags, Content: m.Traffic.ID()})
}

func TestManagementIsForAdministratorsOnly(t *testing.T) {
	m := startModerated(t)
	const body = `{"method":"changerelayname","params":["taken"]}`
	stale := m.sign(moderator, m.URL, body)
	m.Time.Advance(61 * time.Second)
	for name, header := range map[string]string{
		"unsigned":      "",
		"stranger":      m.sign(m.Traffic.Key(), m.URL, body),
		"another relay": m.sign(moderator, "wss://other.example", body),
		"another body":  m.sign(moderator, m.URL, `{"method":"supportedmethods"}`),
		"stale":         stale,
	} {
		if got := m.post(header, body); got.Status != http.StatusUnauthorized || !strings.Contains(got.Body, `"error":"`) {
			t.Errorf("%s: got %+v", name, got)
		}
	}
	if name := m.Node.Relay.Info().Name; name != "gamerelay" {
		t.Errorf("the name became %q", name)
	}
	if got := m.post(m.sign(moderator, m.URL+"/", body), body); got.Body != "{\"result\":true}\n" || got.Header.Get("Access-Control-Allow-Origin") != "*" {
		t.Errorf("the administrator got %+v", got)
	}
	unmanaged := moderated{nodetest.Start(t), t}
	if got := unmanaged.post(unmanaged.sign(moderator, unmanaged.URL, body), body); got.Status != http.StatusUnauthorized {
		t.Errorf("without --admin: got %+v", got)
	}
}

func TestManagementNamesBadParameters(t *testing.T) {
	m := startModerated(t)
	for body, want := range map[string]string{
		`{`:                       "must be JSON",
		`{"method":"createrole"}`: "no method",
		`{"method":"banpubkey"}`:  "wrong number",
		`{"method":"listblockedips","params":[1]}`:                       "wrong number",
		`{"method":"banpubkey","params":["` + moderator.Public + `zz"]}`: "must be a public key",
		`{"method":"banevent","params":["abc"]}`:                         "must be an event id",
		`{"method":"allowkind","params":[70000]}`:                        "0 to 65535",
		`{"method":"allowkind","params":[-1]}`:                           "0 to 65535",
		`{"method":"changerelayname","params":[7]}`:                      "must be a string",
		`{"method":"changerelayname","params":[null]}`:                   "must be a string",
		`{"method":"changerelayicon","params":["javascript:x"]}`:         "https://",
		`{"method":"blockip","params":["relay.example"]}`:                "must be an IP address",
		strings.Repeat(" ", 70_000):                                      "too large",
	} {
		if got := m.post(m.sign(moderator, m.URL, body), body); !strings.Contains(got.Body, want) {
			t.Errorf("%.80s: got %s, want %q", body, got.Body, want)
		}
	}
}

func TestReplayedCallUndoesNothing(t *testing.T) {
	const url = "wss://relay.example"
	m := startModerated(t, "--public-url", url)
	spammer := m.Traffic.Key()
	unban, ban := `{"method":"unbanpubkey","params":["`+spammer.Public+`"]}`, `{"method":"banpubkey","params":["`+spammer.Public+`"]}`
	overheard := m.sign(moderator, url, unban)
	if first, second := m.post(overheard, unban), m.post(m.sign(moderator, url, ban), ban); first.Status != http.StatusOK || second.Status != http.StatusOK {
		t.Fatal(first, second)
	}
	for range 2 {
		if got := m.post(overheard, unban); got.Status != http.StatusUnauthorized || !strings.Contains(got.Body, "already") {
			t.Errorf("got %+v", got)
		}
		m.Connect().Answers(m.event(spammer, 7), "blocked:")
		m = m.restart()
	}
}

func TestBannedKeyKeepsItsGamesEvenWhenPurged(t *testing.T) {
	m := startModerated(t)
	game := m.Traffic.Game(traffic.GameOptions{Rounds: 1})
	player, c := game.Players[0], m.Connect()
	c.Accepts(game.Events...)
	byPlayer := fmt.Sprintf(`{"authors":[%q]}`, player.Public)
	records := c.Stored(byPlayer)
	const chatter = 130 // more than one commit of a purge
	for range chatter {
		c.Accepts(m.event(player, 1111))
	}

	m.expect("true", "banpubkey", strings.ToUpper(player.Public), "spam")
	c.Answers(m.event(player, 7), "blocked: the operator has banned this key")
	m.expect("true", "unallowpubkey", player.Public)
	m = m.restart()
	c = m.Connect()
	m.expect(`[{"pubkey":"`+player.Public+`","reason":"spam"}]`, "listbannedpubkeys")
	c.Answers(m.event(player, traffic.KindDiscovery, nostr.Tag{"game", "go"}), "blocked:")
	if got := len(c.Stored(byPlayer)); got != len(records)+chatter {
		t.Errorf("the ban left %d events", got)
	}

	m.expect(fmt.Sprint(chatter), "purgepubkey", player.Public)
	if got := c.Stored(byPlayer); !slices.Equal(got, records) {
		t.Errorf("the purge left %v, want %v", got, records)
	}
	m.expect("true", "unbanpubkey", player.Public)
	m.expect("[]", "listallowedpubkeys")
	c.Accepts(m.event(player, 7))
}

func TestLateStartErasesNoMoveOfABannedKey(t *testing.T) {
	m := startModerated(t)
	game, c := m.Traffic.Game(traffic.GameOptions{Rounds: 1}), m.Connect()
	move := m.event(game.Players[0], traffic.KindMessage, nostr.Tag{"action", "move"}, game.Root())
	c.Accepts(move)
	m.call("banpubkey", move.PubKey)
	c.Accepts(game.Start)
	c.Answers(move, "duplicate:")
}

func TestBannedEventLeavesTheIndexesAndStaysOut(t *testing.T) {
	m := startModerated(t)
	validator, puzzle := m.Traffic.Key(), m.Traffic.Composition(traffic.CompositionOptions{})
	m.Connect().Accepts(puzzle, m.Traffic.Verdict(puzzle, traffic.VerdictOptions{Validator: validator}))
	isListed := func() bool {
		return strings.Contains(m.Get("/api/v1/puzzles?validator="+validator.Public).Body, puzzle.ID)
	}
	if !isListed() {
		t.Fatal("the puzzle is not listed")
	}
	m.expect("true", "banevent", puzzle.ID)
	if isListed() {
		t.Error("the banned puzzle is listed")
	}
	m = m.restart()
	m.expect(`[{"id":"`+puzzle.ID+`"}]`, "listbannedevents")
	m.Connect().Answers(puzzle, "blocked: the operator has banned this event")

	screenedBeforeTheBan, err := wire.FromNostr(puzzle)
	if err != nil {
		t.Fatal(err)
	}
	write := &store.Write{Event: screenedBeforeTheBan}
	if m.Store.Apply(write); write.Outcome != store.Refused {
		t.Errorf("an event in flight got %+v", write)
	}

	m.expect("true", "allowevent", puzzle.ID)
	if m.Connect().Accepts(puzzle); !isListed() {
		t.Error("the puzzle has not come back")
	}
}

func TestReportedEventsWaitForADecision(t *testing.T) {
	m := startModerated(t)
	game, reporter, c := m.Traffic.Game(traffic.GameOptions{Rounds: 1}), m.Traffic.Key(), m.Connect()
	c.Accepts(game.Start, game.End,
		m.event(reporter, 1984, nostr.Tag{"e", game.Start.ID, "spam"}, nostr.Tag{"e", game.End.ID}, nostr.Tag{"e", m.Traffic.ID()}, nostr.Tag{"e"}))
	m.call("banevent", game.End.ID)
	c.Answers(game.End, "blocked:")
	m.expect(`[{"id":"`+game.Start.ID+`","reason":"reported as spam by `+reporter.Public+`"}]`, "listeventsneedingmoderation")
	m.call("allowevent", game.Start.ID)
	m.expect("[]", "listeventsneedingmoderation")
}

func TestKindsAndNameOverrideTheSettings(t *testing.T) {
	m := startModerated(t, "--kinds", "5-8", "--name", "configured")
	author, c := m.Traffic.Key(), m.Connect()
	m.call("allowkind", "1")
	m.call("disallowkind", "7")
	m.call("changerelayname", "decided")
	c.Accepts(m.event(author, 1))
	c.Answers(m.event(author, 7), "blocked: kind 7 is not accepted here; this relay takes kinds 1,5-6,8")
	m = m.restart()
	m.expect("[1,5,6,8]", "listallowedkinds")
	m.expect("[7]", "listdisallowedkinds")
	for _, want := range []string{"decided", "configured"} {
		var info struct{ Name string }
		if err := json.Unmarshal([]byte(m.Get("/", "Accept", "application/nostr+json").Body), &info); err != nil || info.Name != want {
			t.Errorf("got the name %q, %v; want %q", info.Name, err, want)
		}
		m.call("changerelayname", "")
	}
	m.call("resetkind", "1")
	m.call("resetkind", "7")
	m.expect("[5,6,7,8]", "listallowedkinds")
}

func TestBlockedAddresses(t *testing.T) {
	m := startModerated(t)
	m.call("blockip", "2001:db8:0:1::7", "flood")
	m.call("blockip", "198.51.100.9/24")
	m.call("blockip", "::ffff:192.0.2.1")
	m = m.restart()
	m.expect(`[{"ip":"192.0.2.1"},{"ip":"198.51.100.0/24"},{"ip":"2001:db8:0:1::/64","reason":"flood"}]`, "listblockedips")
	for address, want := range map[string]bool{
		"192.0.2.1": true, "192.0.2.2": false, "198.51.100.200": true, "2001:db8:0:1:ffff::1": true, "2001:db8:0:2::7": false,
	} {
		if got := m.Get("/api/v1/validators", "X-Forwarded-For", address).Status == http.StatusForbidden; got != want {
			t.Errorf("%s: blocked is %v", address, got)
		}
	}
	const inner = `{"method":"unblockip","params":["198.51.100.7"]}`
	if got := m.post(m.sign(moderator, m.URL, inner), inner); !strings.Contains(got.Body, "is on 198.51.100.0/24") {
		t.Errorf("got %+v", got)
	}

	c := m.Connect()
	c.Stored(`{}`)
	m.call("blockip", "127.0.0.1")
	if message, err := c.Next(); err == nil && message.Type != "NOTICE" {
		t.Errorf("the blocked socket got %+v", message)
	}
	if _, err := c.Next(); err == nil {
		t.Error("the blocked socket is open")
	}
	m.expect("true", "unblockip", "127.0.0.1")
	m.Connect().Stored(`{}`)
}
