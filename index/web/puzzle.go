package web

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"gamerelay/index/puzzles"
	"gamerelay/protocol/sanki"
	"gamerelay/protocol/sashite"
	"gamerelay/relay/wire"
)

const (
	// maxSteps bounds the half-moves of a solution that are shown.
	maxSteps     = 120
	noSuchPuzzle = "This relay holds no puzzle with that id."
)

type puzzle struct {
	frame
	puzzleCard
	ID           wire.ID
	Trust        trust
	IsValidated  bool
	Composed     moment
	Share        share
	Verdicts     []verdict
	MoreVerdicts bool
	Proofs       []puzzleCard
	Solution     solution
	// Similar links to the list of puzzles with the same stipulation.
	Similar string
}

type verdict struct {
	By      person
	Token   string
	IsValid bool
	Counts  bool
}

// solution is the canonical line. None of it is on the page until the visitor asks.
type solution struct {
	Exists bool
	Steps  []step
	// More counts the half-moves beyond Steps.
	More int
	// Undrawn is set if the board stops short of the current step, and says why.
	Undrawn                    string
	Show, Hide, Previous, Next string
}

type step struct {
	Number, Words, Link string
	IsCurrent           bool
}

func puzzlePage(v *visit) (page, error) {
	id, err := v.pathID(noSuchPuzzle)
	if err != nil {
		return nil, err
	}
	trusted, err := v.trust()
	if err != nil {
		return nil, err
	}
	keys := trusted.keys
	if len(keys) == 0 {
		keys = []wire.Key{{}} // not on the curve, so it has validated nothing
	}
	detail, err := puzzles.Find(v.view, id, keys, firstOf(maxValidators))
	if errors.Is(err, puzzles.ErrNotFound) {
		return nil, notFound(noSuchPuzzle)
	} else if err != nil {
		return nil, err
	}
	card := func(p puzzles.Puzzle) puzzleCard { return v.puzzleCard(p, trusted.Chosen) }
	p := &puzzle{
		puzzleCard: card(detail.Puzzle), ID: id, Trust: trusted, IsValidated: detail.Validated,
		Composed: v.moment(detail.Composition.CreatedAt()), Share: v.shareEvent(id, detail.Composition.Author()),
		Verdicts: each(decisiveFirst(detail), func(event wire.Packed) verdict { return v.verdict(event, keys) }), MoreVerdicts: detail.Next != "",
		Proofs: each(detail.Proofs[:min(len(detail.Proofs), 4)], card),
	}
	p.frame = frame{Title: p.Stipulation, Section: "/puzzles", Unlisted: !detail.Validated}
	p.Similar = "/puzzles?label=" + p.composition.Labels[2]
	if trusted.Chosen != nil {
		p.Similar += "&validator=" + trusted.Chosen.String()
	}
	if detail.Line != nil {
		err = v.solve(p, *detail.Line)
	}
	return p, err
}

// decisiveFirst keeps strangers' verdicts from crowding out those that validate the puzzle.
func decisiveFirst(detail puzzles.Detail) []wire.Packed {
	return slices.Concat(detail.Validations, slices.DeleteFunc(detail.Verdicts, func(other wire.Packed) bool {
		return slices.ContainsFunc(detail.Validations, func(decisive wire.Packed) bool { return decisive.ID() == other.ID() })
	}))
}

func (v *visit) verdict(event wire.Packed, trusted []wire.Key) verdict {
	validation, _ := sashite.ParseValidation(&event.Unpack().Event) // the index holds no other
	return verdict{v.person(event.Author()), validation.Verdict, validation.Valid(), slices.Contains(trusted, event.Author())}
}

// solve lists the line if a step is asked for, and moves the board to that step.
func (v *visit) solve(p *puzzle, line []sashite.Move) error {
	linkTo := func(step int) string { return v.link("step", strconv.Itoa(step)) }
	s := &p.Solution
	s.Exists, s.Show, s.Hide = true, linkTo(1), v.link("step", "")
	asked, err := v.numberParameter("step", -1)
	if err != nil || asked < 0 {
		return err
	}
	shown := line[:min(len(line), maxSteps)]
	current := int(min(asked, int64(len(shown))))
	if s.More = len(line) - len(shown); current > 0 {
		s.Previous = linkTo(current - 1)
	}
	if current < len(shown) {
		s.Next = linkTo(current + 1)
	}
	position, canDraw := p.start, p.Board != nil
	for i, move := range shown {
		words := plainMove(move)
		if canDraw {
			next, effect, err := position.Apply(move)
			if canDraw = err == nil; canDraw {
				words, position = describeMove(&position, effect), next
			}
			if i < current && canDraw {
				p.Board = drawBoard(&position, p.start.Turn, effect.From, effect.To)
			} else if i < current {
				s.Undrawn = fmt.Sprintf("The board stops before %s, which cannot be drawn: %v.", words, err)
			}
		}
		s.Steps = append(s.Steps, step{strconv.Itoa(i/2+1) + [...]string{".", "…"}[i%2], words, linkTo(i + 1), i+1 == current})
	}
	return nil
}

// plainMove repeats a move as the certificate has it.
func plainMove(move sashite.Move) string {
	const length = 16
	return strings.TrimSpace(cmp.Or(clip(move[0], length), "hand") + " → " + clip(move[1], length) + " " + clip(move[2], length))
}

func describeMove(before *sanki.Position, e sanki.Effect) string {
	name := before.Name(e.Piece)
	words := strings.ToUpper(name[:1]) + name[1:]
	switch {
	case e.Drop:
		return fmt.Sprintf("%s drops on %s", words, e.To)
	case e.Castling:
		return fmt.Sprintf("%s castles to %s", words, e.To)
	case e.EnPassant:
		return fmt.Sprintf("%s %s takes en passant on %s", words, e.From, e.To)
	case e.Captured.Exists():
		words = fmt.Sprintf("%s %s takes the %s on %s", words, e.From, before.Name(e.Captured), e.To)
	default:
		words = fmt.Sprintf("%s %s to %s", words, e.From, e.To)
	}
	if e.Promoted.Exists() {
		words += ", promoting to " + before.Name(e.Promoted)
	}
	return words
}
