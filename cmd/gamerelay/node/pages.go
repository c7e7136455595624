package node

import (
	"bytes"
	"context"
	"fmt"
	"net/http"

	"gamerelay/index/web"
)

// pages answers every path that nothing else on the main listener takes.
func (n *Node) pages(api http.Handler) http.Handler {
	return n.Relay.LimitRequests(web.New(web.Options{
		Store: n.Store, Site: n.site, ModuleHeld: n.moduleHeld, Now: n.Clock.Now, Log: n.Log,
		OpenAPI: func(ctx context.Context) ([]byte, error) { return fetchOpenAPI(ctx, api) },
	}))
}

// site leaves out the listening address, which a visitor behind a proxy cannot reach.
func (n *Node) site() web.Site {
	s, info := n.Settings(), n.Relay.Info()
	return web.Site{
		Name: info.Name, Description: info.Description, Contact: info.Contact, Version: info.Version,
		PublicURL: string(s.PublicURL), Validators: s.Validator, Kinds: n.admittedKinds(), MembersOnly: s.MembersOnly,
		MinPow: s.MinPow, MinPowByKind: s.MinPowKind, ClockPast: s.ClockPast, ClockFuture: s.ClockFuture,
	}
}

// fetchOpenAPI asks the API's handler, so that the page shows the very document that clients get.
func fetchOpenAPI(ctx context.Context, api http.Handler) ([]byte, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, "/api/v1/openapi.json", nil)
	if err != nil {
		return nil, err
	}
	answer := &keptAnswer{header: http.Header{}, status: http.StatusOK}
	api.ServeHTTP(answer, request)
	if answer.status != http.StatusOK {
		return nil, fmt.Errorf("the API answered %d for its OpenAPI document", answer.status)
	}
	return answer.Bytes(), nil
}

// keptAnswer is an http.ResponseWriter that writes to memory.
type keptAnswer struct {
	bytes.Buffer
	header http.Header
	status int
}

func (a *keptAnswer) Header() http.Header { return a.header }

func (a *keptAnswer) WriteHeader(status int) { a.status = status }
