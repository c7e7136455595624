package api

func (s *server) routeRuleSystems() {}
