package policies

import (
	"context"

	"github.com/nbd-wtf/go-nostr"

	"gamerelay/protocol/nipgm"
	"gamerelay/protocol/sashite"
)

// Conforming refuses NIP-GM events, rule systems, compositions and challenge policies that break
// their kind's shape. Other kinds pass, validations among them: their specifications are not at
// hand, and a guess could refuse a good event.
func Conforming(_ context.Context, event *nostr.Event) (reject bool, msg string) {
	var err error
	switch event.Kind {
	case sashite.KindRuleSystem:
		_, err = sashite.ParseRuleSystem(event)
	case sashite.KindComposition:
		_, err = sashite.ParseComposition(event)
	case sashite.KindChallengePolicy:
		_, err = sashite.ParseChallengePolicy(event)
	default:
		err = nipgm.Check(event)
	}
	if err != nil {
		return refuseShape(event, err)
	}
	return false, ""
}
