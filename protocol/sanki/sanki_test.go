package sanki_test

import (
	"maps"
	"strings"
	"testing"

	"gamerelay/protocol/sanki"
	"gamerelay/protocol/sashite"
)

const (
	chessStart = "-rnbqk^bn-r/+p+p+p+p+p+p+p+p/8/8/8/8/+P+P+P+P+P+P+P+P/-RNBQK^BN-R / W/w"
	ogiTsume   = "5k^'1r/5+f1+f/2I5/8/8/8/8/4K^3 N/14f4b3n3ri J/j"
)

func parse(t *testing.T, feen string) sanki.Position {
	t.Helper()
	position, err := sanki.ParseFEEN(feen)
	if err != nil {
		t.Fatalf("%s: %v", feen, err)
	}
	return position
}

func hand(p sanki.Position, side sanki.Side) map[sanki.Piece]int {
	counts := map[sanki.Piece]int{}
	for _, held := range p.Hands[side] {
		counts[held.Piece] = held.Count
	}
	return counts
}

func looksTheSame(a, b sanki.Position) bool {
	return a.Board == b.Board && a.Turn == b.Turn && a.Styles == b.Styles &&
		maps.Equal(hand(a, sanki.First), hand(b, sanki.First)) && maps.Equal(hand(a, sanki.Second), hand(b, sanki.Second))
}

// play applies moves written as from,to,piece and separated by spaces.
func play(position sanki.Position, moves string) (sanki.Position, error) {
	for text := range strings.FieldsSeq(moves) {
		var move sashite.Move
		copy(move[:], strings.Split(text, ","))
		next, _, err := position.Apply(move)
		if err != nil {
			return position, err
		}
		position = next
	}
	return position, nil
}

func TestReadsBoardHandsAndTurn(t *testing.T) {
	p := parse(t, ogiTsume)
	for name, want := range map[string]string{"f8": "king", "h8": "rook", "f7": "fu", "c6": "princess", "e1": "king", "a1": ""} {
		square, _ := sanki.ParseSquare(name)
		if got := p.Name(p.Board[square]); got != want {
			t.Errorf("%s holds %q, want %q", name, got, want)
		}
	}
	if got := hand(p, sanki.Second)[sanki.Piece{Letter: 'F', Side: sanki.Second}]; got != 14 || len(p.Hands[sanki.First]) != 1 {
		t.Errorf("hands: %v", p.Hands)
	}
	mixed := parse(t, "4g^3/8/8/8/8/8/8/4K^3 / c/W")
	if mixed.Turn != sanki.Second || mixed.Styles != [2]sanki.Style{sanki.Chess, sanki.Xiongqi} {
		t.Errorf("turn %v, styles %v", mixed.Turn, mixed.Styles)
	}
}

func TestRefusesWhatCannotBeDrawn(t *testing.T) {
	const ranks = "/8/8/8/8/8/8/8 "
	for feen, want := range map[string]string{
		"":                              "three fields",
		strings.Repeat("8", 5000):       "at most",
		"8/8 / W/w":                     "8 ranks",
		"9" + ranks + "/ W/w":           "8 ranks",
		"8p" + ranks + "/ W/w":          "8 ranks",
		"08" + ranks + "/ W/w":          "a letter",
		"7+" + ranks + "/ W/w":          "a letter",
		"7f" + ranks + "/ W/w":          "chess has no piece F",
		"7k" + ranks + "/ W/w":          "marked ^",
		"7r'" + ranks + "/ W/j":         "no clear style",
		"8" + ranks + "P W/w":           "slash",
		"8" + ranks + "2/ W/w":          "a letter",
		"8" + ranks + "99999999P/p W/w": "a letter",
		"8" + ranks + "/ W/W":           "styles",
		"8" + ranks + "/ S/s":           "styles",
	} {
		if _, err := sanki.ParseFEEN(feen); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.40q: got %v, want %q", feen, err, want)
		}
	}
}

