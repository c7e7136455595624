// Package sashite parses the events of the Sashité suite: rule systems, composed puzzles and their
// validations, challenge policies, and the references that tie game sessions together.
//
// Parsers of events never decode content, take time linear in the number of tags and do not allocate for a
// conforming event. They assume a verified id and signature. The strings of a parsed value are the
// event's own: clone any that will outlive it.
//
// An error names the broken rule and the fix, and can be sent to the author as it is: it never
// quotes the event, and avoids the words that Sashité clients take for a clock or mining problem.
package sashite

import (
	"fmt"

	"github.com/nbd-wtf/go-nostr"

	"gamerelay/relay/wire/tag"
)

// The kinds of the suite.
const (
	KindAttestation     = 3410
	KindRuleSystem      = 3417
	KindOpenChallenge   = 3418
	KindPairing         = 3419
	KindDirectChallenge = 3420
	KindGameSession     = 3422
	KindPly             = 3423
	KindConclusion      = 3425
	KindEloRating       = 3426
	KindGlickoRating    = 3427
	KindComposition     = 3440
	KindValidation      = 3441
	KindChallengePolicy = 30420
	KindMood            = 30422
)

// Session returns the id of the game session that an event is part of: a 3422's own id, or the one
// that a ply or conclusion marks game_session. ok is false for other kinds, and when the event
// names no session or several.
func Session(event *nostr.Event) (id string, ok bool) {
	switch event.Kind {
	case KindGameSession:
		return event.ID, true
	case KindPly, KindConclusion:
		if id, _ = tag.Marked(event.Tags, "e", markerSession); tag.IsHex32(id) {
			return id, true
		}
	}
	return "", false
}

// The roles that e tags state in their fourth element.
const (
	markerSession = "game_session"
	markerRules   = "rules"
)

func checkKind(event *nostr.Event, kind int) error {
	if event.Kind != kind {
		return fmt.Errorf("expected kind %d, not %d", kind, event.Kind)
	}
	return nil
}
