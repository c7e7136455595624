package node_test

import (
	"encoding/json"
	"fmt"
	"html"
	"net/http"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/nbd-wtf/go-nostr"
	"github.com/nbd-wtf/go-nostr/nip19"

	"gamerelay/bench/traffic"
	"gamerelay/cmd/gamerelay/node/nodetest"
	"gamerelay/cmd/gamerelay/settings"
)

var (
	listPages = []string{"/", "/lobbies", "/games", "/puzzles", "/rule-systems"}
	markup    = regexp.MustCompile(`<[^>]*>`)
)

// shownPage is a page's HTML, with checks that fail the test.
type shownPage struct {
	t          *testing.T
	path, html string
}

func openPage(t *testing.T, r *nodetest.Relay, path string, headers ...string) shownPage {
	t.Helper()
	response := r.Get(path, headers...)
	if response.Status != http.StatusOK || !strings.HasPrefix(response.Header.Get("Content-Security-Policy"), "default-src 'none'") {
		t.Fatalf("%s: status %d, headers %v", path, response.Status, response.Header)
	}
	return shownPage{t, path, response.Body}
}

func (p shownPage) text() string {
	return strings.Join(strings.Fields(html.UnescapeString(markup.ReplaceAllString(p.html, " "))), " ")
}

// has looks in the page's text and in its markup, and so does lacks.
func (p shownPage) has(wanted ...string) shownPage {
	p.t.Helper()
	for _, want := range wanted {
		if !strings.Contains(p.text(), want) && !strings.Contains(p.html, want) {
			p.t.Errorf("%s lacks %q in: %s", p.path, want, p.text())
		}
	}
	return p
}

func (p shownPage) lacks(unwanted ...string) {
	p.t.Helper()
	for _, text := range unwanted {
		if strings.Contains(p.text(), text) || strings.Contains(p.html, text) {
			p.t.Errorf("%s shows %q", p.path, text)
		}
	}
}

// all returns the first group of each match in the markup.
func (p shownPage) all(pattern string) (found []string) {
	for _, match := range regexp.MustCompile(pattern).FindAllStringSubmatch(p.html, -1) {
		found = append(found, html.UnescapeString(match[1]))
	}
	return found
}

// publishFresh allows for events that the relay has already, such as a GM's announcement.
func publishFresh(t *testing.T, r *nodetest.Relay, events ...*nostr.Event) {
	t.Helper()
	c := r.Connect()
	for _, event := range events {
		if ok := c.Try(event); !ok.Accepted {
			t.Fatalf("kind %d was refused: %s", event.Kind, ok.Reason)
		}
	}
}

func profileOf(r *nodetest.Relay, key traffic.Key, name string) *nostr.Event {
	content, _ := json.Marshal(map[string]string{"name": name, "picture": "https://pictures.example/me.png"})
	return key.Sign(nostr.Event{CreatedAt: r.Traffic.Now(), Content: string(content)})
}

// upTo returns a game's events that come before one of them.
func upTo(game traffic.Game, event *nostr.Event) []*nostr.Event {
	return game.Events[:slices.Index(game.Events, event)]
}

func TestPagesOfAnEmptyRelay(t *testing.T) {
	r := nodetest.Start(t)
	openPage(t, r, "/").has(r.URL, "Bring the first game", "gamerelay demo", "NIP-GM games", "10 bits")
	openPage(t, r, "/lobbies").has("No public lobby", "No Game Master")
	openPage(t, r, "/games").has("No public game yet")
	openPage(t, r, "/puzzles").has("Choose a validator")
	openPage(t, r, "/rule-systems").has("No rule system")
	docs := openPage(t, r, "/docs").has("/puzzles/facets", "moves_min", "active | ended | aborted", `id="gamerelay"`, "runs gamerelay "+r.Version)
	for _, name := range docs.all(`href="#([^"]+)"`) {
		docs.has(`id="` + name + `"`)
	}
	for _, asset := range docs.all(`"(/assets/[^"]+)"`) {
		if got := r.Get(asset); got.Status != http.StatusOK || !strings.Contains(got.Header.Get("Cache-Control"), "immutable") {
			t.Errorf("%s: %d %v", asset, got.Status, got.Header)
		}
	}
}

func TestPagesExplainBadLinks(t *testing.T) {
	r := nodetest.Start(t, "--validator", traffic.NamedKey("validator").Public)
	for path, want := range map[string]string{
		"/nothing":                   "404 no page",
		"/no/such/page":              "404 no page",
		"/games/" + r.Traffic.ID():   "404 no game",
		"/games/e4":                  "404 no game",
		"/puzzles/" + r.Traffic.ID(): "404 no puzzle",
		"/games?status=won":          "400 The status",
		"/games?player=me":           "400 The player",
		"/lobbies?cursor=abc":        "400 The cursor",
		"/puzzles?validator=me":      "400 The validator",
		"/puzzles?label=A":           "400 The label",
		"/puzzles?theme=A":           "400 The theme",

		"/puzzles?x=" + strings.Repeat("y", 3000): "400 The query",
	} {
		got := r.Get(path)
		if status, words, _ := strings.Cut(want, " "); strconv.Itoa(got.Status) != status || !strings.Contains(got.Body, words) {
			t.Errorf("%s: got %d, want %s", path, got.Status, want)
		}
	}
}

