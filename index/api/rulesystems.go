package api

import (
	"gamerelay/index/paging"
	"gamerelay/index/rulesystems"
	"gamerelay/protocol/sashite"
	"gamerelay/relay/store"
	"gamerelay/relay/wire"
	"gamerelay/relay/wire/tag"
)

func (s *server) routeRuleSystems() {
	route(s, operation{"list-rule-systems", "/rule-systems", "Rule systems, newest first"}, s.listRuleSystems)
	route(s, operation{"get-rule-system", "/rule-systems/{id}", "One rule system"}, s.getRuleSystem)
}

func (s *server) listRuleSystems() endpoint[paging.Page[rulesystems.RuleSystem]] {
	var filter rulesystems.Filter
	var request paging.Request
	return endpoint[paging.Page[rulesystems.RuleSystem]]{
		params: append([]param{
			suiteGameParam("The game tag.", &filter.Game),
			keyParam("publisher", "The rule system's author.", func(key wire.Key) { filter.Publisher = &key }),
			tokenParam("digest", "The module's SHA-256.", &filter.Digest, tag.IsHex32, "a SHA-256: 64 lowercase hex digits"),
			tokenParam("abi", "The abi tag.", &filter.ABI, sashite.IsABI, "1 to 64 printable ASCII characters without spaces"),
		}, pageParams(&request)...),
		answer: func(view *store.View) (paging.Page[rulesystems.RuleSystem], error) {
			return rulesystems.List(view, filter, request, s.ModuleHeld)
		},
	}
}

func (s *server) getRuleSystem() endpoint[rulesystems.RuleSystem] {
	var id wire.ID
	return endpoint[rulesystems.RuleSystem]{
		params: []param{fromPath(idParam("id", "The id of the kind 3417 event.", func(given wire.ID) { id = given }))},
		answer: func(view *store.View) (rulesystems.RuleSystem, error) {
			system, found, err := rulesystems.Get(view, id, s.ModuleHeld)
			if err == nil && !found {
				err = notFound("this relay holds no rule system with that id")
			}
			return system, err
		},
	}
}
