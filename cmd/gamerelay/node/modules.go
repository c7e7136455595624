package node

import "net/http"

type modules struct{}

func (n *Node) openModules() error { return nil }

func (n *Node) routeModules(*http.ServeMux) {}

func (n *Node) moduleHeld([32]byte) bool { return false }
