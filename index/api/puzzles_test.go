package api_test

import (
	"bytes"
	"encoding/json"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/nbd-wtf/go-nostr"
	"github.com/nbd-wtf/go-nostr/nip19"

	"gamerelay/bench/traffic"
	"gamerelay/index/keyspace"
	"gamerelay/relay/store"
)

var validator = traffic.NamedKey("validator")

type puzzle struct {
	ID          string
	Composition *nostr.Event
	Validations []*nostr.Event
}

// publishPuzzle stores a composition and the validator's valid verdict.
func (s *site) publishPuzzle(options traffic.CompositionOptions, themes ...string) (composition, verdict *nostr.Event) {
	options.Work = traffic.NoWork
	composition = s.Composition(options)
	verdict = s.Verdict(composition, traffic.VerdictOptions{Validator: validator, Themes: themes})
	s.store.Add(verdict, composition)
	return composition, verdict
}

func (s *site) rebuild() {
	err := s.store.Update(func(tx *store.Tx) error {
		keyspace.SetEpoch(tx, 7)
		return nil
	})
	if err != nil {
		s.t.Fatal(err)
	}
}

func TestEachPuzzleParameterSelects(t *testing.T) {
	s := newSite(t)
	composer, rules := s.Key(), s.ID()
	s.publishPuzzle(traffic.CompositionOptions{Moves: 1})
	composition, verdict := s.publishPuzzle(traffic.CompositionOptions{
		Composer: composer, Game: "go", Objective: "draw", Moves: 3, Namespace: "a&b", Rules: rules, Position: "<é\u2028>",
	}, "quiet-key")
	npub, err := nip19.EncodePublicKey(composer.Public)
	if err != nil {
		t.Fatal(err)
	}
	for _, query := range []string{
		"namespace=a%26b", "label=go", "label=go:draw", "label=go:draw:3", "game=go", "objective=draw", "moves_min=2",
		"moves_min=3&moves_max=3", "composer=" + npub, "composer=" + composer.Public, "theme=quiet-key", "rules=" + rules,
	} {
		page := get[list[puzzle]](s, "/puzzles?validator="+validator.Public+"&"+query)
		if len(page.Items) != 1 || page.Next != nil || page.Items[0].ID != composition.ID {
			t.Fatalf("%s: %+v", query, page)
		}
		wantSigned(t, page.Items[0].Composition, composition)
		wantSigned(t, page.Items[0].Validations[0], verdict)
	}
	if body := s.do(http.MethodGet, "/puzzles?validator="+validator.Public).body; !bytes.Contains(body, []byte(`["L","a&b"]`)) {
		t.Errorf("an event was encoded anew: %s", body)
	}
}

func TestRequestValidatorsReplaceTheOperators(t *testing.T) {
	s := newSite(t, validator)
	s.publishPuzzle(traffic.CompositionOptions{})
	if page := get[list[puzzle]](s, "/puzzles"); len(page.Items) != 1 {
		t.Errorf("with the operator's: %+v", page)
	}
	if body := s.do(http.MethodGet, "/puzzles?validator="+s.Key().Public).body; string(body) != `{"items":[],"next_cursor":null}`+"\n" {
		t.Errorf("with a stranger: %s", body)
	}
}

func TestFacets(t *testing.T) {
	s := newSite(t)
	other := s.Key()
	composition, _ := s.publishPuzzle(traffic.CompositionOptions{})
	s.publishPuzzle(traffic.CompositionOptions{Moves: 3})
	s.store.Add(s.Verdict(composition, traffic.VerdictOptions{Validator: other}))
	type facet struct {
		Namespace, Label string
		Count            int
	}
	const namespace = traffic.DefaultNamespace
	want := []facet{{namespace, "sanki", 2}, {namespace, "sanki:mate", 2}, {namespace, "sanki:mate:2", 1}, {namespace, "sanki:mate:3", 1}}
	if page := get[list[facet]](s, "/puzzles/facets?validator="+validator.Public+"&validator="+other.Public); !slices.Equal(page.Items, want) {
		t.Fatalf("got %+v", page)
	}
}

func TestBadPuzzleParametersAreNamed(t *testing.T) {
	s := newSite(t)
	for _, query := range []string{
		"validator=", "validator=abc", "validator=nprofile1qrls5murys", strings.Repeat("validator="+validator.Public+"&", 33),
		"label=Sanki", "label=sanki:mate:02", "label=a&label=b", "game=a:b", "objective=a..b", "theme=a--b", "rules=12", "composer=x",
		"moves_min=0", "moves_max=x", "moves_min=3&moves_max=2", "limit=0", "limit=1001", "limit=-1", "cursor=abc", "lable=sanki",
	} {
		name, _, _ := strings.Cut(query, "=")
		s.wantProblem("/puzzles?"+query+"&validator="+validator.Public, http.StatusBadRequest, `"`+name+`"`)
	}
	s.wantProblem("/puzzles?label=%zz", http.StatusBadRequest, "malformed")
	s.wantProblem("/puzzles?%ff=1", http.StatusBadRequest, "unknown")
	s.wantProblem("/puzzles", http.StatusBadRequest, `"validator" is required`)
	s.wantProblem("/puzzles/facets", http.StatusBadRequest, `"validator" is required`)
}

