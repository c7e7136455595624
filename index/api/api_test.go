package api_test

import (
	"encoding/json"
	"io"
	"net/http"
	"net/http/httptest"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/nbd-wtf/go-nostr"

	"gamerelay/bench/traffic"
	"gamerelay/index"
	"gamerelay/index/api"
	"gamerelay/internal/clock"
	"gamerelay/relay/store"
	"gamerelay/relay/store/storetest"
	"gamerelay/relay/wire"
)

var start = time.Unix(1_800_000_000, 0)

// site is the API on a socket, over a real store.
type site struct {
	*traffic.Generator
	t     *testing.T
	store *storetest.Store
	clock *clock.Manual
	url   string
}

// newSite serves an empty store whose operator trusts these validators.
func newSite(t *testing.T, trusted ...traffic.Key) *site {
	s := &site{Generator: traffic.New(1, start), t: t, clock: clock.NewManual(start)}
	s.store = storetest.Open(t, t.TempDir(), store.Options{Projections: index.Projections(), Now: s.clock.Now})
	var validators []wire.Key
	for _, key := range trusted {
		parsed, _ := wire.ParseKey(key.Public)
		validators = append(validators, parsed)
	}
	server := httptest.NewServer(api.New(api.Options{
		Store: s.store.Store, Now: s.clock.Now, Version: "1.2.3", Validators: func() []wire.Key { return validators },
	}))
	t.Cleanup(server.Close)
	s.url = server.URL + "/api/v1"
	return s
}

type reply struct {
	status int
	header http.Header
	body   []byte
}

// open sends a request with header names and values in turn.
func (s *site) open(method, path string, header ...string) *http.Response {
	s.t.Helper()
	request, err := http.NewRequestWithContext(s.t.Context(), method, s.url+path, nil)
	if err != nil {
		s.t.Fatal(err)
	}
	for i := 0; i < len(header); i += 2 {
		request.Header.Set(header[i], header[i+1])
	}
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		s.t.Fatal(err)
	}
	return response
}

func (s *site) do(method, path string, header ...string) reply {
	s.t.Helper()
	response := s.open(method, path, header...)
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	if err != nil {
		s.t.Fatal(err)
	}
	return reply{response.StatusCode, response.Header, body}
}

// get decodes an answer that must be a 200.
func get[T any](s *site, path string) (answer T) {
	s.t.Helper()
	r := s.do(http.MethodGet, path)
	if err := json.Unmarshal(r.body, &answer); err != nil || r.status != http.StatusOK {
		s.t.Fatalf("%s: %d %s (%v)", path, r.status, r.body, err)
	}
	return answer
}

type list[T any] struct {
	Items []T     `json:"items"`
	Next  *string `json:"next_cursor"`
}

// wantProblem checks for an RFC 9457 answer whose detail holds the text.
func (s *site) wantProblem(path string, status int, text string) {
	s.t.Helper()
	r := s.do(http.MethodGet, path)
	var problem struct {
		Status int
		Detail string
	}
	err := json.Unmarshal(r.body, &problem)
	if err != nil || r.status != status || problem.Status != status || !strings.Contains(problem.Detail, text) ||
		r.header.Get("Content-Type") != "application/problem+json" || r.header.Get("Access-Control-Allow-Origin") != "*" {
		s.t.Errorf("%s: got %d %s, want %d with %s", path, r.status, r.body, status, text)
	}
}

func wantSigned(t *testing.T, got, want *nostr.Event) {
	t.Helper()
	if ok, err := got.CheckSignature(); !ok || got.ID != want.ID || got.GetID() != want.ID {
		t.Fatalf("got %v, want %v (%v)", got, want, err)
	}
}

func TestMethodsAndPaths(t *testing.T) {
	s := newSite(t, traffic.NamedKey("validator"))
	if r := s.do(http.MethodOptions, "/puzzles"); r.status != http.StatusNoContent || r.header.Get("Access-Control-Allow-Headers") != "*" {
		t.Errorf("preflight: %+v", r)
	}
	if r := s.do(http.MethodPost, "/puzzles"); r.status != http.StatusMethodNotAllowed || r.header.Get("Allow") == "" {
		t.Errorf("POST: %+v", r)
	}
	if r := s.do(http.MethodHead, "/puzzles"); r.status != http.StatusOK || r.header.Get("ETag") == "" {
		t.Errorf("HEAD: %+v", r)
	}
	s.wantProblem("/docs", http.StatusNotFound, "openapi.json")
}

func TestOpenAPI(t *testing.T) {
	s := newSite(t)
	type operation struct{ Parameters []struct{ Name string } }
	document := get[struct {
		Info       struct{ Version string }
		Paths      map[string]struct{ Get operation }
		Components struct{ Schemas map[string]json.RawMessage }
	}](s, "/openapi.json")
	var names []string
	for _, p := range document.Paths["/api/v1/puzzles"].Get.Parameters {
		names = append(names, p.Name)
	}
	const want = "validator namespace label game objective moves_min moves_max composer theme rules limit cursor"
	if got := strings.Join(names, " "); got != want || document.Info.Version != "1.2.3" {
		t.Errorf("version %s, parameters %s", document.Info.Version, got)
	}
	if !strings.Contains(string(document.Components.Schemas["Puzzle"]), "schemas/Event") {
		t.Errorf("a puzzle holds no event: %s", document.Components.Schemas["Puzzle"])
	}
	for _, ref := range regexp.MustCompile(`#/components/schemas/(\w+)`).FindAllSubmatch(s.do(http.MethodGet, "/openapi.json").body, -1) {
		if document.Components.Schemas[string(ref[1])] == nil {
			t.Errorf("%s is not defined", ref[0])
		}
	}
}
