package main

import (
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"gamerelay/cmd/gamerelay/node/nodetest"
)

func TestHealthFollowsReadiness(t *testing.T) {
	address := strings.TrimPrefix(nodetest.Start(t).HTTPURL, "http://")
	requireOutcome(t, 0, "ready", "health", "--listen", address)
	t.Setenv("GAMERELAY_LISTEN", strings.TrimPrefix(address, "127.0.0.1"))
	requireOutcome(t, 0, "ready", "health")

	failing := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		http.Error(w, "not ready: disk", http.StatusServiceUnavailable)
	}))
	requireOutcome(t, 1, "not ready: disk", "health", "--listen", failing.Listener.Addr().String())
	failing.Close()
	requireOutcome(t, 1, "no relay answers", "health", "--listen", failing.Listener.Addr().String())
}
