package api_test

import (
	"bufio"
	"context"
	"encoding/json"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"gamerelay/bench/traffic"
	"gamerelay/index/api"
	"gamerelay/index/puzzles/puzzlestest"
)

type change struct {
	Change string
	puzzle
}

func TestChangesByCursor(t *testing.T) {
	s := newSite(t, validator)
	var cursor string
	next := func() []change {
		page := get[list[change]](s, "/puzzles/changes"+cursor)
		cursor = "?cursor=" + *page.Next
		return page.Items
	}
	if changes := next(); len(changes) != 0 {
		t.Fatalf("an empty store has changes: %+v", changes)
	}
	composition, _ := s.publishPuzzle(traffic.CompositionOptions{})
	wantSigned(t, next()[0].Composition, composition)
	s.store.Add(s.Verdict(composition, traffic.VerdictOptions{Validator: validator, Verdict: "unsupported", CreatedAt: s.Now() - 9}))
	if changes := next(); len(changes) != 1 || changes[0].Change != "removed" || changes[0].ID != composition.ID || changes[0].Composition != nil {
		t.Fatalf("after a backdated decline: %+v", changes)
	}
	if changes := next(); len(changes) != 0 {
		t.Fatalf("changes came again: %+v", changes)
	}
	s.rebuild()
	s.wantProblem("/puzzles/changes"+cursor, http.StatusGone, `"cursor"`)
}

type subscriber struct {
	t      *testing.T
	status int
	lines  *bufio.Scanner
	io.Closer
}

func (s *site) subscribe(lastID string) *subscriber {
	response := s.open(http.MethodGet, "/puzzles/changes?validator="+validator.Public, "Accept", "text/event-stream", "Last-Event-ID", lastID) //nolint:bodyclose // when the test ends
	s.t.Cleanup(func() { response.Body.Close() })
	return &subscriber{s.t, response.StatusCode, bufio.NewScanner(response.Body), response.Body}
}

// next returns the fields of the next event that has data.
func (s *subscriber) next() map[string]string {
	s.t.Helper()
	fields := map[string]string{}
	for s.lines.Scan() {
		name, value, _ := strings.Cut(s.lines.Text(), ": ")
		if fields[name] = value; name == "" && fields["data"] != "" {
			return fields
		}
	}
	s.t.Fatalf("the stream ended: %v", s.lines.Err())
	return nil
}

func (s *subscriber) wantAdded(id string) (cursor string) {
	s.t.Helper()
	fields := s.next()
	var c change
	if err := json.Unmarshal([]byte(fields["data"]), &c); err != nil || c.Change != "added" || c.Composition.ID != id {
		s.t.Fatalf("got %v (%v)", fields, err)
	}
	return fields["id"]
}

func TestChangesAsAStream(t *testing.T) {
	s := newSite(t)
	stored, _ := s.publishPuzzle(traffic.CompositionOptions{})
	stream := s.subscribe("")
	cursor := stream.wantAdded(stored.ID)
	live, _ := s.publishPuzzle(traffic.CompositionOptions{})
	stream.wantAdded(live.ID)
	s.subscribe(cursor).wantAdded(live.ID)

	s.rebuild()
	if fields := stream.next(); fields["event"] != "problem" || !strings.Contains(fields["data"], "410") || stream.lines.Scan() {
		t.Fatalf("after a rebuild: %v", fields)
	}
	if status := s.subscribe(cursor).status; status != http.StatusGone {
		t.Fatalf("reconnecting after a rebuild: %d", status)
	}
}

// serveThrough serves the site's store anew through a wrapper, and reports each request that ends.
func (s *site) serveThrough(wrap func(http.ResponseWriter, *http.Request) (http.ResponseWriter, *http.Request)) <-chan struct{} {
	handler, ended := api.New(api.Options{Store: s.store.Store}), make(chan struct{}, 1000)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		handler.ServeHTTP(wrap(w, r))
		ended <- struct{}{}
	}))
	s.t.Cleanup(server.Close)
	s.url = server.URL + "/api/v1"
	return ended
}

func TestStreamsAreBoundedInNumber(t *testing.T) {
	s := newSite(t)
	ended := s.serveThrough(func(w http.ResponseWriter, r *http.Request) (http.ResponseWriter, *http.Request) { return w, r })
	var last *subscriber
	for i := range 256 {
		if last = s.subscribe(""); last.status != http.StatusOK {
			t.Fatalf("stream %d: %d", i, last.status)
		}
	}
	if status := s.subscribe("").status; status != http.StatusServiceUnavailable {
		t.Fatalf("one too many: %d", status)
	}
	last.Close()
	<-ended
	<-ended
	if status := s.subscribe("").status; status != http.StatusOK {
		t.Fatalf("after one has left: %d", status)
	}
}

// impatientWriter brings every write deadline near.
type impatientWriter struct{ http.ResponseWriter }

func (w impatientWriter) Unwrap() http.ResponseWriter { return w.ResponseWriter }

func (w impatientWriter) SetWriteDeadline(time.Time) error {
	return http.NewResponseController(w.ResponseWriter).SetWriteDeadline(time.Now().Add(300 * time.Millisecond))
}

func TestStreamOfAClientThatDoesNotReadEnds(t *testing.T) {
	s := newSite(t)
	large := s.Composition(traffic.CompositionOptions{Work: traffic.NoWork})
	large.Content = strings.Repeat("x", 900_000)
	for i := range 12 { // more than the sockets hold
		c := puzzlestest.Copy(s.Generator, large)
		s.store.Add(c, puzzlestest.Verdict(s.Generator, c, validator.Public, i, "pin"))
	}
	wantEnd := func(ended <-chan struct{}, cause string) {
		select {
		case <-ended:
		case <-time.After(20 * time.Second):
			t.Fatalf("the stream outlived %s", cause)
		}
	}
	ended := s.serveThrough(func(w http.ResponseWriter, r *http.Request) (http.ResponseWriter, *http.Request) {
		return impatientWriter{w}, r
	})
	s.subscribe("")
	wantEnd(ended, "its write deadline")

	ctx, cancel := context.WithTimeout(t.Context(), 500*time.Millisecond)
	defer cancel()
	ended = s.serveThrough(func(w http.ResponseWriter, r *http.Request) (http.ResponseWriter, *http.Request) {
		return w, r.WithContext(ctx)
	})
	s.subscribe("")
	wantEnd(ended, "its context")
}
