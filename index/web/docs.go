package web

import (
	"encoding/json/jsontext"
	"encoding/json/v2"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"gamerelay/relay/relayurl"
)

// openAPI is as much of an OpenAPI document as the page shows.
type openAPI struct {
	Paths map[string]struct {
		Get operation `json:"get"`
	} `json:"paths"`
	Components struct {
		Schemas map[string]*schema `json:"schemas"`
	} `json:"components"`
}

type operation struct {
	ID         string `json:"operationId"`
	Summary    string `json:"summary"`
	Parameters []struct {
		Name        string `json:"name"`
		Description string `json:"description"`
		Required    bool   `json:"required"`
		Schema      schema `json:"schema"`
	} `json:"parameters"`
	Responses map[string]struct {
		Content map[string]struct {
			Schema schema `json:"schema"`
		} `json:"content"`
	} `json:"responses"`
}

type schema struct {
	Ref         string             `json:"$ref"`
	Type        jsontext.Value     `json:"type"` // a name, or a list of them
	Description string             `json:"description"`
	Enum        []jsontext.Value   `json:"enum"`
	Items       *schema            `json:"items"`
	Properties  map[string]*schema `json:"properties"`
}

// Words names the schema's type.
func (s schema) Words() string {
	name := func(value jsontext.Value) string { return strings.Trim(string(value), `"`) }
	switch {
	case s.Ref != "":
		return path.Base(s.Ref)
	case s.Items != nil:
		return "list of " + s.Items.Words()
	case len(s.Enum) > 0:
		return strings.Join(each(s.Enum, name), " | ")
	case s.Type.Kind() == '[':
		return strings.Join(decode[[]string](string(s.Type)), " or ")
	case len(s.Type) == 0:
		return "any"
	}
	return name(s.Type)
}

// Target returns the name of the shared schema that this one is, or lists.
func (s schema) Target() string {
	if s.Items != nil {
		return s.Items.Target()
	}
	return s.Ref[strings.LastIndexByte(s.Ref, '/')+1:]
}

type docs struct {
	frame
	Origin    string
	Endpoints []endpoint
	Schemas   map[string]*schema
}

type endpoint struct {
	operation
	Path string
}

// ShortPath is the path without what all of them share.
func (e endpoint) ShortPath() string { return strings.TrimPrefix(e.Path, "/api/v1") }

// CanTry reports whether the path can be opened as it is.
func (e endpoint) CanTry() bool { return !strings.Contains(e.Path, "{") }

func docsPage(v *visit) (page, error) {
	text, err := v.OpenAPI(v.request.Context())
	if err != nil {
		return nil, err
	}
	var document openAPI
	if err := json.Unmarshal(text, &document); err != nil {
		return nil, fmt.Errorf("read the OpenAPI document: %w", err)
	}
	return &docs{
		Title: "API", Section: "/docs", Origin: relayurl.HTTP(v.address), Schemas: document.Components.Schemas,
		Endpoints: each(slices.Sorted(maps.Keys(document.Paths)), func(path string) endpoint { return endpoint{document.Paths[path].Get, path} }),
	}, nil
}
