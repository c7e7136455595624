package sanki

import (
	"errors"
	"fmt"
	"slices"

	"gamerelay/protocol/sashite"
)

// Effect is what a half-move did.
type Effect struct {
	Piece    Piece  // as it was before any promotion
	From, To Square // the same square for a drop
	Captured Piece  // as it stood on the board
	Promoted Piece  // what it became

	Drop, Castling, EnPassant bool
}

// choices lists the letters that a move may name: what ōgi drops, and what the others promote to.
var choices = map[Style]string{Chess: "QRBN", Ogi: "FRBNI", Xiongqi: "ERBN"}

// Apply returns the position after a half-move, and leaves p as it was. If the
// move is legal, that is the position which the rules give. It fails where there
// is no one position to show, as for a move from an empty square, but it checks
// neither a piece's path nor its king's safety.
func (p *Position) Apply(move sashite.Move) (Position, Effect, error) {
	to, toOK := ParseSquare(move[1])
	from, fromOK := ParseSquare(move[0])
	if !toOK || !fromOK && move[0] != "" {
		return Position{}, Effect{}, errors.New("it names a square that is not on the board")
	}
	next := *p
	effect := Effect{From: from, To: to}
	var err error
	if fromOK {
		err = next.move(&effect, move[2])
	} else {
		err = next.drop(&effect, move[2])
	}
	if err != nil {
		return Position{}, Effect{}, err
	}
	next.Turn, next.passing, next.passingIsStated = p.Turn.Opponent(), 0, false
	if effect.Piece.isFootSoldier() && effect.To.Rank()-effect.From.Rank() == 2*p.Turn.forward() {
		next.passing = 1 << to
	}
	return next, effect, nil
}

// chosen returns the mover's piece that a move names, if it may name that one.
func (p *Position) chosen(name string) Piece {
	for _, letter := range []byte(choices[p.Styles[p.Turn]]) {
		if piece := (Piece{letter, p.Turn}); p.Name(piece) == name {
			return piece
		}
	}
	return Piece{}
}

func (p *Position) drop(e *Effect, name string) error {
	e.Piece, e.From, e.Drop = p.chosen(name), e.To, true
	isHeld := slices.ContainsFunc(p.Hands[p.Turn], func(held Held) bool { return held.Piece == e.Piece })
	switch {
	case p.Styles[p.Turn] != Ogi:
		return errors.New("only ōgi drops pieces")
	case !isHeld:
		return errors.New("the piece to drop is not in hand")
	case p.Board[e.To].Exists():
		return fmt.Errorf("%s is not empty", e.To)
	}
	p.Board[e.To], p.Hands[p.Turn] = e.Piece, adjusted(p.Hands[p.Turn], e.Piece, -1)
	return nil
}

func (p *Position) move(e *Effect, name string) error {
	e.Piece, e.Captured = p.Board[e.From], p.Board[e.To]
	switch {
	case !e.Piece.Exists() || e.Piece.Side != p.Turn:
		return fmt.Errorf("the side to move has no piece on %s", e.From)
	case e.Captured.Exists() && (e.Captured.Side == p.Turn || e.Captured.isRoyal()):
		return fmt.Errorf("the piece on %s cannot be captured", e.To)
	}
	if err := errors.Join(p.promote(e, name), p.castle(e), p.captureEnPassant(e)); err != nil {
		return err
	}
	p.Board[e.From], p.Board[e.To] = Piece{}, e.Piece
	if e.Promoted.Exists() {
		p.Board[e.To] = e.Promoted
	}
	if e.Captured.Exists() {
		p.Hands[p.Turn] = adjusted(p.Hands[p.Turn], p.asHeld(e.Captured), 1)
	}
	return nil
}

func (p *Position) promote(e *Effect, name string) error {
	lastRank := p.Turn.Opponent().homeRank()
	promotes := e.Piece.isFootSoldier() && e.To.Rank() == lastRank && e.From.Rank() != lastRank
	switch {
	case promotes && p.Styles[p.Turn] != Ogi:
		if e.Promoted = p.chosen(name); !e.Promoted.Exists() {
			return errors.New("it names no piece to promote to")
		}
	case name != "":
		return errors.New("it names a piece where there is no choice")
	case promotes:
		e.Promoted = Piece{'T', p.Turn}
	}
	return nil
}

// castle moves the rook if the move is a castling, which all three styles have.
func (p *Position) castle(e *Effect) error {
	const royalFile = 4
	rank, files := p.Turn.homeRank(), e.To.File()-royalFile
	e.Castling = e.Piece.isRoyal() && !e.Captured.Exists() &&
		e.From == at(royalFile, rank) && e.To.Rank() == rank && (files == 2 || files == -2)
	if !e.Castling {
		return nil
	}
	corner, crossed := at(0, rank), at(royalFile+files/2, rank)
	if files > 0 {
		corner = at(Size-1, rank)
	}
	if p.Board[corner] != (Piece{'R', p.Turn}) || p.Board[crossed].Exists() {
		return errors.New("there is no rook free to castle with")
	}
	p.Board[corner], p.Board[crossed] = Piece{}, p.Board[corner]
	return nil
}

// captureEnPassant removes the foot soldier that has just skipped the square
// onto which a pawn steps diagonally, or a soldier sideways.
func (p *Position) captureEnPassant(e *Effect) error {
	if e.Captured.Exists() || e.Piece.Letter != 'P' && e.Piece.Letter != 'S' || e.From.File() == e.To.File() {
		return nil
	}
	victimRank := p.Turn.Opponent().homeRank() - 3*p.Turn.forward()
	victim := at(e.To.File(), victimRank)
	e.EnPassant = e.To.Rank() == victimRank+p.Turn.forward() && p.passing&(1<<victim) != 0 && p.Board[victim].Side != p.Turn
	switch {
	case !e.EnPassant && e.Piece.Letter == 'P':
		return fmt.Errorf("the pawn has nothing to capture on %s", e.To)
	case !e.EnPassant:
		return nil
	case e.Piece.Letter == 'S' && !p.passingIsStated && p.mayShieldRoyal(victim):
		// Where the capture would expose the general, the same step is a quiet move.
		return errors.New("only the full rules can tell whether it captures en passant")
	}
	e.Captured, p.Board[victim] = p.Board[victim], Piece{}
	return nil
}

// mayShieldRoyal reports whether the square shares a line with the mover's royal piece.
func (p *Position) mayShieldRoyal(square Square) bool {
	for other, piece := range p.Board {
		files, ranks := Square(other).File()-square.File(), Square(other).Rank()-square.Rank()
		if piece.isRoyal() && piece.Side == p.Turn && (files*ranks == 0 || files*files == ranks*ranks) {
			return true
		}
	}
	return false
}

// asHeld returns what a captured piece becomes in the mover's hand.
func (p *Position) asHeld(piece Piece) Piece {
	if piece.Letter == 'T' {
		piece.Letter = 'F'
	}
	switch {
	case p.Styles[p.Turn] != Ogi:
		return piece
	case p.Styles[piece.Side] == Ogi:
		return Piece{piece.Letter, p.Turn}
	}
	return Piece{'F', p.Turn}
}

// adjusted returns a copy of the hand with more or fewer of a piece.
func adjusted(hand []Held, piece Piece, by int) []Held {
	hand = slices.Clone(hand)
	i := slices.IndexFunc(hand, func(held Held) bool { return held.Piece == piece })
	if i < 0 {
		return append(hand, Held{piece, by})
	}
	if hand[i].Count += by; hand[i].Count == 0 {
		return slices.Delete(hand, i, i+1)
	}
	return hand
}
