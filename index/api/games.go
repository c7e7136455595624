package api

func (s *server) routeGames() {}
