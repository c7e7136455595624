package node_test

import (
	"context"
	"fmt"
	"os/exec"
	"slices"
	"testing"
	"time"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"
	"github.com/nbd-wtf/go-nostr"

	"gamerelay/bench/traffic"
	"gamerelay/cmd/gamerelay/node/nodetest"
)

// browser is one tab of a headless Chromium, on one relay's pages.
type browser struct {
	t   *testing.T
	tab context.Context
	r   *nodetest.Relay
}

func TestPagesInChromium(t *testing.T) {
	path, err := exec.LookPath("chromium")
	if err != nil {
		t.Skip("there is no chromium on PATH, so the pages' script goes untested")
	}
	r := nodetest.Start(t, "--min-pow", "0", "--no-rate-limits")
	// chromedp turns background networking off, and the sandbox for root alone.
	allocator, stop := chromedp.NewExecAllocator(t.Context(), append(chromedp.DefaultExecAllocatorOptions[:],
		chromedp.ExecPath(path), chromedp.DisableGPU, chromedp.Flag("disable-quic", true), chromedp.Flag("disable-component-update", true))...)
	defer stop()
	tab, closeTab := chromedp.NewContext(allocator)
	defer closeTab()
	tab, giveUp := context.WithTimeout(tab, 3*time.Minute)
	defer giveUp()
	for name, test := range map[string]func(browser){
		"a move appears live":      moveAppearsLive,
		"a casual game is watched": casualGameIsWatched,
		"the solution reveals":     solutionReveals,
		"hostile text stays inert": hostileTextStaysInert,
	} {
		t.Run(name, func(t *testing.T) { test(browser{t, tab, r}) })
	}
}

func (b browser) do(steps ...chromedp.Action[chromedp.Void]) {
	b.t.Helper()
	if err := chromedp.Do(b.tab, steps...); err != nil {
		b.t.Fatal(err)
	}
}

func (b browser) open(path string) {
	b.t.Helper()
	b.do(chromedp.Navigate(b.r.HTTPURL + path))
}

// until waits for a JavaScript condition. It is checked at every change to the page.
func (b browser) until(format string, args ...any) {
	b.t.Helper()
	condition := fmt.Sprintf(format, args...)
	_, err := chromedp.Run(b.tab, chromedp.Evaluate[bool](`new Promise((resolve, reject) => {
		const check = () => (`+condition+`) && resolve(true);
		new MutationObserver(check).observe(document, {subtree: true, childList: true, attributes: true});
		setTimeout(() => reject(document.body.innerText), 20000);
		check();
	})`, chromedp.EvalAwaitPromise))
	if err != nil {
		b.t.Fatalf("waiting for %s: %v", condition, err)
	}
}

func (b browser) sees(selector, text string) {
	b.t.Helper()
	b.until(`document.querySelector(%q)?.textContent.includes(%q)`, selector, text)
}

// watch publishes a game up to its first move, opens its page and returns the rest of its events.
func (b browser) watch(game traffic.Game) []*nostr.Event {
	b.t.Helper()
	opening := upTo(game, game.Rounds[0].Moves[0])
	publishFresh(b.t, b.r, slices.Concat(opening, []*nostr.Event{profileOf(b.r, game.Players[0], "north"), profileOf(b.r, game.Players[1], "south")})...)
	b.open("/games/" + game.ID)
	b.until(`document.body.dataset.link === "open"`)
	return game.Events[len(opening):]
}

func moveAppearsLive(b browser) {
	game := b.r.Traffic.Game(traffic.GameOptions{Rounds: 2, Plaintext: true})
	rest := b.watch(game)
	b.do(chromedp.Focus(chromedp.CSS("#not-checked summary")), chromedp.KeyEvent(kb.Enter))

	second := slices.Index(rest, game.Rounds[1].Moves[0])
	publishFresh(b.t, b.r, rest[:second]...)
	b.sees(`[data-seq="1"] .move`, "north go")
	b.sees("#table .turn", "south to play")

	publishFresh(b.t, b.r, rest[second:]...)
	b.sees("#audit", "Passed")
	b.sees(".result", "won")
	b.until(`document.activeElement.matches("#not-checked[open] summary")`)
}

func casualGameIsWatched(b browser) {
	game := b.r.Traffic.Game(traffic.GameOptions{Rounds: 2, Plaintext: true, Casual: true})
	rest := b.watch(game)
	publishFresh(b.t, b.r, rest[:slices.Index(rest, game.End)]...)
	b.sees(`[data-seq="1"] .move`, "north go")
	b.sees(`#rounds > :first-child .move`, "south go")

	publishFresh(b.t, b.r, game.End)
	b.sees("#game", "Ended")
	b.until(`[...document.querySelectorAll(".round")].map((round) => round.dataset.seq).join() === "2,1"`)
}

func solutionReveals(b browser) {
	puzzle := composeWith(b.r, "sanki", ogiMateInTwo, ogiMateLine)
	publishFresh(b.t, b.r, puzzle)
	b.open("/puzzles/" + puzzle.ID)
	b.until(`!document.body.textContent.includes("on e6") && (window.sameDocument = true)`)
	b.do(chromedp.Focus(chromedp.CSS("#toggle")), chromedp.KeyEvent(kb.Enter))
	b.sees("#diagram", "knight on e6")
	b.do(chromedp.KeyEvent(kb.ArrowRight))
	b.sees("#diagram", "king on g8")
	b.do(chromedp.KeyEvent(kb.Enter)) // the focus has stayed on the toggle, which now hides
	b.sees("#solution", "Show the solution")
	b.until(`window.sameDocument && !document.body.textContent.includes("on e6")`)
}

func hostileTextStaysInert(b browser) {
	const hostile = `"'><img id=injected src=x onerror=alert(1)>`
	game := b.r.Traffic.Game(traffic.GameOptions{Rounds: 1, Plaintext: true, Casual: true, Unfinished: true, Module: hostile})
	b.watch(game)
	player := b.r.Traffic.Key()
	delta := game.GM.Sign(nostr.Event{
		Kind: traffic.KindEphemeralState, CreatedAt: b.r.Traffic.Now(),
		Tags:    nostr.Tags{{"state", "delta"}, game.Root(), {"seq", "1"}, {"p", player.Public}},
		Content: fmt.Sprintf(`{"applied":[{"move":{"type":%[1]q,"data":%[1]q}}],"patch":{%[1]q:1}}`, hostile),
	})
	puzzle := composeWith(b.r, "sanki", hostile, fmt.Sprintf(`[[%[1]q,%[1]q,%[1]q],[]]`, hostile))
	publishFresh(b.t, b.r, profileOf(b.r, player, hostile), puzzle, delta)
	b.sees(".round .verb", hostile)
	b.sees("#table .turn", hostile+" to play")
	const isInert = `!document.querySelector("#injected") &&
		performance.getEntriesByType("resource").every((loaded) => loaded.name.startsWith(location.origin))`
	b.until(isInert)
	for _, path := range []string{"/", "/lobbies", "/games", "/puzzles/" + puzzle.ID + "?step=1"} {
		b.open(path)
		b.sees("main", hostile)
		b.until(isInert)
	}
}
