package node

import "net/http"

func (n *Node) routeData(*http.ServeMux) {}