func TestPagesFollowProxiesAndSettings(t *testing.T) {
	r := nodetest.Start(t)
	proxy := []string{"X-Forwarded-Proto", "https", "X-Forwarded-Host", "Games.Example:443"}
	openPage(t, r, "/", proxy...).has(`data-copy="wss://games.example"`).lacks(r.URL)
	for _, unusable := range []string{`"><b>` + " x", "user@games.example", strings.Repeat("long", 100)} {
		openPage(t, r, "/", "X-Forwarded-Host", unusable).has(`data-copy="` + r.URL + `"`)
	}

	next, err := settings.FromArgs("--name", "Chess club", "--public-url", "wss://club.example", "--min-pow", "14", "--kinds", "3440", "--members-only")
	if err != nil {
		t.Fatal(err)
	}
	r.Reload(next)
	openPage(t, r, "/", proxy...).has("Chess club", "wss://club.example", "14 bits", "Puzzles In part", "From members only").
		lacks("games.example", "NIP-GM games")
}

func TestPagesListLobbiesAndGames(t *testing.T) {
	r := nodetest.Start(t)
	waiting := r.Traffic.Game(traffic.GameOptions{Module: "net.example.waiting"})
	running := r.Traffic.Game(traffic.GameOptions{Plaintext: true, Rounds: 2, Unfinished: true})
	ended := r.Traffic.Game(traffic.GameOptions{Rounds: 1})
	publishFresh(t, r, slices.Concat(upTo(waiting, waiting.Start), running.Events, ended.Events)...)
	publishFresh(t, r, profileOf(r, running.Players[0], "north"), profileOf(r, running.Players[1], "south"))

	openPage(t, r, "/").has("/games/"+running.ID, "north , south", "north to play", "in play 1 recent players 4 recent rounds 3", "last 2 public games").lacks(ended.ID)
	openPage(t, r, "/games?status=ended").has(ended.ID).lacks(running.ID)
	openPage(t, r, "/games?player="+running.Players[0].Public).has("played by north", running.ID).lacks(ended.ID)
	openPage(t, r, "/games?game=net.example.waiting").has("No game matches")

	lobbies := openPage(t, r, "/lobbies?game=net.example.waiting").has("✓ Ready", "Seen just now")
	lobbies.lacks(running.ID)
	_, decoded, err := nip19.Decode(lobbies.all(`href="nostr:(naddr\w+)"`)[0])
	if pointer, _ := decoded.(nostr.EntityPointer); err != nil || pointer.Identifier != waiting.LobbyID || !slices.Equal(pointer.Relays, []string{r.URL}) {
		t.Errorf("the lobby's naddr is %+v, %v", decoded, err)
	}
}

func TestPagesHidePrivateLobbies(t *testing.T) {
	r := nodetest.Start(t)
	game := r.Traffic.Game(traffic.GameOptions{Private: true, Unfinished: true, Rounds: 1})
	lobby := *game.Lobby
	lobby.Content, lobby.CreatedAt = `{"name":"Back room"}`, lobby.CreatedAt+1
	publishFresh(t, r, append(game.Events, game.GM.Sign(lobby), profileOf(r, game.Players[0], "recluse"))...)
	for _, path := range append(listPages, "/games?player="+game.Players[0].Public, "/games?gm="+game.GM.Public) {
		openPage(t, r, path).lacks(game.ID, game.LobbyID, "Back room", "recluse ,")
	}
	openPage(t, r, "/").has("in play 0 recent players 0 recent rounds 0", "Bring the first game").lacks(`<rect class="active"`)
	openPage(t, r, "/games/"+game.ID).has("Unlisted", "noindex", "recluse").lacks(game.LobbyID, "Back room", "naddr")
}

func TestPageOfAGameGivesResultAndAudit(t *testing.T) {
	r := nodetest.Start(t)
	game := r.Traffic.Game(traffic.GameOptions{Rounds: 2})
	publishFresh(t, r, append(game.Events, profileOf(r, game.Players[0], "north"))...)
	page := openPage(t, r, "/games/"+game.ID).has("Winner", "After 2 rounds", "north go by: ", "✓ Passed")
	if log := r.Get(page.all(`href="([^"]+)" download`)[0]); !strings.Contains(log.Body, game.End.ID) {
		t.Errorf("the download is %q", log.Body)
	}

	fork := *game.Rounds[0].Delta
	fork.Content = fmt.Sprintf(`{"seq":1,"system":{"timeout":%q}}`, game.Players[0].Public)
	publishFresh(t, r, game.GM.Sign(fork))
	openPage(t, r, "/games/"+game.ID).has("✕ Failed", `class="error"`, "GM’s ruling timeout: north")
}

