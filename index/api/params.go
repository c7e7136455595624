package api

import (
	"errors"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/danielgtaylor/huma/v2"

	"gamerelay/index/paging"
	"gamerelay/internal/pubkey"
	"gamerelay/protocol/sashite"
	"gamerelay/relay/wire"
	"gamerelay/relay/wire/tag"
)

const (
	inQuery = "query"
	inPath  = "path"
)

// param is one parameter: how it is documented, and where its value goes.
// Huma's own binding is not used, since it takes the first of repeated values
// and an empty value for none, and either would silently widen a query.
type param struct {
	name, doc string
	schema    func() *huma.Schema
	// set's error continues a sentence that starts with the name: "must be ...".
	set     func(text string) error
	repeats int // how often it may be given after the first time
	inPath  bool
}

// fromPath makes p the path segment written {name}.
func fromPath(p param) param {
	p.inPath = true
	return p
}

// bind sets the parameters from the request, and refuses any that it does not know.
func bind(r *http.Request, params []param) error {
	query, err := url.ParseQuery(r.URL.RawQuery)
	if err != nil {
		return problem(http.StatusBadRequest, "the query string is malformed: "+err.Error())
	}
	for _, p := range params {
		in, values := inPath, []string{r.PathValue(p.name)}
		if !p.inPath {
			in, values = inQuery, query[p.name]
			delete(query, p.name)
		}
		if err := p.setAll(values); err != nil {
			return blame(http.StatusBadRequest, in, p.name, err.Error())
		}
	}
	if len(query) > 0 {
		return badParam(slices.Min(slices.Collect(maps.Keys(query))), "is unknown; this path takes "+queryNames(params))
	}
	return nil
}

func (p param) setAll(values []string) error {
	switch {
	case len(values) > 1 && p.repeats == 0:
		return errors.New("may be given only once")
	case len(values) > 1+p.repeats:
		return fmt.Errorf("may be given at most %d times", 1+p.repeats)
	case slices.Contains(values, ""):
		return errors.New("is empty: give it a value or leave it out")
	}
	for _, value := range values {
		if err := p.set(value); err != nil {
			return err
		}
	}
	return nil
}

func queryNames(params []param) string {
	var names []string
	for _, p := range params {
		if !p.inPath {
			names = append(names, p.name)
		}
	}
	if len(names) == 0 {
		return "none"
	}
	return strings.Join(names, ", ")
}

func stringSchema() *huma.Schema { return &huma.Schema{Type: huma.TypeString} }

// textParam takes any text.
func textParam[T ~string](name, doc string, into *T) param {
	return param{name: name, doc: doc, schema: stringSchema, set: func(text string) error {
		*into = T(text)
		return nil
	}}
}

// tokenParam takes the text that valid accepts, which shape describes.
func tokenParam(name, doc string, into *string, valid func(string) bool, shape string) param {
	return param{name: name, doc: doc, schema: stringSchema, set: func(text string) error {
		if !valid(text) {
			return errors.New("must be " + shape)
		}
		*into = text
		return nil
	}}
}

// suiteGameParam takes a game as the Sashité kinds name it.
func suiteGameParam(doc string, into *string) param {
	return tokenParam("game", doc, into, sashite.IsGame, "a lowercase word of at most 32 characters, such as sanki")
}

// choiceParam takes one of a few words.
func choiceParam[T ~string](name, doc string, into *T, choices ...T) param {
	words := make([]string, len(choices))
	for i, choice := range choices {
		words[i] = string(choice)
	}
	schema := func() *huma.Schema {
		schema := stringSchema()
		for _, word := range words {
			schema.Enum = append(schema.Enum, word)
		}
		return schema
	}
	return param{name: name, doc: doc, schema: schema, set: func(text string) error {
		if !slices.Contains(words, text) {
			return errors.New("must be one of " + strings.Join(words, ", "))
		}
		*into = T(text)
		return nil
	}}
}

// numberParam takes a whole number from least, which is not negative, to most.
func numberParam[T int | int64](name, doc string, into *T, least, most T) param {
	schema := func() *huma.Schema {
		return &huma.Schema{Type: huma.TypeInteger, Minimum: new(float64(least)), Maximum: new(float64(most))}
	}
	return param{name: name, doc: doc, schema: schema, set: func(text string) error {
		n, ok := tag.Decimal(text)
		if !ok || n < int64(least) || n > int64(most) {
			return fmt.Errorf("must be a whole number from %d to %d", least, most)
		}
		*into = T(n)
		return nil
	}}
}

// keyParam takes a public key as hex or npub.
func keyParam(name, doc string, into func(wire.Key)) param {
	return param{name: name, doc: doc + " Hex or npub.", schema: stringSchema, set: func(text string) error {
		key, err := pubkey.Parse(text)
		if err == nil {
			into(key)
		}
		return err
	}}
}

// idParam takes an event id.
func idParam(name, doc string, into func(wire.ID)) param {
	return param{name: name, doc: doc, schema: stringSchema, set: func(text string) error {
		id, ok := wire.ParseID(strings.ToLower(text))
		if !ok {
			return errors.New("must be an event id: 64 hex digits")
		}
		into(id)
		return nil
	}}
}

// pageParams are the limit and cursor of every list.
func pageParams(into *paging.Request) []param {
	return []param{
		numberParam("limit", fmt.Sprintf("The most items to return; %d by default.", paging.DefaultLimit), &into.Limit, 1, paging.MaxLimit),
		textParam("cursor", "The next_cursor of the page before.", &into.Cursor),
	}
}
