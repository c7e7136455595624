// Package nodetest runs a whole relay for a test: real sockets, a real Badger, and a clock that the test moves.
package nodetest

import (
	"context"
	"io"
	"log/slog"
	"net/http"
	"sync"
	"testing"
	"time"

	"gamerelay/bench/traffic"
	"gamerelay/cmd/gamerelay/node"
	"gamerelay/cmd/gamerelay/settings"
	"gamerelay/internal/clock"
)

// Epoch is the time at which a test's clock starts.
var Epoch = time.Unix(1_800_000_000, 0)

// Relay is a running node. It stops when the test ends.
type Relay struct {
	*node.Node
	// Time is the node's clock. It stands still, so a client over a rate limit waits until it is moved.
	Time *clock.Manual
	// Traffic makes events dated Epoch.
	Traffic *traffic.Generator
	// URL is the WebSocket's; HTTPURL and MetricsURL have no trailing slash.
	URL, HTTPURL, MetricsURL string
	// Stop shuts the node down as SIGTERM does, and waits for it.
	Stop func()

	t    testing.TB
	args []string
}

// Start runs a node on a new data folder, with the default settings but for these flags of serve.
func Start(t testing.TB, args ...string) *Relay {
	t.Helper()
	return StartAt(t, clock.NewManual(Epoch), args...)
}

// StartAt is Start with a given clock.
func StartAt(t testing.TB, now *clock.Manual, args ...string) *Relay {
	t.Helper()
	args = append([]string{"--data", t.TempDir(), "--listen", "127.0.0.1:0", "--metrics-listen", "127.0.0.1:0"}, args...)
	s, err := settings.FromArgs(args...)
	must(t, err)
	listeners, err := node.Listen(s)
	must(t, err)
	log := slog.New(slog.NewTextHandler(t.Output(), &slog.HandlerOptions{Level: slog.LevelWarn}))
	n, err := node.Open(t.Context(), s, node.Environment{Clock: now, Log: log, Version: "test"})
	must(t, err)

	ctx, cancel := context.WithCancel(context.Background())
	served := make(chan error, 1)
	go func() { served <- n.Serve(ctx, listeners) }()
	address := listeners.Public.Addr().String()
	r := &Relay{
		Node: n, Time: now, Traffic: traffic.New(1, now.Now()), t: t, args: args,
		URL: "ws://" + address, HTTPURL: "http://" + address, MetricsURL: "http://" + listeners.Metrics.Addr().String(),
		Stop: sync.OnceFunc(func() {
			http.DefaultClient.CloseIdleConnections()
			cancel()
			must(t, <-served)
			must(t, n.Close())
		}),
	}
	t.Cleanup(r.Stop)
	return r
}

// Restart stops the node and starts another on its folder and clock, with any further flags.
func (r *Relay) Restart(args ...string) *Relay {
	r.t.Helper()
	r.Stop()
	next := StartAt(r.t, r.Time, append(r.args, args...)...)
	next.Traffic = r.Traffic
	return next
}

// Response is an HTTP answer, read whole.
type Response struct {
	Status int
	Header http.Header
	Body   string
}

// Get requests a path of the main listener, with headers given as name, value.
func (r *Relay) Get(path string, headers ...string) Response {
	r.t.Helper()
	return Do(r.t, http.MethodGet, r.HTTPURL+path, nil, headers...)
}

// Do makes an HTTP request, with headers given as name, value.
func Do(t testing.TB, method, url string, body io.Reader, headers ...string) Response {
	t.Helper()
	request, err := http.NewRequestWithContext(t.Context(), method, url, body)
	must(t, err)
	for i := 0; i < len(headers); i += 2 {
		request.Header.Add(headers[i], headers[i+1])
	}
	response, err := http.DefaultClient.Do(request)
	must(t, err)
	defer response.Body.Close()
	text, err := io.ReadAll(response.Body)
	must(t, err)
	return Response{response.StatusCode, response.Header, string(text)}
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
