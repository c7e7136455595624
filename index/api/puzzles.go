package api

import (
	"errors"
	"math"

	"gamerelay/index/paging"
	"gamerelay/index/puzzles"
	"gamerelay/protocol/sashite"
	"gamerelay/relay/store"
	"gamerelay/relay/wire"
)

func (s *server) routePuzzles() {
	route(s, operation{"list-puzzles", "/puzzles", "Validated puzzles, newest verdict first"}, s.listPuzzles)
	route(s, operation{"list-puzzle-facets", "/puzzles/facets", "How many validated puzzles carry each label"}, s.listFacets)
	route(s, operation{"get-puzzle", "/puzzles/{id}", "One composition, with its verdicts, solution and other proofs"}, s.getPuzzle)
	route(s, operation{"list-validators", "/validators", "Who has judged how much, and whom the operator trusts"}, s.listValidators)
	s.routePuzzleChanges()
}

func (s *server) listPuzzles() endpoint[paging.Page[puzzles.Puzzle]] {
	var filter puzzles.Filter
	var request paging.Request
	return endpoint[paging.Page[puzzles.Puzzle]]{
		params: append(filterParams(&filter), pageParams(&request)...),
		answer: func(view *store.View) (page paging.Page[puzzles.Puzzle], err error) {
			filter, err := s.completeFilter(filter)
			if err != nil {
				return page, err
			}
			return puzzles.List(view, filter, request)
		},
	}
}

func (s *server) listFacets() endpoint[paging.Page[puzzles.Facet]] {
	var filter puzzles.Filter
	var request paging.Request
	return endpoint[paging.Page[puzzles.Facet]]{
		params: append([]param{validatorParam(&filter), namespaceParam(&filter)}, pageParams(&request)...),
		answer: func(view *store.View) (page paging.Page[puzzles.Facet], err error) {
			filter, err := s.completeFilter(filter)
			if err != nil {
				return page, err
			}
			return puzzles.Facets(view, filter.Validators, filter.Namespace, request)
		},
	}
}

func (s *server) getPuzzle() endpoint[puzzles.Detail] {
	var id wire.ID
	var filter puzzles.Filter
	var request paging.Request
	named := fromPath(idParam("id", "The composition's id.", func(given wire.ID) { id = given }))
	return endpoint[puzzles.Detail]{
		params: append([]param{named, validatorParam(&filter)}, pageParams(&request)...),
		answer: func(view *store.View) (puzzles.Detail, error) {
			filter, err := s.completeFilter(filter)
			if err != nil {
				return puzzles.Detail{}, err
			}
			detail, err := puzzles.Find(view, id, filter.Validators, request)
			if errors.Is(err, puzzles.ErrNotFound) {
				err = notFound(err.Error())
			}
			return detail, err
		},
	}
}

func (s *server) listValidators() endpoint[paging.Page[puzzles.Validator]] {
	var request paging.Request
	return endpoint[paging.Page[puzzles.Validator]]{
		params: pageParams(&request),
		answer: func(view *store.View) (paging.Page[puzzles.Validator], error) {
			return puzzles.Validators(view, s.Validators(), request)
		},
	}
}

// maxValidators bounds a request's set, since every item costs a look-up for each of them.
const maxValidators = 32

func validatorParam(f *puzzles.Filter) param {
	p := keyParam("validator", "Whose verdicts to trust; by default, those that the operator trusts.",
		func(key wire.Key) { f.Validators = append(f.Validators, key) })
	p.repeats = maxValidators - 1
	return p
}

func namespaceParam(f *puzzles.Filter) param {
	return textParam("namespace", "The L tag, such as sashite.puzzle.", &f.Namespace)
}

func filterParams(f *puzzles.Filter) []param {
	return []param{
		validatorParam(f),
		namespaceParam(f),
		tokenParam("label", "An l tag, at any of its three levels.", &f.Label,
			sashite.IsLabel, "game, game:objective or game:objective:moves, such as sanki:mate:2"),
		suiteGameParam("The game tag.", &f.Game),
		tokenParam("objective", "The objective tag.", &f.Objective, sashite.IsObjective, "lowercase words joined by dots, such as mate"),
		numberParam("moves_min", "The fewest moves, inclusive.", &f.MovesMin, 1, math.MaxInt32),
		numberParam("moves_max", "The most moves, inclusive.", &f.MovesMax, 1, math.MaxInt32),
		keyParam("composer", "The composition's author.", func(key wire.Key) { f.Composer = &key }),
		tokenParam("theme", "A theme that a trusted verdict names.", &f.Theme,
			sashite.IsTheme, "lowercase words joined by hyphens, such as back-rank-mate"),
		idParam("rules", "The id of the rule system that the composition names.", func(id wire.ID) { f.Rules = &id }),
	}
}

// completeFilter checks what no single parameter shows, and falls back on the operator's validators.
func (s *server) completeFilter(f puzzles.Filter) (puzzles.Filter, error) {
	if f.MovesMax != 0 && f.MovesMin > f.MovesMax {
		return f, badParam("moves_min", "must not be above moves_max")
	}
	if len(f.Validators) == 0 {
		f.Validators = s.Validators()
	}
	if len(f.Validators) == 0 {
		return f, badParam("validator", "is required, because this relay's operator trusts no validator and anyone can "+
			"validate their own puzzles: name the keys that you trust ("+basePath+"/validators lists who has judged)")
	}
	return f, nil
}
