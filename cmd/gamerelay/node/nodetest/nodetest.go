// Package nodetest runs a whole relay for a test: real sockets, a real Badger, and a clock that the test moves.
package nodetest

import (
	"context"
	"errors"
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

	t       testing.TB
	args    []string
	ended   chan struct{}
	failure error
	cluster *Cluster // nil unless this stands for all its nodes
}

// Start runs a node on a new data folder, with the default settings but for these flags of serve.
func Start(t testing.TB, args ...string) *Relay {
	t.Helper()
	return StartAt(t, clock.NewManual(Epoch), args...)
}

// StartAt is Start with a given clock.
func StartAt(t testing.TB, now *clock.Manual, args ...string) *Relay {
	t.Helper()
	r, err := TryStart(t, now, args...)
	must(t, err)
	if r.Settings().NATS != "" {
		r.AwaitReady()
	}
	return r
}

// TryStart is StartAt for a node that may refuse to start, or never become ready.
func TryStart(t testing.TB, now *clock.Manual, args ...string) (*Relay, error) {
	t.Helper()
	args = append([]string{"--data", t.TempDir(), "--listen", "127.0.0.1:0", "--metrics-listen", "127.0.0.1:0"}, args...)
	s, err := settings.FromArgs(args...)
	must(t, err)
	listeners, err := node.Listen(s)
	must(t, err)
	log := slog.New(slog.NewTextHandler(t.Output(), &slog.HandlerOptions{Level: slog.LevelWarn}))
	opening, opened := context.WithTimeout(t.Context(), patience)
	defer opened()
	n, err := node.OpenToServe(opening, s, node.Environment{Clock: now, Log: log, Version: "test"}, listeners)
	if err != nil {
		return nil, errors.Join(err, listeners.Public.Close(), listeners.Metrics.Close())
	}

	address := listeners.Public.Addr().String()
	r := &Relay{
		Node: n, Time: now, Traffic: traffic.New(1, now.Now()), t: t, args: args, ended: make(chan struct{}),
		URL: "ws://" + address, HTTPURL: "http://" + address, MetricsURL: "http://" + listeners.Metrics.Addr().String(),
	}
	ctx, cancel := context.WithCancel(context.Background())
	go func() {
		defer close(r.ended)
		r.failure = n.Serve(ctx, listeners)
	}()
	r.Stop = sync.OnceFunc(func() {
		http.DefaultClient.CloseIdleConnections()
		cancel()
		must(t, errors.Join(r.Wait(), n.Close()))
	})
	t.Cleanup(r.Stop)
	return r, nil
}

// Wait waits for the node to stop serving, and returns why. Stop fails the test for an error that Wait has not returned.
func (r *Relay) Wait() (err error) {
	select {
	case <-r.ended:
		err, r.failure = r.failure, nil
		return err
	case <-time.After(patience):
		return errors.New("the node goes on serving")
	}
}

// Restart stops the node and starts another on its folder and clock, with any further flags.
func (r *Relay) Restart(args ...string) *Relay {
	r.t.Helper()
	if c := r.cluster; c != nil {
		for i, n := range c.Nodes {
			c.Nodes[i] = n.Restart(args...)
		}
		return c.Balanced()
	}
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
	return Do(r.t, http.MethodGet, r.next().HTTPURL+path, nil, headers...)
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
