package policies

import (
	"context"
	"errors"
	"fmt"
	"maps"

	"github.com/nbd-wtf/go-nostr"

	"gamerelay/protocol/sashite"
)

// DefaultMinPoW is the minimum, in bits, that Sashité's own relay asks for.
const DefaultMinPoW = 10

// MinedKinds returns the kinds that Sashité clients mine, and to which the general minimum applies.
func MinedKinds() []int {
	return []int{
		sashite.KindRuleSystem, sashite.KindOpenChallenge, sashite.KindDirectChallenge, sashite.KindPly,
		sashite.KindConclusion, sashite.KindComposition, sashite.KindMood,
	}
}

// ProofOfWork requires NIP-13 work on MinedKinds: the id meets the target in the nonce tag, and that
// target is at least minimum. perKind replaces the minimum for a kind, and may name any kind. Where
// the minimum is 0 the nonce tag is optional. Run it after the id has been checked.
func ProofOfWork(minimum int, perKind map[int]int) RejectEvent {
	minimums := make(map[int]int)
	for _, kind := range MinedKinds() {
		minimums[kind] = minimum
	}
	maps.Copy(minimums, perKind)
	return func(_ context.Context, event *nostr.Event) (bool, string) {
		required, mined := minimums[event.Kind]
		if !mined {
			return false, ""
		}
		work, err := sashite.ParseWork(event)
		if work.Committed >= required && (err == nil || errors.Is(err, sashite.ErrNoNonce)) {
			return false, ""
		}
		return true, workRefusal(work, err, required)
	}
}

// workRefusal never holds a number above required: the Sashité app mines to the largest it finds.
func workRefusal(work sashite.Work, err error, required int) string {
	credited := min(work.Committed, work.Achieved)
	if credited >= required {
		return fmt.Sprintf("pow: %v (required minimum %d)", err, required)
	}
	msg := fmt.Sprintf("pow: difficulty %d is below the required minimum %d", credited, required)
	switch {
	case err != nil:
		msg += "; " + err.Error()
	case work.Achieved >= required:
		msg += "; only the target committed in the nonce tag counts"
	}
	return msg
}
