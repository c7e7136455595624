package sashite

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/nbd-wtf/go-nostr"

	"gamerelay/relay/wire/tag"
)

// MaxValidators bounds the validators that one composition may notify.
const MaxValidators = 32

var errLabels = errors.New("a composition needs exactly three l tags, <game>, <game>:<objective> and " +
	"<game>:<objective>:<moves>, each with the L tag's namespace as its third element")

// Composition is a kind 3440 event: a puzzle with its proof. Nothing here says that the proof holds.
type Composition struct {
	Game      string
	Objective string
	Moves     int64     // at least 1; a bound too large for the type reads as math.MaxInt64
	Namespace string    // the L tag: any non-empty text
	Labels    [3]string // game, game:objective and game:objective:moves, in this order
	SessionID string    // optional: the game that the position arose in
	RulesID   string    // optional: the rule system that the proof holds under
	Work      Work

	tags nostr.Tags
}

// Validators returns the keys whose verdict the composer asks for. Being named confers no trust.
func (c Composition) Validators() []string { return tag.Values(c.tags, "p") }

// ParseComposition reads a kind 3440 event. The composition specification allows one e tag, marked
// game_session, and the rule system specification asks for one marked rules. Both shapes are in use,
// so each is optional.
func ParseComposition(event *nostr.Event) (Composition, error) {
	if err := checkKind(event, KindComposition); err != nil {
		return Composition{}, err
	}
	if event.Content == "" {
		return Composition{}, errors.New("a composition needs content: its position and certificate")
	}
	c := Composition{tags: event.Tags}
	err := c.readStipulation()
	if err == nil {
		err = checkValidators(event.Tags)
	}
	if err == nil {
		err = c.readReferences()
	}
	if err == nil {
		c.Work, err = ParseWork(event)
	}
	if err != nil {
		return Composition{}, err
	}
	return c, nil
}

func (c *Composition) readStipulation() error {
	c.Game = tag.Only(c.tags, "game")
	c.Objective = tag.Only(c.tags, "objective")
	c.Namespace = tag.Only(c.tags, "L")
	moves := tag.Only(c.tags, "moves")
	switch {
	case !IsGame(c.Game):
		return errGameTag
	case !IsObjective(c.Objective):
		return errors.New("a composition needs exactly one objective tag, such as mate: " +
			"lowercase words joined by dots, at most 32 characters")
	case !isPositive(moves):
		return errors.New("a composition needs exactly one moves tag: a positive decimal number with no leading zero")
	case c.Namespace == "":
		return errors.New("a composition needs exactly one L tag naming its label namespace, such as sashite.puzzle")
	}
	var fits bool
	if c.Moves, fits = tag.Decimal(moves); !fits {
		c.Moves = math.MaxInt64
	}
	return c.readLabels([3]string{c.Game, c.Objective, moves})
}

func (c *Composition) readLabels(facet [3]string) error {
	for t := range tag.Named(c.tags, "l") {
		level, ok := labelLevel(tag.Value(t), facet)
		if !ok || c.Labels[level] != "" || tag.At(t, 2) != c.Namespace {
			return errLabels
		}
		c.Labels[level] = tag.Value(t)
	}
	if slices.Contains(c.Labels[:], "") {
		return errLabels
	}
	return nil
}

// labelLevel returns the index of the last part of facet that label spells out, if it is a prefix.
func labelLevel(label string, facet [3]string) (int, bool) {
	for level, want := range facet {
		part, rest, more := strings.Cut(label, ":")
		if part != want {
			break
		}
		if !more {
			return level, true
		}
		label = rest
	}
	return 0, false
}

func checkValidators(tags nostr.Tags) error {
	seen := make([]string, 0, MaxValidators)
	for t := range tag.Named(tags, "p") {
		key := tag.Value(t)
		switch {
		case tag.Marker(t) != "validator" || !tag.IsHex32(key):
			return errors.New(`a composition's p tags must read ["p",<lowercase hex public key>,<relay>,"validator"]`)
		case slices.Contains(seen, key):
			return errors.New("a composition names each validator once: remove the repeated p tag")
		case len(seen) == MaxValidators:
			return fmt.Errorf("a composition may name at most %d validators: remove some p tags", MaxValidators)
		}
		seen = append(seen, key)
	}
	return nil
}

func (c *Composition) readReferences() error {
	for t := range tag.Named(c.tags, "e") {
		switch id, marker := tag.Value(t), tag.Marker(t); {
		case !tag.IsHex32(id):
			return errors.New("a composition's e tags must hold event ids as 64 lowercase hex digits")
		case marker == markerSession && c.SessionID == "":
			c.SessionID = id
		case marker == markerRules && c.RulesID == "":
			c.RulesID = id
		default:
			return errors.New("a composition may have one e tag marked game_session and one marked rules, and no other")
		}
	}
	return nil
}
