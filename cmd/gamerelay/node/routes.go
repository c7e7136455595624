package node

import (
	"net/http"
	"net/http/pprof"

	"github.com/prometheus/client_golang/prometheus/promhttp"

	"gamerelay/index/api"
	"gamerelay/relay"
	"gamerelay/relay/wire"
)

// publicRoutes is everything on the main listener.
func (n *Node) publicRoutes() http.Handler {
	mux := http.NewServeMux()
	mux.HandleFunc("GET /healthz", serveHealth)
	mux.HandleFunc("GET /readyz", n.serveReadiness)
	views := n.api()
	pages := n.pages(views)
	mux.Handle("/api/", n.Relay.LimitRequests(views))
	mux.Handle("/{$}", n.withManagement(n.root(pages)))
	mux.Handle("/", pages)
	n.routeModules(mux, pages)
	return mux
}

func (n *Node) api() http.Handler {
	return api.New(api.Options{
		Store: n.Store, Validators: func() []wire.Key { return n.Settings().Validator },
		Now: n.Clock.Now, Log: n.Log, Version: n.Version, ModuleHeld: n.moduleHeld,
	})
}

// root shares one address between the relay and its front page.
func (n *Node) root(pages http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Vary", "Accept")
		if relay.Handles(r) {
			n.Relay.ServeHTTP(w, r)
		} else {
			pages.ServeHTTP(w, r)
		}
	})
}

// controlRoutes is everything on the socket in the data folder. Whoever can open
// that can read the data anyway, so nothing here is limited or authenticated.
func (n *Node) controlRoutes() http.Handler {
	mux := http.NewServeMux()
	mux.Handle("/api/", n.api())
	n.routeData(mux)
	n.routeLocalManagement(mux)
	n.routeSync(mux)
	return mux
}

// privateRoutes is everything on the metrics listener.
func (n *Node) privateRoutes() http.Handler {
	mux := http.NewServeMux()
	mux.Handle("GET /metrics", promhttp.HandlerFor(n.Metrics.Registry, promhttp.HandlerOpts{}))
	mux.HandleFunc("/debug/pprof/", pprof.Index)
	mux.HandleFunc("/debug/pprof/profile", pprof.Profile)
	mux.HandleFunc("/debug/pprof/trace", pprof.Trace)
	return mux
}
