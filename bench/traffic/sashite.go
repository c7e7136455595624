package traffic

import (
	"cmp"
	"fmt"
	"strconv"

	"github.com/nbd-wtf/go-nostr"
)

// The Sashité kinds that the generator makes.
const (
	KindRuleSystem      = 3417
	KindComposition     = 3440
	KindVerdict         = 3441
	KindChallengePolicy = 30420
)

// Defaults of the Sashité options, as the reference deployment has them.
const (
	DefaultGame      = "sanki"
	DefaultNamespace = "sashite.puzzle"
	ThemeNamespace   = "sashite.puzzle.theme"
	DefaultWork      = 10
)

// NoWork as a Work option commits to zero bits, which conforms and needs no mining.
const NoWork = -1

func workBits(option int) int { return max(0, cmp.Or(option, DefaultWork)) }

// RuleSystemOptions shapes a kind 3417. Every field has a default.
type RuleSystemOptions struct {
	Publisher Key
	CreatedAt nostr.Timestamp // default: the generator's time
	Game      string          // default DefaultGame
	Digest    string          // the module's SHA-256 in hex; default: random
	Work      int             // bits; default DefaultWork
}

// RuleSystem returns a conforming Rule System.
func (g *Generator) RuleSystem(options RuleSystemOptions) *nostr.Event {
	game, digest := cmp.Or(options.Game, DefaultGame), cmp.Or(options.Digest, g.ID())
	return g.keyOrNew(options.Publisher).Mine(nostr.Event{
		Kind:      KindRuleSystem,
		CreatedAt: cmp.Or(options.CreatedAt, g.now),
		Tags: nostr.Tags{
			{"game", game},
			{"x", digest},
			{"abi", "example." + game + ".kernel-abi/1"},
			{"url", "https://blobs.example.com/" + digest + ".wasm"},
		},
		Content: "Reference rules of " + game,
	}, workBits(options.Work))
}

// CompositionOptions shapes a kind 3440. The zero value is a Sanki mate in two by a new composer.
type CompositionOptions struct {
	Composer   Key
	CreatedAt  nostr.Timestamp // default: the generator's time
	Game       string          // default DefaultGame
	Objective  string          // default "mate"
	Moves      int             // default 2
	Namespace  string          // default DefaultNamespace
	Position   string          // default: a random one
	Validators []Key           // whom the composer asks for a verdict
	Rules      string          // the id of a Rule System to refer to, if any
	Work       int             // bits; default DefaultWork
}

// Composition returns a conforming Composition. Its certificate is one well-shaped line of the stipulated
// depth, but the moves are random and prove nothing.
func (g *Generator) Composition(options CompositionOptions) *nostr.Event {
	game, objective := cmp.Or(options.Game, DefaultGame), cmp.Or(options.Objective, "mate")
	moves, namespace := cmp.Or(options.Moves, 2), cmp.Or(options.Namespace, DefaultNamespace)
	tags := nostr.Tags{
		{"game", game},
		{"objective", objective},
		{"moves", strconv.Itoa(moves)},
		{"L", namespace},
		{"l", game, namespace},
		{"l", game + ":" + objective, namespace},
		{"l", fmt.Sprintf("%s:%s:%d", game, objective, moves), namespace},
	}
	for _, validator := range options.Validators {
		tags = append(tags, nostr.Tag{"p", validator.Public, "", "validator"})
	}
	if options.Rules != "" {
		tags = append(tags, nostr.Tag{"e", options.Rules, "", "rules"})
	}
	position := cmp.Or(options.Position, g.position())
	return g.keyOrNew(options.Composer).Mine(nostr.Event{
		Kind:      KindComposition,
		CreatedAt: cmp.Or(options.CreatedAt, g.now),
		Tags:      tags,
		Content:   fmt.Sprintf(`{"position":%s,"certificate":%s}`, toJSON(position), g.certificate(moves)),
	}, workBits(options.Work))
}

// position returns a FEEN with both kings and one random piece on each rank between them.
func (g *Generator) position() string {
	const pieces = "QRBNPqrbnp"
	board := "7k^/"
	for range 6 {
		before := 1 + g.random.IntN(6)
		board += fmt.Sprintf("%d%c%d/", before, pieces[g.random.IntN(len(pieces))], 7-before)
	}
	return board + "4K^3 / W/w"
}

func (g *Generator) certificate(depth int) string {
	if depth <= 1 {
		return fmt.Sprintf("[%s,[]]", g.halfMove())
	}
	return fmt.Sprintf("[%s,[[%s,%s]]]", g.halfMove(), g.halfMove(), g.certificate(depth-1))
}

func (g *Generator) halfMove() string {
	from := g.random.IntN(64)
	to := (from + 1 + g.random.IntN(63)) % 64
	return fmt.Sprintf(`["%c%d","%c%d",null]`, 'a'+from%8, 1+from/8, 'a'+to%8, 1+to/8)
}

// VerdictOptions shapes a kind 3441. The zero value is "valid", from a new validator.
type VerdictOptions struct {
	Validator Key
	CreatedAt nostr.Timestamp // default: the generator's time
	Verdict   string          // default "valid"; any other token declines
	Themes    []string        // conforming only with "valid"
}

// Verdict returns a Validation of the composition.
func (g *Generator) Verdict(composition *nostr.Event, options VerdictOptions) *nostr.Event {
	tags := nostr.Tags{{"e", composition.ID, "", "composition"}, {"p", composition.PubKey, "", "composer"}}
	if len(options.Themes) > 0 {
		tags = append(tags, nostr.Tag{"L", ThemeNamespace})
	}
	for _, theme := range options.Themes {
		tags = append(tags, nostr.Tag{"l", theme, ThemeNamespace})
	}
	return g.keyOrNew(options.Validator).Sign(nostr.Event{
		Kind:      KindVerdict,
		CreatedAt: cmp.Or(options.CreatedAt, g.now),
		Tags:      tags,
		Content:   cmp.Or(options.Verdict, "valid"),
	})
}

// ChallengePolicyOptions shapes a kind 30420. The zero value accepts everyone at Sanki.
type ChallengePolicyOptions struct {
	Player    Key
	CreatedAt nostr.Timestamp // default: the generator's time
	Game      string          // or "*"; default DefaultGame
	Mode      string          // everyone (default), following, rating or nobody
	MaxDelta  int             // written in rating mode only; default 200
}

// ChallengePolicy returns a conforming Challenge Policy.
func (g *Generator) ChallengePolicy(options ChallengePolicyOptions) *nostr.Event {
	tags := nostr.Tags{{"d", cmp.Or(options.Game, DefaultGame)}, {"mode", cmp.Or(options.Mode, "everyone")}}
	if options.Mode == "rating" {
		tags = append(tags, nostr.Tag{"max_delta", strconv.Itoa(cmp.Or(options.MaxDelta, 200))})
	}
	return g.keyOrNew(options.Player).Sign(nostr.Event{
		Kind:      KindChallengePolicy,
		CreatedAt: cmp.Or(options.CreatedAt, g.now),
		Tags:      tags,
	})
}
