package api

func (s *server) routeAudit() {}
