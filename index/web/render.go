package web

import (
	"bytes"
	"embed"
	"errors"
	"html/template"
	"net/http"
	"strconv"
	"time"

	"github.com/dustin/go-humanize"

	"gamerelay/index/paging"
)

//go:embed templates
var templateFiles embed.FS

const (
	contentPolicy = "default-src 'none'; style-src 'self'; script-src 'self'; img-src 'self'; connect-src 'self'; " +
		"base-uri 'none'; form-action 'self'; frame-ancestors 'none'"
	// maxQueryLength bounds what hundreds of links on one page may each repeat.
	maxQueryLength = 2048
	// transferTimeout is how long a client has to send its body, and to take its page.
	transferTimeout = 30 * time.Second
)

// parseTemplates gives each page, by name, its own copy of the layout and the shared parts.
func parseTemplates(assets map[string]asset) map[string]*template.Template {
	shared := template.Must(template.New("layout.html").Funcs(template.FuncMap{
		"asset":  func(name string) string { return assets[name].url() },
		"comma":  humanize.Comma,
		"count":  count,
		"short":  short,
		"clip":   func(text string) string { return clip(text, maxNameLength) },
		"spaced": spaced,
	}).ParseFS(templateFiles, "templates/layout.html", "templates/parts/*.html"))
	pages := map[string]*template.Template{}
	for _, name := range []string{"home", "lobbies", "games", "game", "round", "puzzles", "puzzle", "rulesystems", "docs", "problem"} {
		pages[name] = template.Must(template.Must(shared.Clone()).ParseFS(templateFiles, "templates/"+name+".html"))
	}
	return pages
}

// frame is what the layout needs. Every page embeds one.
type frame struct {
	Title   string
	Section string // the path of the current item of the navigation
	// Unlisted asks search engines to leave the page out.
	Unlisted bool
	// Refresh is how many seconds pass before the script renews the page's regions; 0 is never.
	Refresh int
	Site    Site
	Address string
}

func (f *frame) layout() *frame { return f }

type navigationItem struct{ Path, Name string }

// Navigation lists the sections.
func (*frame) Navigation() []navigationItem {
	return []navigationItem{
		{"/lobbies", "Lobbies"}, {"/games", "Games"}, {"/puzzles", "Puzzles"}, {"/rule-systems", "Rule systems"}, {"/docs", "API"},
	}
}

// listRefresh is the Refresh of lists. They poll, since a busy relay's events would swamp a browser.
const listRefresh = 5

// page is the data of one template.
type page interface{ layout() *frame }

type builder func(*visit) (page, error)

// inView runs a builder on one consistent view of the store.
func inView(build builder) builder {
	return func(v *visit) (built page, err error) {
		err = v.read(func() (err error) {
			built, err = build(v)
			return err
		})
		return built, err
	}
}

func (s *server) serve(name string, build builder) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		v := s.newVisit(w, r)
		built, err := v.build(build)
		if err == nil {
			err = v.send(http.StatusOK, name, built)
		}
		if err == nil || r.Context().Err() != nil {
			return
		}
		shown := s.explain(r, err)
		if err := v.send(shown.Status, "problem", shown); err != nil {
			http.Error(w, s.explain(r, err).Detail, http.StatusInternalServerError)
		}
	})
}

func (v *visit) build(build builder) (page, error) {
	if len(v.request.URL.RawQuery) > maxQueryLength {
		return nil, badParameter("query", "must have at most "+count(maxQueryLength, "character"))
	}
	return build(v)
}

// send writes nothing if it returns an error.
func (v *visit) send(status int, name string, built page) error {
	built.layout().Site, built.layout().Address = v.site, v.address
	var body bytes.Buffer
	if err := v.templates[name].Execute(&body, built); err != nil {
		return err
	}
	header := v.response.Header()
	setSafetyHeaders(header)
	header.Set("Content-Type", "text/html; charset=utf-8")
	header.Set("Content-Length", strconv.Itoa(body.Len()))
	header.Set("Cache-Control", "private, no-cache")
	// Neither can fail but for a client that has gone, or a recorder that keeps no time.
	_ = http.NewResponseController(v.response).SetWriteDeadline(time.Now().Add(transferTimeout))
	v.response.WriteHeader(status)
	_, _ = body.WriteTo(v.response)
	return nil
}

func setSafetyHeaders(header http.Header) {
	header.Set("Content-Security-Policy", contentPolicy)
	header.Set("X-Content-Type-Options", "nosniff")
	// The address of a private game is its only key.
	header.Set("Referrer-Policy", "no-referrer")
}

// problem is an error that is shown as a page.
type problem struct {
	frame
	Status int
	Detail string
}

func (p *problem) Error() string { return p.Detail }

func newProblem(status int, title, detail string) *problem {
	return &problem{frame{Title: title, Unlisted: true}, status, detail}
}

func notFound(detail string) error { return newProblem(http.StatusNotFound, "Nothing here", detail) }

func badParameter(name, rule string) error {
	return newProblem(http.StatusBadRequest, "That link is not right", "The "+name+" "+rule+".")
}

func (s *server) explain(r *http.Request, err error) *problem {
	for _, cursorError := range []error{paging.ErrBadCursor, paging.ErrVoided, paging.ErrAhead} {
		if errors.Is(err, cursorError) {
			err = badParameter("cursor", cursorError.Error())
		}
	}
	if shown, ok := errors.AsType[*problem](err); ok {
		return shown
	}
	s.Log.Error("page failed", "route", r.Pattern, "error", err)
	return newProblem(http.StatusInternalServerError, "Something went wrong", "The relay could not make this page. Its log says why.")
}