func TestPageOfAGameShowsNoCitedEventButItsMoves(t *testing.T) {
	r := nodetest.Start(t)
	game := r.Traffic.Game(traffic.GameOptions{Rounds: 1, Unfinished: true})
	wrap := r.Traffic.Key().Sign(nostr.Event{
		Kind: 1059, CreatedAt: r.Traffic.Now(), Tags: nostr.Tags{{"p", r.Traffic.Key().Public}, game.Root()}, Content: `{"type":"whisper"}`,
	})
	delta := game.GM.Sign(nostr.Event{
		Kind: traffic.KindState, CreatedAt: r.Traffic.Now(), Tags: nostr.Tags{{"state", "delta"}, game.Root(), {"seq", "2"}},
		Content: fmt.Sprintf(`{"applied":[%q]}`, wrap.ID),
	})
	publishFresh(t, r, append(game.Events, wrap, delta)...)
	openPage(t, r, "/games/"+game.ID).has("A move that is not at hand").lacks("whisper")
}

func TestPageOfAGameGivesAPlainMoveAsItWasSigned(t *testing.T) {
	r := nodetest.Start(t)
	game := r.Traffic.Game(traffic.GameOptions{Rounds: 1, Plaintext: true, Unfinished: true})
	delta := *game.Rounds[0].Delta
	delta.Content = fmt.Sprintf(`{"seq":1,"applied":[{"id":%q,"move":{"type":"surrender"}}]}`, game.Rounds[0].Moves[0].ID)
	publishFresh(t, r, append(upTo(game, game.Rounds[0].Delta), game.GM.Sign(delta))...)
	openPage(t, r, "/games/"+game.ID).has(`"verb">go<`).lacks(`"verb">surrender<`)
}

func TestPagesShowAKeyForAnInvisibleName(t *testing.T) {
	r := nodetest.Start(t)
	game := r.Traffic.Game(traffic.GameOptions{Rounds: 1, Unfinished: true})
	publishFresh(t, r, append(game.Events, profileOf(r, game.Players[0], "\u202e \u200b\u3164"))...)
	openPage(t, r, "/games").has(game.ID).lacks("\u200b", "\u3164")
}

func TestPageOfALongGameComesInStretches(t *testing.T) {
	r := nodetest.Start(t, "--no-rate-limits")
	const rounds = 65
	game := r.Traffic.Game(traffic.GameOptions{Rounds: rounds, Seconds: 10, Plaintext: true, NoStatus: true})
	publishFresh(t, r, game.Stored()...)
	openPage(t, r, "/games/"+game.ID).has("Run the audit").lacks("Passed")
	openPage(t, r, "/games/"+game.ID+"?audit=1").has("✓ Passed")

	next := rounds
	for links := []string{"/games/" + game.ID}; len(links) > 0; {
		page := openPage(t, r, links[0])
		shown := page.all(`data-seq="(\d+)"`)
		for _, seq := range shown {
			if seq != strconv.Itoa(next) || len(shown) > 20 {
				t.Fatalf("%s has rounds %v, want at most 20 down from %d", links[0], shown, next)
			}
			next--
		}
		links = page.all(`href="([^"]+)">Earlier`)
	}
	if next != 0 {
		t.Errorf("rounds up to %d were never shown", next)
	}
}

func TestPageRendersOnlyTheGMsCasualRounds(t *testing.T) {
	r := nodetest.Start(t)
	game := r.Traffic.Game(traffic.GameOptions{Casual: true, Rounds: 1, Unfinished: true})
	publishFresh(t, r, game.Stored()...)
	list := func(event *nostr.Event) string { return "[" + event.String() + "]" }
	delta := game.Rounds[0].Delta
	for _, c := range []struct {
		mediaType, body string
		want            int
	}{
		{"application/json", list(delta), http.StatusOK},
		{"text/plain", list(delta), http.StatusBadRequest},
		{"application/json", list(game.Players[0].Sign(*delta)), http.StatusBadRequest},
		{"application/json", list(game.Start), http.StatusBadRequest},
		{"application/json", "[]", http.StatusBadRequest},
		{"application/json", `[null,{"tags":[[]]}]`, http.StatusBadRequest},
	} {
		got := nodetest.Do(t, http.MethodPost, r.HTTPURL+"/games/"+game.ID+"/round", strings.NewReader(c.body), "Content-Type", c.mediaType)
		if got.Status != c.want {
			t.Errorf("%s %.60s: got %d, want %d", c.mediaType, c.body, got.Status, c.want)
		}
	}
}

func TestPageOfRuleSystemsLinksOnlyToTheWeb(t *testing.T) {
	r := nodetest.Start(t, "--min-pow", "0")
	system := *r.Traffic.RuleSystem(traffic.RuleSystemOptions{Work: traffic.NoWork})
	system.Tags = append(system.Tags, nostr.Tag{"url", "javascript://mirror.example/%0Aalert(1)"}, nostr.Tag{"url", "https://mirror.example/a.wasm"})
	publishFresh(t, r, r.Traffic.Key().Mine(system, 0))
	openPage(t, r, "/rule-systems").has("Module not held", (*system.Tags.GetFirst([]string{"abi"}))[1], `href="https://mirror.example/a.wasm"`).
		lacks("alert(1)", "alert%281", "ZgotmplZ")
	openPage(t, r, "/rule-systems?game=go").has("No rule system for this game")
}
