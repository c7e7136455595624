package web

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"gamerelay/index/puzzles"
	"gamerelay/protocol/sanki"
	"gamerelay/protocol/sashite"
	"gamerelay/relay/wire"
)

// The bounds of the puzzle list's side bar.
const (
	maxFacets     = 200
	maxValidators = 8
	maxThemes     = 16
)

type puzzleList struct {
	frame
	Trust      trust
	Validators []validatorChoice
	Operators  choice // goes back to the operator's validators
	All        choice
	Facets     []*facet
	MoreFacets bool
	Themes     []choice
	IsFiltered bool
	Puzzles    []puzzleCard
	Pager      pager
}

// trust is whose verdicts count on a page.
type trust struct {
	keys []wire.Key
	// Chosen is the visitor's own choice, if they made one.
	Chosen *wire.Key
	// IsForeign is true if the operator has not named the chosen one, whom any link can set.
	IsForeign  bool
	Validators group
}

func (v *visit) trust() (trust, error) {
	chosen, err := v.keyParameter("validator")
	t := trust{keys: v.site.Validators, Chosen: chosen}
	if chosen != nil {
		t.keys, t.IsForeign = []wire.Key{*chosen}, !slices.Contains(v.site.Validators, *chosen)
	}
	t.Validators = v.group(t.keys, 3)
	return t, err
}

func puzzlesPage(v *visit) (page, error) {
	trusted, err := v.trust()
	if err != nil {
		return nil, err
	}
	p := &puzzleList{Title: "Puzzles", Section: "/puzzles", Trust: trusted, Operators: v.choice("The operator’s choice", "validator", "")}
	if p.Validators, err = v.validatorChoices(trusted); err != nil || len(trusted.keys) == 0 {
		return p, err
	}
	filter := puzzles.Filter{Validators: trusted.keys, Namespace: v.query.Get("namespace"), Label: v.query.Get("label"), Theme: v.query.Get("theme")}
	if filter.Label != "" && !sashite.IsLabel(filter.Label) {
		return nil, badParameter("label", "must be game, game:objective or game:objective:moves, such as sanki:mate:2")
	}
	if filter.Theme != "" && !sashite.IsTheme(filter.Theme) {
		return nil, badParameter("theme", "must be lowercase words joined by hyphens, such as back-rank-mate")
	}
	listed, err := puzzles.List(v.view, filter, v.pageOf(12, listCursor))
	if err != nil {
		return nil, err
	}
	facets, err := puzzles.Facets(v.view, trusted.keys, "", firstOf(maxFacets))
	if err != nil {
		return nil, err
	}
	p.Puzzles = each(listed.Items, func(puzzle puzzles.Puzzle) puzzleCard { return v.puzzleCard(puzzle, trusted.Chosen) })
	p.Pager, p.IsFiltered = v.pager(listCursor, listed.Next), filter.Namespace+filter.Label+filter.Theme != ""
	p.All = choice{"All puzzles", v.link("namespace", "", "label", "", "theme", ""), !p.IsFiltered}
	p.Facets, p.MoreFacets, p.Themes = v.facetTree(facets.Items), facets.Next != "", v.themeChoices(p.Puzzles)
	return p, nil
}

type validatorChoice struct {
	choice
	puzzles.Validator
	Person person
}

func (v *visit) validatorChoices(trusted trust) ([]validatorChoice, error) {
	listed, err := puzzles.Validators(v.view, v.site.Validators, firstOf(maxValidators))
	return each(listed.Items, func(validator puzzles.Validator) validatorChoice {
		isChosen := trusted.Chosen != nil && *trusted.Chosen == validator.Key
		return validatorChoice{choice{Link: v.link("validator", validator.Key.String()), Chosen: isChosen}, validator, v.person(validator.Key)}
	}), err
}

