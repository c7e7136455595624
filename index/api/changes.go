package api

import (
	"net/http"
	"reflect"

	"gamerelay/index/paging"
	"gamerelay/index/puzzles"
	"gamerelay/relay/store"
)

func (s *server) routePuzzleChanges() {
	op := operation{"list-puzzle-changes", "/puzzles/changes", "Changes to a set of validated puzzles, in commit order"}
	s.document(op, s.listChanges(new(paging.Request)).params, content{
		jsonType:        reflect.TypeFor[puzzles.ChangePage](),
		eventStreamType: reflect.TypeFor[puzzles.Change](),
	})
	s.handle(op, func(w http.ResponseWriter, r *http.Request) error {
		w.Header().Set("Vary", "Accept")
		if r.Method == http.MethodGet && wantsStream(r) {
			return s.streamChanges(w, r)
		}
		return serve(s, w, r, s.listChanges(new(paging.Request)))
	})
}

func (s *server) listChanges(request *paging.Request) endpoint[puzzles.ChangePage] {
	var filter puzzles.Filter
	return endpoint[puzzles.ChangePage]{
		params: append(filterParams(&filter), pageParams(request)...),
		answer: func(view *store.View) (puzzles.ChangePage, error) {
			filter, err := s.completeFilter(filter)
			if err != nil {
				return puzzles.ChangePage{}, err
			}
			return puzzles.Changes(view, filter, *request)
		},
	}
}

func (s *server) streamChanges(w http.ResponseWriter, r *http.Request) error {
	request := paging.Request{MaxBytes: streamPageBytes}
	changes := s.listChanges(&request)
	if err := bind(r, changes.params); err != nil {
		return err
	}
	// A browser reconnects to its first URL, and says in this header how far it got.
	if id := r.Header.Get("Last-Event-ID"); id != "" {
		request.Cursor = paging.Cursor(id)
	}
	return s.stream(w, r, func(out *eventStream) (more bool, err error) {
		page, err := read(s, r, changes.answer)
		if err != nil {
			return false, err
		}
		for _, change := range page.Items {
			if err := sendItem(out, change.Cursor, change); err != nil {
				return false, err
			}
		}
		request.Cursor = page.Next
		return page.More, out.moveTo(page.Next)
	})
}
