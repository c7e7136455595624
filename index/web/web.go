// Package web shows the views of package index as pages. It renders on the
// server from the queries that the API uses, and every page works without its script.
package web

import (
	"context"
	"html/template"
	"log/slog"
	"net/http"
	"time"

	"gamerelay/index/gamelog"
	"gamerelay/index/rulesystems"
	"gamerelay/relay/store"
)

// Options configures the pages. Every field is required, and every function is called concurrently.
type Options struct {
	// Store must run index.Projections.
	Store *store.Store
	// Site is called for each request, so a change of settings shows at once.
	Site func() Site
	// OpenAPI returns the API's OpenAPI document.
	OpenAPI    func(context.Context) ([]byte, error)
	ModuleHeld rulesystems.Held
	Now        func() time.Time
	Log        *slog.Logger
}

type server struct {
	Options
	templates map[string]*template.Template
	audits    *gamelog.Gate
}

// New returns the handler of all pages, which answers any other path with a page that says so.
// Live games need the relay's WebSocket at / of the same origin.
func New(options Options) http.Handler {
	assets := loadAssets()
	s := &server{Options: options, templates: parseTemplates(assets), audits: gamelog.NewGate()}
	mux := http.NewServeMux()
	mux.Handle("GET /{$}", s.serve("home", inView(homePage)))
	mux.Handle("GET /lobbies", s.serve("lobbies", inView(lobbiesPage)))
	mux.Handle("GET /games", s.serve("games", inView(gamesPage)))
	mux.Handle("GET /games/{id}", s.serve("game", gamePage))
	mux.Handle("POST /games/{id}/round", s.serve("round", casualRound))
	mux.Handle("GET /puzzles", s.serve("puzzles", inView(puzzlesPage)))
	mux.Handle("GET /puzzles/{id}", s.serve("puzzle", inView(puzzlePage)))
	mux.Handle("GET /rule-systems", s.serve("rulesystems", inView(ruleSystemsPage)))
	mux.Handle("GET /docs", s.serve("docs", docsPage))
	for _, file := range assets {
		mux.Handle("GET "+file.path, file)
	}
	mux.Handle("/", s.serve("problem", func(*visit) (page, error) {
		return nil, notFound("There is no page at this address.")
	}))
	return mux
}
