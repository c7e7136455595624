package sanki

import (
	"errors"
	"fmt"
	"strconv"
	"strings"
)

// maxLength is the bound that Sashité's own readers put on a FEEN.
const maxLength = 4096

var styleLetters = map[string]Style{"W": Chess, "J": Ogi, "C": Xiongqi}

// ParseFEEN reads a Sanki position in Field Expression Encoding Notation:
//
//	<ranks 8 to 1, joined by /> <first's hand>/<second's hand> <style to move>/<other style>
//
// It does not ask for the canonical order of a hand, nor for a position that play can reach.
func ParseFEEN(text string) (Position, error) {
	if len(text) > maxLength {
		return Position{}, fmt.Errorf("a position has at most %d characters", maxLength)
	}
	fields := strings.Split(text, " ")
	if len(fields) != 3 {
		return Position{}, errors.New("a position has three fields: board, hands and styles")
	}
	p := Position{passingIsStated: true}
	if err := p.readStyles(fields[2]); err != nil {
		return Position{}, err
	}
	if err := p.readBoard(fields[0]); err != nil {
		return Position{}, err
	}
	if err := p.readHands(fields[1]); err != nil {
		return Position{}, err
	}
	return p, nil
}

func (p *Position) readStyles(field string) error {
	if len(field) == 3 && field[1] == '/' {
		active, waiting := letterPiece(field[0]), letterPiece(field[2])
		p.Turn = active.Side
		p.Styles[active.Side] = styleLetters[string(active.Letter)]
		p.Styles[waiting.Side] = styleLetters[string(waiting.Letter)]
	}
	if p.Styles[First] == "" || p.Styles[Second] == "" {
		return errors.New("the styles must be two of W, J and C, one in each letter case")
	}
	return nil
}

var errShape = errors.New("the board must have 8 ranks of 8 squares")

func (p *Position) readBoard(field string) error {
	ranks := strings.Split(field, "/")
	if len(ranks) != Size {
		return errShape
	}
	for i, text := range ranks {
		if err := p.readRank(text, Size-1-i); err != nil {
			return err
		}
	}
	return nil
}

func (p *Position) readRank(text string, rank int) error {
	file := 0
	for text != "" && file < Size {
		if empty, rest := cutCount(text); empty > 0 {
			file, text = file+empty, rest
			continue
		}
		piece, rest, err := p.cutPiece(text)
		if err != nil {
			return err
		}
		if text[0] == '-' && piece.isFootSoldier() {
			p.passing |= 1 << at(file, rank)
		}
		p.Board[at(file, rank)] = piece
		file, text = file+1, rest
	}
	if text != "" || file != Size {
		return errShape
	}
	return nil
}

func (p *Position) readHands(field string) error {
	first, second, found := strings.Cut(field, "/")
	if !found {
		return errors.New("the two hands must be joined by a slash")
	}
	for side, text := range []string{first, second} {
		for text != "" {
			count, rest := cutCount(text)
			piece, rest, err := p.cutPiece(rest)
			if err != nil {
				return err
			}
			p.Hands[side], text = adjusted(p.Hands[side], piece, max(count, 1)), rest
		}
	}
	return nil
}

// cutCount takes a number from 1 to 255 off the text, or returns zero and the whole text.
func cutCount(text string) (count int, rest string) {
	rest = strings.TrimLeft(text, "0123456789")
	number, err := strconv.ParseUint(text[:len(text)-len(rest)], 10, 8)
	if err != nil || text[0] == '0' {
		return 0, text
	}
	return int(number), rest
}

// cutPiece takes one EPIN token off the text: an optional state (+ or -), a
// letter, an optional terminal marker (^) and an optional derivation marker (').
func (p *Position) cutPiece(text string) (piece Piece, rest string, err error) {
	if strings.HasPrefix(text, "+") || strings.HasPrefix(text, "-") {
		text = text[1:]
	}
	if text != "" {
		piece = letterPiece(text[0])
	}
	if !piece.Exists() {
		return Piece{}, "", errors.New("a piece must be written as a letter")
	}
	if p.Name(piece) == "" {
		return Piece{}, "", fmt.Errorf("%s has no piece %c", p.Styles[piece.Side], piece.Letter)
	}
	rest, terminal := strings.CutPrefix(text[1:], "^")
	if terminal != piece.isRoyal() {
		return Piece{}, "", errors.New("kings and generals, and no other piece, must be marked ^")
	}
	// EPIN gives a derived piece the opponent's style, and Sanki moves it by its owner's.
	rest, derived := strings.CutPrefix(rest, "'")
	if derived && p.Styles[First] != p.Styles[Second] {
		return Piece{}, "", errors.New("a piece marked ' has no clear style when the sides' styles differ")
	}
	return piece, rest, nil
}

func letterPiece(letter byte) Piece {
	switch {
	case letter >= 'A' && letter <= 'Z':
		return Piece{letter, First}
	case letter >= 'a' && letter <= 'z':
		return Piece{letter - 'a' + 'A', Second}
	}
	return Piece{}
}
