package sashite

import (
	"errors"

	"github.com/nbd-wtf/go-nostr"

	"gamerelay/relay/wire/tag"
)

// AnyGame is the scope of a challenge policy that applies to every game without one of its own.
const AnyGame = "*"

const maxRatingDelta = 1000

// Mode says from whom a player takes direct challenges.
type Mode string

// The four modes. A player with no policy is in ModeEveryone.
const (
	ModeEveryone  Mode = "everyone"
	ModeFollowing Mode = "following"
	ModeRating    Mode = "rating"
	ModeNobody    Mode = "nobody"
)

// ChallengePolicy is a kind 30420 event. It advises clients and binds no relay.
type ChallengePolicy struct {
	Game     string // the d tag: a game or AnyGame
	Mode     Mode
	MaxDelta int // 1 to 1000 in ModeRating, otherwise 0
}

// ParseChallengePolicy reads a kind 30420 event.
func ParseChallengePolicy(event *nostr.Event) (ChallengePolicy, error) {
	if err := checkKind(event, KindChallengePolicy); err != nil {
		return ChallengePolicy{}, err
	}
	policy := ChallengePolicy{Game: tag.Only(event.Tags, "d"), Mode: Mode(tag.Only(event.Tags, "mode"))}
	if policy.Game != AnyGame && !IsGame(policy.Game) {
		return ChallengePolicy{}, errors.New("a challenge policy needs exactly one d tag: * or a game, " +
			"which is a lowercase letter and then at most 31 lowercase letters or digits")
	}
	switch policy.Mode {
	case ModeRating:
		digits := tag.Only(event.Tags, "max_delta")
		delta, ok := tag.Decimal(digits)
		if !ok || !isPositive(digits) || delta > maxRatingDelta {
			return ChallengePolicy{}, errors.New("mode rating needs exactly one max_delta tag, from 1 to 1000 with no leading zero")
		}
		policy.MaxDelta = int(delta)
	case ModeEveryone, ModeFollowing, ModeNobody:
		if tag.Has(event.Tags, "max_delta") {
			return ChallengePolicy{}, errors.New("max_delta belongs to mode rating alone: remove the tag")
		}
	default:
		return ChallengePolicy{}, errors.New("a challenge policy needs exactly one mode tag: everyone, following, rating or nobody")
	}
	if event.Content != "" {
		return ChallengePolicy{}, errors.New("a challenge policy's content must be empty")
	}
	return policy, nil
}
