package api

func (s *server) routeChallengePolicies() {}
