package challenges

// Outcome is what the player's client is expected to do with a challenge.
type Outcome string

// The outcomes. Unknown means that the question lacks something which the policy needs.
const (
	Accepted Outcome = "accepted"
	Filtered Outcome = "filtered"
	Unknown  Outcome = "unknown"
)

// Reason names the rule that decided an outcome.
type Reason string

// The reasons. Each goes with one outcome.
const (
	ReasonMuted           Reason = "muted"
	ReasonEveryone        Reason = "everyone"
	ReasonNobody          Reason = "nobody"
	ReasonFollowed        Reason = "followed"
	ReasonNotFollowed     Reason = "not_followed"
	ReasonNoFollowList    Reason = "no_follow_list"
	ReasonWithinDelta     Reason = "within_delta"
	ReasonBeyondDelta     Reason = "beyond_delta"
	ReasonUnrated         Reason = "unrated"
	ReasonGameNeeded      Reason = "game_needed"
	ReasonAuthorityNeeded Reason = "rating_authority_needed"
)

var meanings = map[Reason]struct {
	outcome Outcome
	detail  string
}{
	ReasonMuted:           {Filtered, "the player's public mute list names the challenger"},
	ReasonEveryone:        {Accepted, "the player takes challenges from everyone"},
	ReasonNobody:          {Filtered, "the player takes challenges from nobody"},
	ReasonFollowed:        {Accepted, "the player follows the challenger"},
	ReasonNotFollowed:     {Filtered, "the player does not follow the challenger"},
	ReasonNoFollowList:    {Filtered, "the player takes challenges from those they follow, and this relay has no follow list of theirs"},
	ReasonWithinDelta:     {Accepted, "the two ratings differ by no more than max_delta"},
	ReasonBeyondDelta:     {Filtered, "the two ratings differ by more than max_delta"},
	ReasonUnrated:         {Filtered, "this relay lacks that authority's rating of the player or of the challenger in this game"},
	ReasonGameNeeded:      {Unknown, "the policy compares ratings, which are per game: name the game"},
	ReasonAuthorityNeeded: {Unknown, "the policy compares ratings: name the rating_authority that the player's client trusts"},
}
