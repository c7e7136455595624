package web

import (
	"fmt"
	"slices"
	"strings"

	"gamerelay/protocol/sanki"
)

// squareSize is a square's side in the units of a board's viewBox.
const squareSize = 100

// board is a position laid out for drawing, with one side at the bottom.
type board struct {
	Pieces []drawnPiece
	// Marks are the squares of the last move.
	Marks        []string
	Files, Ranks []coordinate
	Far, Near    hand
	// Words tells the position to those who cannot see it.
	Words string
}

// drawnPiece names its symbols in the sprite. The pieces are pictures, so they need no font.
type drawnPiece struct {
	Name   string
	Class  string
	Place  string // the arguments of a translation
	Square string
	Plate  string // what the picture lies on; empty for chess
	Count  int    // in a hand
}

type coordinate struct {
	Name   string
	Offset int
}

type hand struct {
	Player string
	Style  sanki.Style
	ToMove bool
	Pieces []drawnPiece
}

// sideName avoids colours, which the three styles assign differently.
func sideName(side sanki.Side) string { return [...]string{"first", "second"}[side] }

func drawBoard(position *sanki.Position, near sanki.Side, marks ...sanki.Square) *board {
	offset := func(index int) int {
		if near == sanki.Second {
			index = sanki.Size - 1 - index
		}
		return index * squareSize
	}
	place := func(square sanki.Square) string {
		return fmt.Sprint(offset(square.File()), offset(sanki.Size-1-square.Rank()))
	}
	b := &board{Marks: each(slices.Compact(marks), place), Far: drawHand(position, near.Opponent(), near), Near: drawHand(position, near, near)}
	for i := range sanki.Size {
		b.Files = append(b.Files, coordinate{string(rune('a' + i)), offset(i)})
		b.Ranks = append(b.Ranks, coordinate{string(rune('1' + i)), offset(sanki.Size - 1 - i)})
	}
	var words [2][]string
	for i, piece := range position.Board {
		if piece.Exists() {
			drawn := drawPiece(position, piece, near)
			drawn.Place, drawn.Square = place(sanki.Square(i)), sanki.Square(i).String()
			b.Pieces, words[piece.Side] = append(b.Pieces, drawn), append(words[piece.Side], drawn.Name+" "+drawn.Square)
		}
	}
	b.Words = "First player: " + strings.Join(words[sanki.First], ", ") + ". Second player: " + strings.Join(words[sanki.Second], ", ") + "."
	return b
}

func drawHand(position *sanki.Position, side, near sanki.Side) hand {
	return hand{sideName(side), position.Styles[side], position.Turn == side, each(position.Hands[side], func(held sanki.Held) drawnPiece {
		drawn := drawPiece(position, held.Piece, near)
		drawn.Count = held.Count
		return drawn
	})}
}

func drawPiece(position *sanki.Position, piece sanki.Piece, near sanki.Side) drawnPiece {
	drawn := drawnPiece{Name: position.Name(piece), Class: sideName(piece.Side)}
	switch style := position.Styles[piece.Side]; {
	case style == sanki.Xiongqi:
		drawn.Plate = "disc"
	case style == sanki.Ogi && piece.Side == near:
		drawn.Plate = "tile"
	case style == sanki.Ogi:
		drawn.Plate = "tile-far"
	}
	return drawn
}

// Drops returns the first of the pieces that the hand can put back on the board.
func (h hand) Drops() []drawnPiece {
	if h.Style != sanki.Ogi {
		return nil
	}
	return h.Pieces[:min(len(h.Pieces), 3)]
}

// Legend returns one of each piece on the board that is not drawn as in chess.
func (b *board) Legend() (legend []drawnPiece) {
	for _, piece := range b.Pieces {
		if piece.Plate != "" && !slices.ContainsFunc(legend, func(seen drawnPiece) bool { return seen.Name == piece.Name }) {
			legend = append(legend, piece)
		}
	}
	return legend
}
