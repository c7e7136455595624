package web

import (
	"maps"
	"net/http"
	"net/url"
	"strconv"
	"time"

	"gamerelay/index/paging"
	"gamerelay/internal/pubkey"
	"gamerelay/relay/store"
	"gamerelay/relay/wire"
)

// maxListBytes bounds the events behind one list, since a page decodes all that it lists.
const maxListBytes = 512 << 10

// visit is one request for a page.
type visit struct {
	*server
	response http.ResponseWriter
	request  *http.Request
	query    url.Values
	site     Site
	address  string
	now      time.Time

	view   *store.View // set within read
	people map[wire.Key]person
	// err is the first failure of a look-up that decorates the page. read reports it.
	err error
}

func (s *server) newVisit(w http.ResponseWriter, r *http.Request) *visit {
	site := s.Site()
	return &visit{
		server: s, response: w, request: r, query: r.URL.Query(),
		site: site, address: site.addressFor(r), now: s.Now(), people: map[wire.Key]person{},
	}
}

func (v *visit) read(use func() error) error {
	return v.Store.Read(v.request.Context(), func(view *store.View) error {
		v.view = view
		defer func() { v.view = nil }()
		if err := use(); err != nil {
			return err
		}
		return v.err
	})
}

func (v *visit) pathID(missing string) (wire.ID, error) {
	id, ok := wire.ParseID(v.request.PathValue("id"))
	if !ok {
		return id, notFound(missing)
	}
	return id, nil
}

// keyParameter returns nil if the parameter is absent.
func (v *visit) keyParameter(name string) (*wire.Key, error) {
	if v.query.Get(name) == "" {
		return nil, nil
	}
	key, err := pubkey.Parse(v.query.Get(name))
	if err != nil {
		return nil, badParameter(name, err.Error())
	}
	return &key, nil
}

func (v *visit) numberParameter(name string, absent int64) (int64, error) {
	if v.query.Get(name) == "" {
		return absent, nil
	}
	number, err := strconv.ParseInt(v.query.Get(name), 10, 64)
	if err != nil || number < 0 {
		return 0, badParameter(name+" parameter", "must be a whole number")
	}
	return number, nil
}

func firstOf(items int) paging.Request { return paging.Request{Limit: items, MaxBytes: maxListBytes} }

// pageOf asks for the stretch of a list that the parameter holds the cursor of.
func (v *visit) pageOf(items int, parameter string) paging.Request {
	request := firstOf(items)
	request.Cursor = paging.Cursor(v.query.Get(parameter))
	return request
}

// The parameters that hold cursors.
const (
	listCursor = "cursor"
	gmCursor   = "gms"
)

// link returns this page's address with some parameters, given as name and
// value, changed. An empty value removes one. Lists start again unless a cursor is given.
func (v *visit) link(changes ...string) string {
	query := maps.Clone(v.query)
	query.Del(listCursor)
	query.Del(gmCursor)
	for i := 0; i < len(changes); i += 2 {
		query.Set(changes[i], changes[i+1])
	}
	maps.DeleteFunc(query, func(_ string, values []string) bool { return values[0] == "" })
	return (&url.URL{Path: v.request.URL.Path, RawQuery: query.Encode()}).String()
}

// pager links to the rest of a list. Either may be empty.
type pager struct{ First, Next string }

func (v *visit) pager(parameter string, next paging.Cursor) (p pager) {
	if v.query.Get(parameter) != "" {
		p.First = v.link()
	}
	if next != "" {
		p.Next = v.link(parameter, string(next))
	}
	return p
}

// choice is one value of a filter.
type choice struct {
	Name, Link string
	Chosen     bool
}

func (v *visit) choice(name, parameter, value string) choice {
	return choice{name, v.link(parameter, value), v.query.Get(parameter) == value}
}

// each returns what show makes of every item.
func each[Item, Shown any](items []Item, show func(Item) Shown) []Shown {
	shown := make([]Shown, len(items))
	for i, item := range items {
		shown[i] = show(item)
	}
	return shown
}
