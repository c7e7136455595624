package node

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"strings"
	"time"

	"gamerelay/relay/cluster"
	"gamerelay/relay/store"
)

func serveHealth(w http.ResponseWriter, _ *http.Request) { fmt.Fprintln(w, "ok") }

func (n *Node) serveReadiness(w http.ResponseWriter, _ *http.Request) {
	if n.Store.Err() != nil {
		http.Error(w, "not ready: the disk has failed a write; see the log, then restart", http.StatusServiceUnavailable)
		return
	}
	fmt.Fprintln(w, "ready")
}

// inStep holds each request back until the node has all that any node has acknowledged.
func (n *Node) inStep(next http.Handler) http.Handler {
	if n.cluster == nil {
		return next
	}
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		var err error
		switch {
		case r.URL.Path == "/healthz":
		case r.URL.Path == "/readyz":
			err = n.cluster.Ready()
		case r.URL.Path == "/" && strings.EqualFold(r.Header.Get("Upgrade"), "websocket"):
			// A socket outlasts an outage, and each of its reads waits for itself.
			if state := n.cluster.Ready(); errors.Is(state, cluster.ErrCatchingUp) {
				err = state
			}
		default:
			err = n.cluster.CatchUp(r.Context())
		}
		if err != nil {
			refuseUnready(w, err)
			return
		}
		next.ServeHTTP(w, r)
	})
}

func refuseUnready(w http.ResponseWriter, cause error) {
	detail := store.ErrUnavailable.Error()
	if errors.Is(cause, cluster.ErrCatchingUp) {
		detail = "this node is catching up with its cluster"
	}
	w.Header().Set("Retry-After", "1")
	w.Header().Set("Access-Control-Allow-Origin", "*")
	w.Header().Set("Content-Type", "application/problem+json")
	w.WriteHeader(http.StatusServiceUnavailable)
	fmt.Fprintf(w, `{"title":"Service Unavailable","status":503,"detail":"not ready: %s"}`+"\n", detail)
}

// answerWhileJoining keeps a supervisor from taking a long restore for a hang. The result gives the listener back.
func answerWhileJoining(ctx context.Context, env Environment, tcp *net.TCPListener) (stop func()) {
	if tcp == nil {
		return func() {}
	}
	mux := http.NewServeMux()
	mux.HandleFunc("GET /healthz", serveHealth)
	mux.HandleFunc("/", func(w http.ResponseWriter, _ *http.Request) { refuseUnready(w, cluster.ErrCatchingUp) })
	ctx, cancel := context.WithCancel(ctx)
	served := make(chan error, 1)
	// No store is there yet to ration file descriptors, so nobody keeps a connection.
	once := http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Connection", "close")
		mux.ServeHTTP(w, r)
	})
	go func() { served <- env.serveHTTP(ctx, borrowedListener{tcp}, once) }()
	return func() {
		cancel()
		if err := errors.Join(<-served, tcp.SetDeadline(time.Time{})); err != nil {
			env.Log.Warn("the listener failed while the node was joining", "error", err)
		}
	}
}

// borrowedListener only stops accepting when it is closed.
type borrowedListener struct{ *net.TCPListener }

func (b borrowedListener) Close() error { return b.SetDeadline(time.Unix(1, 0)) }
