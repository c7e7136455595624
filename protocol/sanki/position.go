// Package sanki reads positions of Sanki, the 8×8 game in which each side plays
// chess, ōgi or xiongqi, and carries half-moves out on them so that they can be
// drawn. It is no referee: whether a move is legal is a validator's question.
package sanki

// Game is Sanki's identifier in a game tag.
const Game = "sanki"

// Size is the number of files, and of ranks.
const Size = 8

// Side is one of the two players.
type Side uint8

// The sides. First writes its pieces in uppercase and starts on rank 1.
const (
	First Side = iota
	Second
)

// Opponent returns the other side.
func (s Side) Opponent() Side { return 1 - s }

func (s Side) forward() int { return 1 - 2*int(s) }

func (s Side) homeRank() int { return int(s) * (Size - 1) }

// Style is the variant that a side plays.
type Style string

// The styles.
const (
	Chess   Style = "chess"
	Ogi     Style = "ōgi"
	Xiongqi Style = "xiongqi"
)

// pieceNames is each style's set. The names are also those by which a move names a piece.
var pieceNames = map[Style]map[byte]string{
	Chess:   {'K': "king", 'Q': "queen", 'R': "rook", 'B': "bishop", 'N': "knight", 'P': "pawn"},
	Ogi:     {'K': "king", 'I': "princess", 'R': "rook", 'B': "bishop", 'N': "knight", 'F': "fu", 'T': "tokin"},
	Xiongqi: {'G': "general", 'E': "empress", 'R': "chariot", 'B': "bear", 'N': "knight", 'S': "soldier"},
}

// Piece is a piece of one side's style. The zero value is no piece.
type Piece struct {
	Letter byte // in uppercase, whichever the side
	Side   Side
}

// Exists reports whether p is a piece at all.
func (p Piece) Exists() bool { return p.Letter != 0 }

func (p Piece) isRoyal() bool { return p.Letter == 'K' || p.Letter == 'G' }

func (p Piece) isFootSoldier() bool { return p.Letter == 'P' || p.Letter == 'F' || p.Letter == 'S' }

// Square counts from a1, which is 0, along each rank to h8, which is 63.
type Square uint8

func at(file, rank int) Square { return Square(rank*Size + file) }

// ParseSquare reads a name such as e4.
func ParseSquare(name string) (square Square, ok bool) {
	if len(name) != 2 || name[0] < 'a' || name[0] > 'h' || name[1] < '1' || name[1] > '8' {
		return 0, false
	}
	return at(int(name[0]-'a'), int(name[1]-'1')), true
}

// File counts from 0, the a-file.
func (s Square) File() int { return int(s) % Size }

// Rank counts from 0, the first rank.
func (s Square) Rank() int { return int(s) / Size }

func (s Square) String() string { return string([]byte{'a' + byte(s.File()), '1' + byte(s.Rank())}) }

// Held is some copies of a piece in a hand. Only ōgi makes a captured piece its
// own; in other hands it keeps the side that lost it.
type Held struct {
	Piece Piece
	Count int
}

// Position is a board, two hands and the side to move.
type Position struct {
	Board  [Size * Size]Piece
	Hands  [2][]Held // by Side
	Styles [2]Style  // by Side
	Turn   Side

	// passing has a bit for each square whose foot soldier has just made its double step.
	passing uint64
	// passingIsStated is true if the notation said so, which it does only where the capture is legal.
	passingIsStated bool
}

// Name returns what the piece is called in its side's style, or "" if that has no such piece.
func (p *Position) Name(piece Piece) string { return pieceNames[p.Styles[piece.Side]][piece.Letter] }
