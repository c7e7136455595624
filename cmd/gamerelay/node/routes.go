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
	mux.Handle("/api/", n.Relay.LimitRequests(api.New(api.Options{
		Store: n.Store, Validators: func() []wire.Key { return n.Settings().Validator },
		Now: n.Clock.Now, Log: n.Log, Version: n.Version,
	})))
	mux.HandleFunc("/{$}", func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Vary", "Accept")
		if relay.Handles(r) {
			n.Relay.ServeHTTP(w, r)
			return
		}
		w.Header().Set("Content-Type", "text/plain; charset=utf-8")
		fmt.Fprintln(w, "This is a Nostr relay for turn-based games. Connect a Nostr client here, or see /api/v1/openapi.json.")
	})
	return mux
}

func (n *Node) serveReadiness(w http.ResponseWriter, _ *http.Request) {
	if n.Store.Err() != nil {
		http.Error(w, "not ready: the disk has failed a write; see the log, then restart", http.StatusServiceUnavailable)
		return
	}
	fmt.Fprintln(w, "ready")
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
