package sashite_test

import (
	"encoding/json/v2"
	"errors"
	"slices"
	"strings"
	"testing"

	"gamerelay/protocol/sashite"
)

func canonicalLine(certificate string) ([]sashite.Move, error) {
	envelope, err := sashite.ParseEnvelope(`{"position":"p","note":1,"certificate":` + certificate + `}`)
	if err != nil {
		return nil, err
	}
	return envelope.CanonicalLine("sanki")
}

// spellMoves lets a letter stand for a move.
var spellMoves = strings.NewReplacer(
	"A", `["a1","a2",null]`, "B", `["a1","a2","queen"]`, "C", `["a1","b1",null]`, "D", `[null,"h7","fu"]`, "S", `["s1","s2",null]`,
).Replace

var lineCases = map[string][2]string{
	"mate in one":              {"[S,[]]", "[S]"},
	"deepest reply":            {"[S,[[A,[S,[]]],[C,[S,[[B,[A,[]]]]]],[B,[S,[]]]]]", "[S,C,S,B,A]"},
	"tie by destination":       {"[S,[[C,[S,[]]],[B,[A,[]]]]]", "[S,B,A]"},
	"no actor before an actor": {"[S,[[B,[S,[]]],[A,[C,[]]]]]", "[S,A,C]"},
	"drop before a board move": {"[S,[[A,[S,[]]],[D,[C,[]]],[C,[S,[]]]]]", "[S,D,C]"},
}

func TestCanonicalLine(t *testing.T) {
	for name, c := range lineCases {
		line, err := canonicalLine(spellMoves(c[0]))
		if err != nil {
			t.Fatal(name, err)
		}
		if got, err := json.Marshal(line); err != nil || string(got) != spellMoves(c[1]) {
			t.Errorf("%s: got %s, %v", name, got, err)
		}
	}
}

func forcedLine(moves int) string {
	return spellMoves(strings.Repeat("[S,[[A,", moves-1) + "[S,[]]" + strings.Repeat("]]]", moves-1))
}

func TestLongCertificates(t *testing.T) {
	if line, err := canonicalLine(forcedLine(3000)); err != nil || len(line) != 5999 {
		t.Errorf("mate in 3,000: %d half-moves, %v", len(line), err)
	}
	deep := forcedLine(100_000)
	if _, err := canonicalLine(deep); err == nil {
		t.Error("an envelope nested 300,000 deep was read")
	}
	if _, err := (sashite.Envelope{Certificate: []byte(deep)}).CanonicalLine("sanki"); err == nil {
		t.Error("a certificate nested 300,000 deep was read")
	}
}

func TestBrokenCertificatesHaveNoLine(t *testing.T) {
	for _, certificate := range []string{
		"null", "[]", "{}", "[S]", "[S,[],1]", "[S,[A]]", "[S,[[A]]]", "[S,[[A,[S,[]],1]]]", "[S,[[A,[S,[]]],[A,[C,[]]]]]",
		`["a1a2",[]]`, `[["a1","a2"],[]]`, `[["a1",null,null],[]]`, `[["","a2",null],[]]`, `[[1,"a2",null],[]]`,
	} {
		if line, err := canonicalLine(spellMoves(certificate)); !errors.Is(err, sashite.ErrCertificate) {
			t.Errorf("%s: got %v, %v", certificate, line, err)
		}
	}
	if _, err := (sashite.Envelope{Certificate: []byte(forcedLine(1))}).CanonicalLine("go"); !errors.Is(err, sashite.ErrUnknownGame) {
		t.Errorf("another game: %v", err)
	}
}

func TestEnvelope(t *testing.T) {
	withPosition := func(length int) string { return `{"certificate":0,"position":"` + strings.Repeat("ō", length) + `"}` }
	if _, err := sashite.ParseEnvelope(withPosition(512)); err != nil {
		t.Error(err)
	}
	for _, content := range []string{
		"x", "null", `{"position":"p"}`, `{"Position":"p","certificate":0}`, `{"position":1,"certificate":0}`,
		`{"position":"p","position":"q","certificate":0}`, withPosition(0), withPosition(513), withPosition(1) + "{}",
	} {
		if _, err := sashite.ParseEnvelope(content); err == nil {
			t.Errorf("%.60s was read", content)
		}
	}
}

// naiveLine follows the specification on a decoded tree, which must be well-shaped.
func naiveLine(certificate any) []sashite.Move {
	moveOf := func(value any) (move sashite.Move) {
		for i, part := range value.([]any) {
			move[i], _ = part.(string)
		}
		return move
	}
	node := certificate.([]any)
	lines := [][]sashite.Move{nil}
	for _, branch := range node[1].([]any) {
		pair := branch.([]any)
		lines = append(lines, append([]sashite.Move{moveOf(pair[0])}, naiveLine(pair[1])...))
	}
	return append([]sashite.Move{moveOf(node[0])}, slices.MinFunc(lines, func(a, b []sashite.Move) int {
		if len(a) != len(b) {
			return len(b) - len(a)
		}
		return slices.Compare(a[0][:], b[0][:])
	})...)
}

func FuzzCanonicalLine(f *testing.F) {
	for _, c := range lineCases {
		f.Add(`{"position":"p","certificate":` + spellMoves(c[0]) + `}`)
	}
	f.Fuzz(func(t *testing.T, content string) {
		envelope, err := sashite.ParseEnvelope(content)
		if err != nil {
			return
		}
		line, err := envelope.CanonicalLine("sanki")
		if err != nil {
			return
		}
		var tree any
		if err := json.Unmarshal(envelope.Certificate, &tree); err != nil {
			t.Fatal(err)
		}
		if want := naiveLine(tree); !slices.Equal(line, want) {
			t.Fatalf("got %v, want %v", line, want)
		}
	})
}
