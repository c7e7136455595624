package puzzles

import (
	"errors"
	"slices"

	"gamerelay/index/keyspace"
	"gamerelay/index/paging"
	"gamerelay/protocol/sashite"
	"gamerelay/relay/store"
	"gamerelay/relay/wire"
)

// ErrNotFound means that no conforming composition with the id is held.
var ErrNotFound = errors.New("this relay holds no composition with that id")

// maxProofs bounds Detail.Proofs.
const maxProofs = 100

// Detail is all that is known of one composition, validated or not.
type Detail struct {
	Puzzle
	Validated bool            `json:"validated" doc:"Whether any of the validators asked for vouches for it."`
	Line      *[]sashite.Move `json:"line" doc:"The canonical line, as half-moves. Null if the certificate is broken or the game's move order unknown."`

	Verdicts []wire.Packed `json:"verdicts" doc:"Every validator's verdict that counts, declines too; those asked for come first."`
	Next     paging.Cursor `json:"next_cursor" nullable:"true" doc:"Continues the verdicts. Null at their end."`

	Proofs     []Puzzle `json:"proofs" doc:"Other validated compositions of the same game, objective, moves and position, newest verdict first."`
	MoreProofs bool     `json:"more_proofs" doc:"Whether the proofs were cut short."`
}

// Find returns the composition with the id, as those who trust the validators
// see it. The request pages through its verdicts, and its MaxBytes bounds the proofs too.
func Find(view *store.View, id wire.ID, validators []wire.Key, request paging.Request) (Detail, error) {
	s, err := newSelection(view, Filter{Validators: validators})
	if err != nil {
		return Detail{}, err
	}
	record, held, err := view.Event(id)
	if err != nil {
		return Detail{}, err
	}
	if !held {
		return Detail{}, ErrNotFound
	}
	event := record.Unpack()
	composition, err := sashite.ParseComposition(&event.Event)
	if err != nil {
		return Detail{}, ErrNotFound
	}
	standings, validated, err := s.standings(id)
	if err != nil {
		return Detail{}, err
	}
	verdicts, err := s.verdicts(newSubject(id, record.Author()), request)
	if err != nil {
		return Detail{}, err
	}
	d := Detail{
		Puzzle: Puzzle{id, record.Packed, verdictsOf(standings)}, Validated: validated,
		Verdicts: verdicts.Items, Next: verdicts.Next,
	}
	envelope, err := sashite.ParseEnvelope(event.Content)
	if err != nil {
		return d, nil //nolint:nilerr // without a position there is no line and no exercise
	}
	if line, err := envelope.CanonicalLine(composition.Game); err == nil {
		d.Line = &line
	}
	d.Proofs, d.MoreProofs, err = s.otherProofs(id, exerciseTerm(composition, envelope), request.MaxBytes)
	return d, err
}

// exerciseTerm is shared by the proofs of one exercise, whatever their namespace or rules.
func exerciseTerm(c sashite.Composition, envelope sashite.Envelope) keyspace.Term {
	return keyspace.TermOf(byExercise, c.Labels[2]+" "+envelope.Position)
}

func (s *selection) verdicts(about subject, request paging.Request) (paging.Page[wire.Packed], error) {
	return byValidator(s, key(judgementTable, about[:]), request, func(validator wire.Key) (wire.Packed, bool, error) {
		value, err := s.view.Get(key(judgementTable, about[:], validator[:]))
		if s.budget.Read(len(value)); value == nil {
			return nil, false, err
		}
		verdict, err := s.event(decodeJudgement(value).counting.id())
		return verdict, true, err
	})
}

func (s *selection) otherProofs(id wire.ID, exercise keyspace.Term, maxBytes int) (proofs []Puzzle, more bool, err error) {
	s.terms = []keyspace.Term{exercise}
	page, err := s.list(paging.Request{Limit: maxProofs + 1, MaxBytes: maxBytes})
	proofs = slices.DeleteFunc(page.Items, func(p Puzzle) bool { return p.ID == id })
	return proofs[:min(len(proofs), maxProofs)], len(proofs) > maxProofs || page.Next != "", err
}