// themeChoices offers the themes of the puzzles in view, since themes are not counted. The chosen one's link undoes it.
func (v *visit) themeChoices(cards []puzzleCard) (choices []choice) {
	var themes []string
	for _, card := range cards {
		themes = append(themes, card.Themes...)
	}
	slices.Sort(themes)
	themes = slices.Compact(themes)
	chosen := v.query.Get("theme")
	if chosen != "" {
		choices = append(choices, choice{spaced(clip(chosen, maxNameLength)), v.link("theme", ""), true})
	}
	for _, theme := range themes[:min(len(themes), maxThemes)] {
		if theme != chosen {
			choices = append(choices, v.choice(spaced(theme), "theme", theme))
		}
	}
	return choices
}

// facet is a game, an objective or a number of moves.
type facet struct {
	choice
	// Namespace is set on a game if the tree has more than one.
	Namespace string
	Count     int64
	Children  []*facet
}

func (v *visit) facetTree(items []puzzles.Facet) (roots []*facet) {
	// By length too, so that a label follows its parent and 10 moves follow 9.
	slices.SortFunc(items, func(a, b puzzles.Facet) int {
		return cmp.Or(cmp.Compare(a.Namespace, b.Namespace), cmp.Compare(len(a.Label), len(b.Label)), cmp.Compare(a.Label, b.Label))
	})
	nodes := map[[2]string]*facet{}
	for _, item := range items {
		isChosen := v.query.Get("label") == item.Label && cmp.Or(v.query.Get("namespace"), item.Namespace) == item.Namespace
		node := &facet{choice: choice{item.Label, v.link("namespace", item.Namespace, "label", item.Label), isChosen}, Count: int64(item.Count)}
		nodes[[2]string{item.Namespace, item.Label}] = node
		cut := strings.LastIndexByte(item.Label, ':')
		if cut < 0 {
			if items[0].Namespace != items[len(items)-1].Namespace {
				node.Namespace = clip(item.Namespace, maxNameLength)
			}
			roots = append(roots, node)
		} else if parent := nodes[[2]string{item.Namespace, item.Label[:cut]}]; parent != nil {
			if node.Name = clip(item.Label[cut+1:], maxNameLength); strings.Count(item.Label, ":") == 2 {
				node.Name = "in " + node.Name
			}
			parent.Children = append(parent.Children, node)
		}
	}
	return roots
}

// puzzleCard is a composition at a glance.
type puzzleCard struct {
	Link, Stipulation string
	Game              string
	Composer          person
	Themes            []string
	// Board is nil where the position cannot be drawn, and Unreadable then says why.
	Board      *board
	Unreadable string
	Position   string

	composition sashite.Composition
	start       sanki.Position
}

func (v *visit) puzzleCard(puzzle puzzles.Puzzle, validator *wire.Key) puzzleCard {
	event := puzzle.Composition.Unpack()
	composition, _ := sashite.ParseComposition(&event.Event) // the index holds no other
	card := puzzleCard{
		Link: "/puzzles/" + puzzle.ID.String(), Game: composition.Game, Composer: v.person(event.Packed.Author()),
		Stipulation: strings.ToUpper(composition.Objective[:1]) + composition.Objective[1:] + " in " + strconv.FormatInt(composition.Moves, 10),
		Themes:      themesOf(puzzle.Validations), composition: composition,
	}
	if validator != nil {
		card.Link += "?validator=" + validator.String()
	}
	envelope, err := sashite.ParseEnvelope(event.Content)
	card.Position = clip(envelope.Position, maxBlockLength)
	if err != nil {
		card.Unreadable = "Its content is not a position with a certificate."
	} else if composition.Game != sanki.Game {
		card.Unreadable = "Only Sanki positions are drawn."
	} else if card.start, err = sanki.ParseFEEN(envelope.Position); err != nil {
		card.Unreadable = fmt.Sprintf("This position cannot be drawn: %v.", err)
	} else {
		card.Board = drawBoard(&card.start, card.start.Turn)
	}
	return card
}

// themesOf leaves out themes too long to show whole.
func themesOf(verdicts []wire.Packed) (themes []string) {
	for _, verdict := range verdicts {
		validation, _ := sashite.ParseValidation(&verdict.Unpack().Event) // the index holds no other
		for _, theme := range validation.Themes() {
			if len(themes) < maxThemes && len(theme) <= maxNameLength && !slices.Contains(themes, theme) {
				themes = append(themes, theme)
			}
		}
	}
	return themes
}
