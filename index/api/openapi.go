package api

import (
	"fmt"
	"net/http"
	"reflect"
	"sync"

	"github.com/danielgtaylor/huma/v2"

	"gamerelay/protocol/sashite"
	"gamerelay/relay/wire"
)

const (
	jsonType    = "application/json"
	problemType = "application/problem+json"
)

// event is how the document describes a wire.Packed.
type event struct {
	ID        hex32      `json:"id"`
	PubKey    hex32      `json:"pubkey"`
	CreatedAt int64      `json:"created_at"`
	Kind      int        `json:"kind"`
	Tags      [][]string `json:"tags"`
	Content   string     `json:"content"`
	Sig       string     `json:"sig"`
}

// hex32 is how the document describes a wire.ID or wire.Key.
type hex32 string

// Schema implements huma.SchemaProvider.
func (hex32) Schema(huma.Registry) *huma.Schema {
	return &huma.Schema{Type: huma.TypeString, Pattern: "^[0-9a-f]{64}$"}
}

func newSpec(version string) *huma.OpenAPI {
	spec := huma.DefaultConfig("gamerelay", version).OpenAPI
	spec.Info.Description = "Views of the games and puzzles that this Nostr relay holds. Items carry the original signed events."
	schemas := spec.Components.Schemas
	schemas.RegisterTypeAlias(reflect.TypeFor[wire.Packed](), reflect.TypeFor[event]())
	schemas.RegisterTypeAlias(reflect.TypeFor[wire.ID](), reflect.TypeFor[hex32]())
	schemas.RegisterTypeAlias(reflect.TypeFor[wire.Key](), reflect.TypeFor[hex32]())
	schemas.RegisterTypeAlias(reflect.TypeFor[sashite.Move](), reflect.TypeFor[[3]*string]())
	return spec
}

// content gives the Go type of a body, or of each of its lines, by media type.
type content map[string]reflect.Type

// document adds an operation to the OpenAPI document. Schemas are named after
// their Go types without the package, so two views must not share a type name.
func (s *server) document(op operation, params []param, answer content) {
	documented := &huma.Operation{
		Method: http.MethodGet, Path: basePath + op.path, OperationID: op.id, Summary: op.summary,
		Responses: map[string]*huma.Response{
			"200":     s.response("OK", answer),
			"default": s.response("A problem, as RFC 9457 describes", content{problemType: reflect.TypeFor[huma.ErrorModel]()}),
		},
	}
	for _, p := range params {
		described := &huma.Param{Name: p.name, In: inQuery, Description: p.doc, Schema: p.schema()}
		if p.inPath {
			described.In, described.Required = inPath, true
		}
		if p.repeats > 0 {
			described.Explode = new(true)
			described.Schema = &huma.Schema{Type: huma.TypeArray, Items: p.schema(), MaxItems: new(1 + p.repeats)}
		}
		documented.Parameters = append(documented.Parameters, described)
	}
	s.spec.AddOperation(documented)
}

func (s *server) response(description string, bodies content) *huma.Response {
	response := &huma.Response{Description: description, Content: map[string]*huma.MediaType{}}
	for mediaType, body := range bodies {
		response.Content[mediaType] = &huma.MediaType{Schema: s.spec.Components.Schemas.Schema(body, true, "")}
	}
	return response
}

func (s *server) routeSpec() {
	encoded := sync.OnceValues(s.spec.MarshalJSON)
	s.handle(operation{path: "/openapi.json"}, func(w http.ResponseWriter, r *http.Request) error {
		document, err := encoded()
		if err != nil {
			return fmt.Errorf("encode OpenAPI document: %w", err)
		}
		return s.send(w, r, jsonType, document)
	})
}
