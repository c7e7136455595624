package node_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/nbd-wtf/go-nostr"

	"gamerelay/bench/traffic"
	"gamerelay/cmd/gamerelay/node/nodetest"
)

const (
	ogiMateInTwo = "5k^'1r/5+f1+f/2I5/8/8/8/8/4K^3 N/14f4b3n3ri J/j"
	ogiMateLine  = `[[null,"e6","knight"],[[["f8","g8",null],[["c6","e7",null],[]]]]]`
)

func composeWith(r *nodetest.Relay, game, position, certificate string) *nostr.Event {
	composition := *r.Traffic.Composition(traffic.CompositionOptions{Game: game, Work: traffic.NoWork})
	composition.Content = fmt.Sprintf(`{"position":%q,"certificate":%s}`, position, certificate)
	return r.Traffic.Key().Mine(composition, 0)
}

func TestPagesListOnlyValidatedPuzzles(t *testing.T) {
	trusted, other := traffic.NamedKey("trusted"), traffic.NamedKey("other")
	r := nodetest.Start(t, "--min-pow", "0", "--validator", trusted.Public)
	judged := func(moves int, verdict traffic.VerdictOptions) string {
		composition := r.Traffic.Composition(traffic.CompositionOptions{Moves: moves, Work: traffic.NoWork})
		publishFresh(t, r, composition, r.Traffic.Verdict(composition, verdict))
		return composition.ID
	}
	inTen := judged(10, traffic.VerdictOptions{Validator: trusted})
	inTwo := judged(2, traffic.VerdictOptions{Validator: trusted, Themes: []string{"quiet-key"}})
	declined := judged(2, traffic.VerdictOptions{Validator: trusted, Verdict: "illegal_move"})
	selfMade := judged(2, traffic.VerdictOptions{Validator: other})
	publishFresh(t, r, profileOf(r, trusted, "umpire"))

	openPage(t, r, "/").has(inTwo, inTen).lacks(declined, selfMade)
	list := openPage(t, r, "/puzzles").has("found valid by umpire", "sanki 2 mate 2 in 2 1 in 10 1", "quiet key", inTwo, inTen)
	list.lacks(declined, selfMade)
	openPage(t, r, list.all(`href="([^"]+)"><span>in 10`)[0]).has(inTen).lacks(inTwo)
	openPage(t, r, "/puzzles?theme=quiet-key").has(inTwo).lacks(inTen)
	openPage(t, r, "/puzzles?validator="+other.Public).has("your own choice", selfMade+"?validator="+other.Public).lacks(inTwo)

	openPage(t, r, "/puzzles/"+inTwo).has("✓ Validated").lacks("Not validated")
	openPage(t, r, "/puzzles/"+declined).has("Not validated", "declined: illegal move")
	openPage(t, r, "/puzzles/"+selfMade).has("Not validated", "valid (not trusted)")
	openPage(t, r, "/puzzles/"+selfMade+"?validator="+other.Public).has("✓ Validated", "the operator has not named")
	openPage(t, r, "/puzzles/"+inTwo+"?validator="+trusted.Public).has("✓ Validated").lacks("the operator has not named")
}

func TestPageOfAPuzzleShowsTheVerdictThatCountsAmongMany(t *testing.T) {
	r := nodetest.Start(t, "--min-pow", "0")
	composition := r.Traffic.Composition(traffic.CompositionOptions{Work: traffic.NoWork})
	events, last := []*nostr.Event{composition}, ""
	for _, validator := range r.Traffic.Keys(12) {
		events, last = append(events, r.Traffic.Verdict(composition, traffic.VerdictOptions{Validator: validator})), max(last, validator.Public)
	}
	publishFresh(t, r, events...)
	openPage(t, r, "/puzzles/"+composition.ID+"?validator="+last).has(`class="mark good">valid<`, "The API lists more")
}

func TestPageOfAPuzzleStepsThroughItsSolution(t *testing.T) {
	r := nodetest.Start(t, "--min-pow", "0")
	puzzle := composeWith(r, "sanki", ogiMateInTwo, ogiMateLine)
	publishFresh(t, r, puzzle)
	path := "/puzzles/" + puzzle.ID
	openPage(t, r, path).has("<title>princess on c6", "<span>14</span>", "Show the solution").lacks("on e6", "to e7")
	openPage(t, r, path+"?step=1").has("<title>knight on e6", "<title>king on f8", "Knight drops on e6", "Princess c6 to e7")
	openPage(t, r, path+"?step=99").has("<title>princess on e7", "<title>king on g8").lacks("<title>princess on c6")
}

func TestPageOfAPuzzleFallsBackOnText(t *testing.T) {
	r := nodetest.Start(t, "--min-pow", "0")
	const depth = 1000
	shuffle := `[["e1","e2",null],[[["f8","g8",null],[["e2","e1",null],[[["g8","f8",null],`
	endless := strings.Repeat(shuffle, depth) + `[["c6","e7",null],[]]` + strings.Repeat("]]]]]]", depth)
	for want, puzzle := range map[string]*nostr.Event{
		"Only Sanki positions are drawn": composeWith(r, "go", "B[pd]", "[]"),
		"must have 8 ranks":              composeWith(r, "sanki", "8/8 / W/w", ogiMateLine),
		"cannot be read as a line":       composeWith(r, "sanki", ogiMateInTwo, "{}"),
		"stops before a8 → g8":           composeWith(r, "sanki", ogiMateInTwo, strings.Replace(ogiMateLine, "f8", "a8", 1)),
		"And 3881 more half-moves":       composeWith(r, "sanki", ogiMateInTwo, endless),
	} {
		publishFresh(t, r, puzzle)
		openPage(t, r, "/puzzles/"+puzzle.ID+"?step=3").has(want).lacks("<title>princess on e7")
	}
}
