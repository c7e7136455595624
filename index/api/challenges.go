package api

import (
	"gamerelay/index/challenges"
	"gamerelay/relay/store"
	"gamerelay/relay/wire"
)

func (s *server) routeChallengePolicies() {
	route(s, operation{
		"get-challenge-policy", "/challenge-policies/{key}", "From whom a player takes direct challenges",
	}, getChallengePolicy)
}

func getChallengePolicy() endpoint[challenges.Advice] {
	var q challenges.Question
	return endpoint[challenges.Advice]{
		params: []param{
			fromPath(keyParam("key", "The player who would be challenged.", func(key wire.Key) { q.Player = key })),
			suiteGameParam("The challenge's game; by default, any game without a policy of its own.", &q.Game),
			keyParam("from", "The challenger, to be told the outcome.", func(key wire.Key) { q.From = &key }),
			keyParam("rating_authority", "Whose kind 3426 ratings to compare in rating mode.", func(key wire.Key) { q.RatingAuthority = &key }),
		},
		answer: func(view *store.View) (challenges.Advice, error) { return challenges.Advise(view, q) },
	}
}
