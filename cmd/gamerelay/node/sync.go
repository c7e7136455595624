package node

import "net/http"

func (n *Node) routeSync(*http.ServeMux) {}
