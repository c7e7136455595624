// Package api serves the views of package index over HTTP, under /api/v1, and
// describes them in OpenAPI. It holds no query logic: an endpoint binds its
// parameters to a query, and returns what the view's package answers.
package api

import (
	"log/slog"
	"net/http"
	"sync/atomic"
	"time"

	"github.com/danielgtaylor/huma/v2"
	"golang.org/x/sync/semaphore"

	"gamerelay/relay/store"
	"gamerelay/relay/wire"
)

const basePath = "/api/v1"

// Options configures the API. Only Store is required.
type Options struct {
	// Store must run index.Projections.
	Store *store.Store
	// Validators returns the keys that the operator trusts. It is called concurrently.
	Validators func() []wire.Key
	Now        func() time.Time
	Log        *slog.Logger
	// ModuleHeld reports whether the relay hosts the file with this SHA-256.
	ModuleHeld func(digest [32]byte) bool
	// Version is the relay's, for the OpenAPI document.
	Version string
}

func (o *Options) fillDefaults() {
	if o.Validators == nil {
		o.Validators = func() []wire.Key { return nil }
	}
	if o.ModuleHeld == nil {
		o.ModuleHeld = func([32]byte) bool { return false }
	}
	if o.Now == nil {
		o.Now = time.Now
	}
	if o.Log == nil {
		o.Log = slog.New(slog.DiscardHandler)
	}
	if o.Version == "" {
		o.Version = "dev"
	}
}

type server struct {
	Options
	mux      *http.ServeMux
	spec     *huma.OpenAPI
	commits  commitSignal
	streams  atomic.Int32        // how many are open
	building *semaphore.Weighted // places for requests whose answer is being made
	sending  *semaphore.Weighted // bytes of large answers on their way
}

// New returns the handler to mount at /api/. It starts no goroutine. Event
// streams last until their request's context ends, which http.Server.Shutdown does
// not bring about: cancel the server's BaseContext. Any wrapper of the
// http.ResponseWriter must have an Unwrap method.
func New(options Options) http.Handler {
	options.fillDefaults()
	s := &server{Options: options, mux: http.NewServeMux(), spec: newSpec(options.Version)}
	s.building, s.sending = semaphore.NewWeighted(buildingPlaces()), semaphore.NewWeighted(maxSendingBytes)
	s.Store.Listen(&s.commits)
	s.routePuzzles()
	s.routeGames()
	s.routeAudit()
	s.routeRuleSystems()
	s.routeChallengePolicies()
	s.routeSpec()
	s.mux.HandleFunc("/", func(w http.ResponseWriter, r *http.Request) {
		s.fail(w, r, notFound("there is no such path; "+basePath+"/openapi.json lists them"))
	})
	return s
}

const allowedMethods = "GET, HEAD, OPTIONS"

func (s *server) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	header := w.Header()
	header.Set("Access-Control-Allow-Origin", "*")
	header.Set("Access-Control-Expose-Headers", "ETag, Retry-After")
	header.Set("X-Content-Type-Options", "nosniff")
	switch r.Method {
	case http.MethodGet, http.MethodHead:
		s.mux.ServeHTTP(w, r)
	case http.MethodOptions:
		header.Set("Access-Control-Allow-Methods", allowedMethods)
		header.Set("Access-Control-Allow-Headers", "*")
		header.Set("Access-Control-Max-Age", "86400")
		w.WriteHeader(http.StatusNoContent)
	default:
		header.Set("Allow", allowedMethods)
		s.fail(w, r, problem(http.StatusMethodNotAllowed, "the API only reads; events are published over the WebSocket"))
	}
}