func TestAppliesMoves(t *testing.T) {
	for name, c := range map[string]struct{ from, moves, to string }{
		"a drop and a mate":        {ogiTsume, ",e6,knight f8,g8 c6,e7", "6k^r/4If1f/4N3/8/8/8/8/4K^3 /14f4b3n3ri j/J"},
		"chess keeps a trophy":     {"8/8/1t6/8/8/8/8/1R6 / W/j", "b1,b6", "8/8/1R6/8/8/8/8/8 f/ j/W"},
		"ōgi turns its capture":    {"8/8/1b6/8/8/8/8/1R6 B/ J/j", "b1,b6", "8/8/1R6/8/8/8/8/8 2B/ j/J"},
		"ōgi makes a queen a fu":   {"8/8/1r6/8/8/8/8/1Q6 / j/W", "b6,b1", "8/8/8/8/8/8/8/1r6 /f W/j"},
		"a fu becomes a tokin":     {"8/2F5/8/8/8/8/8/8 / J/j", "c7,c8", "2T5/8/8/8/8/8/8/8 / j/J"},
		"a soldier chooses":        {"8/8/8/8/8/8/2s5/8 / c/C", "c2,c1,bear", "8/8/8/8/8/8/8/2b5 / C/c"},
		"short castling":           {"8/8/8/8/8/8/8/4K^2+R / W/w", "e1,g1", "8/8/8/8/8/8/8/5RK^1 / w/W"},
		"a general's long one":     {"+r3g^3/8/8/8/8/8/8/8 / c/W", "e8,c8", "2g^r4/8/8/8/8/8/8/8 / W/c"},
		"a general's capture":      {"+r1N1g^3/8/8/8/8/8/8/8 / c/W", "e8,c8", "r1g^5/8/8/8/8/8/8/8 /N W/c"},
		"en passant as stated":     {"8/8/8/8/1p-P5/8/8/8 / w/W", "b4,c3", "8/8/8/8/8/2p5/8/8 /P W/w"},
		"en passant within a line": {"8/2+p5/8/1P6/8/8/8/8 / w/W", "c7,c5 b5,c6", "8/8/2P5/8/8/8/8/8 p/ w/W"},
		"en passant sideways":      {"8/2+p5/1S6/8/8/8/8/7G^ / w/C", "c7,c5 b6,c6", "8/8/2S5/8/8/8/8/7G^ p/ w/C"},
		"a quiet sideways step":    {"8/8/1S6/2p5/8/8/8/8 / C/w", "b6,c6", "8/8/2S5/2p5/8/8/8/8 / w/C"},
	} {
		before := parse(t, c.from)
		got, err := play(before, c.moves)
		if err != nil || !looksTheSame(got, parse(t, c.to)) {
			t.Errorf("%s: got %v, %v", name, got, err)
		}
		if !looksTheSame(before, parse(t, c.from)) {
			t.Errorf("%s changed the position that it was applied to", name)
		}
	}
}

func TestRefusesMovesWithNoOnePosition(t *testing.T) {
	for _, c := range []struct{ from, moves, want string }{
		{chessStart, "e2,e9", "not on the board"},
		{chessStart, "e4,e5", "no piece on e4"},
		{chessStart, "e7,e5", "no piece on e7"},
		{chessStart, "d1,d2", "cannot be captured"},
		{chessStart, "d1,e8", "cannot be captured"},
		{chessStart, "e2,e4,queen", "no choice"},
		{chessStart, "e2,d3", "nothing to capture"},
		{chessStart, ",e4,queen", "only ōgi"},
		{ogiTsume, ",e4,rook", "not in hand"},
		{ogiTsume, ",c6,knight", "not empty"},
		{"8/2P5/8/8/8/8/8/8 / W/w", "c7,c8,king", "promote"},
		{"8/8/8/8/8/8/8/4K^3 / W/w", "e1,g1", "no rook"},
		{"8/2+p5/1S6/r6G^/8/8/8/8 / w/C", "c7,c5 b6,c6", "full rules"},
	} {
		if _, err := play(parse(t, c.from), c.moves); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%s: got %v, want %q", c.moves, err, c.want)
		}
	}
}

// material counts the pieces, and fails the test for one that has no name.
func material(t *testing.T, p sanki.Position) (count int) {
	held := append(append([]sanki.Held{}, p.Hands[sanki.First]...), p.Hands[sanki.Second]...)
	for _, piece := range p.Board {
		if piece.Exists() {
			held = append(held, sanki.Held{Piece: piece, Count: 1})
		}
	}
	for _, h := range held {
		if p.Name(h.Piece) == "" || h.Count < 1 {
			t.Fatalf("the position has %v", h)
		}
		count += h.Count
	}
	return count
}

func FuzzPiecesAreConserved(f *testing.F) {
	f.Add(chessStart, "e2,e4 a7,a6 e4,e5 d7,d5 e5,d6")
	f.Add(ogiTsume, ",e6,knight f7,e6")
	f.Add("+r3g^3/1P6/8/8/8/8/2s5/4K^2+R / c/W", "e8,c8 e1,g1 c2,c1,bear b7,b8,queen")
	f.Fuzz(func(t *testing.T, feen, moves string) {
		before, err := sanki.ParseFEEN(feen)
		if err != nil {
			return
		}
		after, _ := play(before, moves) // up to the first move that fails
		if had, has := material(t, before), material(t, after); had != has {
			t.Fatalf("%d pieces became %d", had, has)
		}
	})
}
