package demo

import (
	"context"
	"fmt"
	"strconv"

	"github.com/nbd-wtf/go-nostr"

	"gamerelay/bench/traffic"
	"gamerelay/protocol/sashite"
)

// puzzle is a Sanki mate. One without themes gets no verdict, to show what an unvalidated one is.
type puzzle struct {
	moves       int
	themes      []string
	position    string
	certificate string
}

// puzzles were solved with the rules of sashite-sanki-engine 0.10: each has one key and no shorter
// mate, and its certificate answers every defence. The demo's validator has no engine and relies on that.
var puzzles = []puzzle{
	{1, nil, `5rk^1/1+p3+p+p+p/8/8/8/2B3Q1/5+P+P+P/6K^1 / W/w`, `[["g3","g7",null],[]]`},
	{1, []string{"back-rank-mate"}, `6k^1/1r3+p+p+p/8/8/8/8/5+P+P+P/3R2K^1 / W/w`, `[["d1","d8",null],[]]`},
	{1, []string{"underpromotion"}, `6br/5P+pk^/6pp/8/8/8/8/4K^3 / W/w`, `[["f7","f8","knight"],[]]`},
	{1, []string{"drop-mate", "smothered-mate"}, `6rk^/6+f+f/8/8/8/8/8/4K^3 N/ J/j`, `[[null,"f7","knight"],[]]`},
	{1, []string{"back-rank-mate"}, `4g^3/3n+s1+s1/8/2E5/2R5/6N1/8/2G^5 / C/c`, `[["c5","c8",null],[]]`},
	{2, []string{"quiet-key"}, `k^7/8/2K^5/8/8/8/8/1R6 / W/w`,
		`[["c6","c7",null],[[["a8","a7",null],[["b1","a1",null],[]]]]]`},
	{2, []string{"back-rank-mate", "sacrifice"}, `1r4k^1/5+p+p+p/8/8/8/8/3Q1+P+P+P/3R2K^1 / W/w`,
		`[["d2","d8",null],[[["b8","d8",null],[["d1","d8",null],[]]]]]`},
	{2, []string{"drop-mate"}, `5k^1r/4+f3/1I2f1T1/8/8/8/8/2K^5 B/ J/j`,
		`[["b6","d7",null],[[["f8","g8",null],[[null,"f7","bishop"],[]]]]]`},
	{2, []string{"quiet-key"}, `7g^/4+s+s1n/8/5R1E/8/6N1/8/2G^5 / C/c`,
		`[["h5","h6",null],[[["e7","e6",null],[["h6","g6",null],[]]],[["e7","e5",null],[["h6","g6",null],[]]],[["f7","f6",null],[["h6","g6",null],[]]]]]`},
	{2, []string{"drop-mate", "sacrifice", "smothered-mate"}, `5r1k^/6+f+f/8/8/2B5/8/8/4K^3 NR/ J/j`,
		`[[null,"g8","rook"],[[["f8","g8",null],[[null,"f7","knight"],[]]]]]`},
	{2, []string{"sacrifice", "smothered-mate"}, `3r3k^/+p5+p+p/7N/8/2Q5/8/5+P+P+P/6K^1 / W/w`,
		`[["c4","g8",null],[[["d8","g8",null],[["h6","f7",null],[]]]]]`},
}

// publishPuzzles dates the puzzles a second apart, which gives the relay's lists a fixed order.
func (c *Club) publishPuzzles(ctx context.Context, at venue) error {
	ctx, disconnect := context.WithCancel(ctx)
	defer disconnect()
	composer, err := at.connect(ctx, c.composer, "Demo composer bot", "Publishes the demo's puzzles and its placeholder of a rule system.")
	if err != nil {
		return err
	}
	validator, err := at.connect(ctx, c.validator, "Demo validator bot", "Vouches for the demo's puzzles, which were proved beforehand. It judges no others.")
	if err != nil {
		return err
	}
	verdicts := traffic.New(0, at.clock.Now())
	for i, p := range puzzles {
		date := at.now() - nostr.Timestamp(len(puzzles)-i)
		composition := c.composer.Mine(p.composition(date, c.validator.Public), traffic.DefaultWork)
		err := composer.publish(ctx, composition)
		if err == nil && p.themes != nil {
			err = validator.publish(ctx, verdicts.Verdict(composition, traffic.VerdictOptions{Validator: c.validator, CreatedAt: date, Themes: p.themes}))
		}
		if err != nil {
			return err
		}
	}
	return publishRuleSystem(ctx, composer)
}

func (p puzzle) composition(date nostr.Timestamp, validator string) nostr.Event {
	const namespace = traffic.DefaultNamespace
	moves := strconv.Itoa(p.moves)
	return nostr.Event{
		Kind: sashite.KindComposition, CreatedAt: date,
		Tags: nostr.Tags{
			{"game", "sanki"}, {"objective", "mate"}, {"moves", moves},
			{"L", namespace}, {"l", "sanki", namespace}, {"l", "sanki:mate", namespace}, {"l", "sanki:mate:" + moves, namespace},
			{"p", validator, "", "validator"}, {"alt", "A Sanki puzzle: mate in " + moves + "."},
		},
		Content: fmt.Sprintf(`{"position":%s,"certificate":%s}`, toJSON(p.position), p.certificate),
	}
}