func TestPuzzleCursors(t *testing.T) {
	s := newSite(t, validator)
	s.publishPuzzle(traffic.CompositionOptions{})
	s.publishPuzzle(traffic.CompositionOptions{})
	first := get[list[puzzle]](s, "/puzzles?limit=1")
	next := "/puzzles?cursor=" + *first.Next
	if second := get[list[puzzle]](s, next); len(second.Items) != 1 || second.Items[0].ID == first.Items[0].ID || second.Next != nil {
		t.Fatalf("second page: %+v", second)
	}
	s.wantProblem(next+"&game=go", http.StatusBadRequest, `"cursor"`)
	newSite(t, validator).wantProblem(next, http.StatusGone, `"cursor"`)
	s.rebuild()
	s.wantProblem(next, http.StatusGone, `"cursor"`)
}

func TestETagFollowsTheAnswer(t *testing.T) {
	s := newSite(t, validator)
	composition, _ := s.publishPuzzle(traffic.CompositionOptions{})
	s.publishPuzzle(traffic.CompositionOptions{})
	const path = "/puzzles?limit=1"
	etag := s.do(http.MethodGet, path).header.Get("ETag")
	s.store.Add(s.Verdict(composition, traffic.VerdictOptions{}))
	if r := s.do(http.MethodGet, path, "If-None-Match", "W/"+etag); r.status != http.StatusNotModified {
		t.Errorf("after a stranger's verdict: %d", r.status)
	}
	s.publishPuzzle(traffic.CompositionOptions{})
	if r := s.do(http.MethodGet, path, "If-None-Match", etag); r.status != http.StatusOK {
		t.Errorf("after a new puzzle: %d", r.status)
	}
}

type puzzleDetail struct {
	puzzle
	Validated bool
	Line      json.RawMessage
	Verdicts  []*nostr.Event
	Proofs    []puzzle
}

func TestOnePuzzle(t *testing.T) {
	s := newSite(t, validator)
	exercise := traffic.CompositionOptions{Position: "the same", Work: traffic.NoWork}
	composition, verdict := s.publishPuzzle(exercise)
	dual, _ := s.publishPuzzle(exercise)
	s.publishPuzzle(traffic.CompositionOptions{Position: "the same", Moves: 3})
	unjudged, decline := s.Composition(exercise), s.Verdict(composition, traffic.VerdictOptions{Verdict: "unsupported"})
	s.store.Add(unjudged, decline)

	d := get[puzzleDetail](s, "/puzzles/"+composition.ID)
	if !d.Validated || len(d.Validations) != 1 || len(d.Verdicts) != 2 || len(d.Proofs) != 1 || bytes.Count(d.Line, []byte("null")) != 3 {
		t.Fatalf("got %+v", d)
	}
	wantSigned(t, d.Composition, composition)
	wantSigned(t, d.Verdicts[0], verdict)
	wantSigned(t, d.Verdicts[1], decline)
	wantSigned(t, d.Proofs[0].Composition, dual)
	if d := get[puzzleDetail](s, "/puzzles/"+unjudged.ID); d.Validated || len(d.Proofs) != 2 {
		t.Errorf("unjudged: %+v", d)
	}
	s.wantProblem("/puzzles/"+verdict.ID, http.StatusNotFound, "no composition")
	s.wantProblem("/puzzles/"+s.ID(), http.StatusNotFound, "no composition")
	s.wantProblem("/puzzles/abc", http.StatusBadRequest, `"id"`)
}

func TestBrokenCertificateGivesNoLine(t *testing.T) {
	s := newSite(t, validator)
	for _, certificate := range []string{"[]", "[", strings.Repeat("[", 100_000) + strings.Repeat("]", 100_000)} {
		template := s.Composition(traffic.CompositionOptions{Work: traffic.NoWork})
		template.Content = `{"position":"p","certificate":` + certificate + "}"
		composition := s.Key().Sign(*template)
		s.store.Add(composition, s.Verdict(composition, traffic.VerdictOptions{Validator: validator}))
		if d := get[puzzleDetail](s, "/puzzles/"+composition.ID); !d.Validated || string(d.Line) != "null" {
			t.Errorf("%.9s: validated %v, line %s", certificate, d.Validated, d.Line)
		}
	}
}

func TestValidators(t *testing.T) {
	idle := traffic.NamedKey("idle")
	s := newSite(t, idle)
	s.publishPuzzle(traffic.CompositionOptions{})
	type item struct {
		Validator         string
		Trusted           bool
		Judged, Validated int
	}
	want := []item{{idle.Public, true, 0, 0}, {validator.Public, false, 1, 1}}
	if page := get[list[item]](s, "/validators"); !slices.Equal(page.Items, want) {
		t.Fatalf("got %+v", page)
	}
}
