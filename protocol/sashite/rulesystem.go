package sashite

import (
	"errors"
	"iter"

	"github.com/nbd-wtf/go-nostr"

	"gamerelay/relay/wire/tag"
)

// RuleSystem is a kind 3417 event, which names the WebAssembly module that a game is played under.
// Its URLs are the publisher's text: non-empty, and otherwise unchecked.
type RuleSystem struct {
	Game   string
	Digest string // SHA-256 of the module
	ABI    string
	Work   Work

	// Optional.
	SpecDigest   string
	SpecURL      string
	SourceURL    string
	SourceCommit string

	tags nostr.Tags
}

// URLs returns the hints on where to fetch the module.
func (r RuleSystem) URLs() []string { return tag.Values(r.tags, "url") }

// ParseRuleSystem reads a kind 3417 event. Its content, a free label, is not looked at.
func ParseRuleSystem(event *nostr.Event) (RuleSystem, error) {
	if err := checkKind(event, KindRuleSystem); err != nil {
		return RuleSystem{}, err
	}
	spec, specs := tag.Find(event.Tags, "spec")
	source, sources := tag.Find(event.Tags, "source")
	rules := RuleSystem{
		Game:         tag.Only(event.Tags, "game"),
		Digest:       tag.Only(event.Tags, "x"),
		ABI:          tag.Only(event.Tags, "abi"),
		SpecDigest:   tag.Value(spec),
		SpecURL:      tag.At(spec, 2),
		SourceURL:    tag.Value(source),
		SourceCommit: tag.At(source, 2),
		tags:         event.Tags,
	}
	var err error
	switch {
	case !IsGame(rules.Game):
		err = errGameTag
	case !tag.IsHex32(rules.Digest):
		err = errors.New("a rule system needs exactly one x tag: the module's SHA-256 as 64 lowercase hex digits")
	case !IsABI(rules.ABI):
		err = errors.New("a rule system needs exactly one abi tag: 1 to 64 printable ASCII characters without spaces")
	case tag.HasValue(event.Tags, "url", ""):
		err = errors.New("a url tag must hold a URL: fill it in or leave the tag out")
	case specs > 1 || specs == 1 && !tag.IsHex32(rules.SpecDigest):
		err = errors.New("a rule system may have one spec tag, holding a SHA-256 as 64 lowercase hex digits")
	case sources > 1 || sources == 1 && (rules.SourceURL == "" || rules.SourceCommit == ""):
		err = errors.New(`a rule system may have one source tag, which must read ["source",<URL>,<commit or tag>]`)
	case tag.Has(event.Tags, "expiration"):
		err = errors.New("a rule system is kept for ever: remove the expiration tag")
	default:
		rules.Work, err = ParseWork(event)
	}
	if err != nil {
		return RuleSystem{}, err
	}
	return rules, nil
}

// RulesReferences yields the ids that a challenge, pairing, session or composition marks as its
// rules, and nothing for other kinds. A conforming event has at most one. Values that cannot be
// event ids are skipped.
func RulesReferences(event *nostr.Event) iter.Seq[string] {
	return func(yield func(string) bool) {
		switch event.Kind {
		case KindOpenChallenge, KindPairing, KindDirectChallenge, KindGameSession, KindComposition:
			for t := range tag.Named(event.Tags, "e") {
				if tag.Marker(t) == markerRules && tag.IsHex32(tag.Value(t)) && !yield(tag.Value(t)) {
					return
				}
			}
		}
	}
}

// CheckRulesTarget returns nil if target, which event names as its rules, is a conforming rule
// system for the event's game.
func CheckRulesTarget(event, target *nostr.Event) error {
	rules, err := ParseRuleSystem(target)
	if err != nil {
		return errors.New("the e tag marked rules must name a conforming rule system (kind 3417)")
	}
	if tag.Agreed(event.Tags, "game") != rules.Game {
		return errors.New("the e tag marked rules must name a rule system for the game in this event's game tag")
	}
	return nil
}
