package sashite

import (
	"errors"

	"github.com/nbd-wtf/go-nostr"

	"gamerelay/relay/wire/tag"
)

const (
	// VerdictValid is the one verdict that validates. Any other declines, and names its reason.
	VerdictValid = "valid"
	// ThemeNamespace is the label namespace of a validation's themes.
	ThemeNamespace = "sashite.puzzle.theme"
)

// Validation is a kind 3441 event, a validator's verdict on a composition. Its shape is the one
// that the deployed Sashité client accepts.
type Validation struct {
	CompositionID string
	Composer      string // the verdict counts only if this is the composition's author
	Verdict       string

	tags nostr.Tags
}

// Valid reports whether the verdict validates the composition.
func (v Validation) Valid() bool { return v.Verdict == VerdictValid }

// Themes returns the themes that the validator found, in tag order, repeats included.
func (v Validation) Themes() []string {
	var themes []string
	for t := range tag.Named(v.tags, "l") {
		if tag.At(t, 2) == ThemeNamespace {
			themes = append(themes, tag.Value(t))
		}
	}
	return themes
}

// ParseValidation reads a kind 3441 event. An error means that the verdict does not count, not that
// a relay should refuse it.
func ParseValidation(event *nostr.Event) (Validation, error) {
	if err := checkKind(event, KindValidation); err != nil {
		return Validation{}, err
	}
	target, targets := tag.Find(event.Tags, "e")
	v := Validation{
		CompositionID: tag.Value(target),
		Composer:      onlyComposer(event.Tags),
		Verdict:       event.Content,
		tags:          event.Tags,
	}
	var err error
	switch {
	case targets != 1 || tag.Marker(target) != "composition" || !tag.IsHex32(v.CompositionID):
		err = errors.New(`a validation needs exactly one e tag: ["e",<composition id>,<relay>,"composition"]`)
	case !tag.IsHex32(v.Composer):
		err = errors.New(`a validation needs exactly one p tag marked composer: ["p",<public key>,<relay>,"composer"]`)
	case !isVerdict(v.Verdict):
		err = errors.New("a validation's content must be its verdict: one lowercase token of at most 32 characters, such as valid")
	default:
		err = v.checkThemes()
	}
	if err != nil {
		return Validation{}, err
	}
	return v, nil
}

func onlyComposer(tags nostr.Tags) string {
	composer, count := "", 0
	for t := range tag.Named(tags, "p") {
		if tag.Marker(t) == "composer" {
			composer = tag.Value(t)
			count++
		}
	}
	if count != 1 {
		return ""
	}
	return composer
}

func (v Validation) checkThemes() error {
	namespaces, themes := 0, 0
	for _, t := range v.tags {
		switch name := tag.At(t, 0); {
		case name == "L" && tag.Value(t) == ThemeNamespace:
			namespaces++
		case name == "l" && tag.At(t, 2) == ThemeNamespace:
			if !IsTheme(tag.Value(t)) {
				return errors.New("a theme must be lowercase words joined by hyphens, such as back-rank-mate")
			}
			themes++
		}
	}
	switch {
	case namespaces == 0 && themes == 0:
		return nil
	case namespaces != 1 || themes == 0:
		return errors.New("themes need exactly one L tag and at least one l tag in the namespace " + ThemeNamespace)
	case !v.Valid():
		return errors.New("only a valid verdict may carry themes: remove them")
	}
	return nil
}
