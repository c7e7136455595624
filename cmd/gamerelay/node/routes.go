package node

import (
	"fmt"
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
	mux.HandleFunc("GET /healthz", func(w http.ResponseWriter, _ *http.Request) { fmt.Fprintln(w, "ok") })
	mux.HandleFunc("GET /readyz", n.serveReadiness)
	mux.Handle("/api/", n.Relay.LimitRequests(n.api()))
	mux.Handle("/{$}", n.withManagement(http.HandlerFunc(n.serveRoot)))
	n.routeModules(mux)
	return mux
}

func (n *Node) api() http.Handler {
	return api.New(api.Options{
		Store: n.Store, Validators: func() []wire.Key { return n.Settings().Validator },
		Now: n.Clock.Now, Log: n.Log, Version: n.Version, ModuleHeld: n.moduleHeld,
	})
}

func (n *Node) serveRoot(w http.ResponseWriter, r *http.Request) {
	w.Header().Set("Vary", "Accept")
	if relay.Handles(r) {
		n.Relay.ServeHTTP(w, r)
		return
	}
	w.Header().Set("Content-Type", "text/plain; charset=utf-8")
	fmt.Fprintln(w, "This is a Nostr relay for turn-based games. Connect a Nostr client here, or see /api/v1/openapi.json.")
}

func (n *Node) serveReadiness(w http.ResponseWriter, _ *http.Request) {
	if n.Store.Err() != nil {
		http.Error(w, "not ready: the disk has failed a write; see the log, then restart", http.StatusServiceUnavailable)
		return
	}
	fmt.Fprintln(w, "ready")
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
