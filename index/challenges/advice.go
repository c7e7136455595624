package challenges

import (
	"github.com/nbd-wtf/go-nostr"

	"gamerelay/protocol/sashite"
	"gamerelay/relay/store"
	"gamerelay/relay/wire"
)

// Question asks about challenges to one player. Only Player is required.
type Question struct {
	Player wire.Key
	Game   string
	// From is the challenger. Without one, the advice is the policy alone.
	From *wire.Key
	// RatingAuthority is whose ratings to compare, if the policy compares any.
	RatingAuthority *wire.Key
}

// Advice is a policy and, for a given challenger, its outcome with the events that were consulted.
type Advice struct {
	Policy
	Outcome Outcome `json:"outcome,omitzero" enum:"accepted,filtered,unknown" doc:"Present if from is given."`
	Reason  Reason  `json:"reason,omitzero" doc:"A fixed word for the rule that decided the outcome."`
	Detail  string  `json:"detail,omitzero" doc:"The reason as a sentence."`

	MuteList         wire.Packed `json:"mute_list,omitzero" doc:"Its encrypted entries are not applied."`
	FollowList       wire.Packed `json:"follow_list,omitzero"`
	PlayerRating     *Rating     `json:"player_rating,omitzero"`
	ChallengerRating *Rating     `json:"challenger_rating,omitzero"`
}

// Advise looks the policy up, and applies the player's public mute list and then the mode to the challenger.
func Advise(view *store.View, q Question) (advice Advice, err error) {
	if advice.Policy, err = Lookup(view, q.Player, q.Game); err != nil || q.From == nil {
		return advice, err
	}
	if advice.Reason, err = advice.decide(view, q); err != nil {
		return Advice{}, err
	}
	meaning := meanings[advice.Reason]
	advice.Outcome, advice.Detail = meaning.outcome, meaning.detail
	return advice, nil
}

func (a *Advice) decide(view *store.View, q Question) (reason Reason, err error) {
	if a.MuteList, err = currentList(view, nostr.KindMuteList, q.Player); err != nil {
		return "", err
	}
	switch {
	case a.MuteList != nil && names(a.MuteList, *q.From):
		return ReasonMuted, nil
	case a.Mode == sashite.ModeEveryone:
		return ReasonEveryone, nil
	case a.Mode == sashite.ModeFollowing:
		return a.decideByFollows(view, q)
	case a.Mode == sashite.ModeRating:
		return a.decideByRatings(view, q)
	}
	return ReasonNobody, nil
}

func (a *Advice) decideByFollows(view *store.View, q Question) (reason Reason, err error) {
	if a.FollowList, err = currentList(view, nostr.KindFollowList, q.Player); a.FollowList == nil {
		return ReasonNoFollowList, err
	}
	if names(a.FollowList, *q.From) {
		return ReasonFollowed, nil
	}
	return ReasonNotFollowed, nil
}

func (a *Advice) decideByRatings(view *store.View, q Question) (reason Reason, err error) {
	switch {
	case q.Game == "":
		return ReasonGameNeeded, nil
	case q.RatingAuthority == nil:
		return ReasonAuthorityNeeded, nil
	}
	if a.PlayerRating, err = LatestRating(view, *q.RatingAuthority, q.Player, q.Game); err != nil {
		return "", err
	}
	if a.ChallengerRating, err = LatestRating(view, *q.RatingAuthority, *q.From, q.Game); err != nil {
		return "", err
	}
	if a.PlayerRating == nil || a.ChallengerRating == nil {
		return ReasonUnrated, nil
	}
	within, err := a.PlayerRating.isWithin(*a.MaxDelta, a.ChallengerRating)
	if within {
		return ReasonWithinDelta, err
	}
	return ReasonBeyondDelta, err
}

// currentList returns nil if the owner has no list of the kind.
func currentList(view *store.View, kind int, owner wire.Key) (wire.Packed, error) {
	record, _, err := view.Current(wire.Address{Kind: kind, Author: owner})
	return record.Packed, err
}

// names reports whether a p tag of the list holds the key. A list can have thousands, so it is not unpacked.
func names(list wire.Packed, key wire.Key) bool {
	wanted := key.String()
	for name, value := range list.TagValues() {
		if string(name) == "p" && string(value) == wanted {
			return true
		}
	}
	return false
}
