package api

import (
	"net/http"
	"reflect"
	"runtime"

	"gamerelay/relay/store"
)

// operation names an endpoint. Its path is below basePath.
type operation struct{ id, path, summary string }

// endpoint serves one request: the parameters write to variables that answer reads.
type endpoint[T any] struct {
	params []param
	answer func(*store.View) (T, error)
}

// route serves and documents an operation that answers with a T as JSON. It calls
// newEndpoint once for the document, and then once for each request.
func route[T any](s *server, op operation, newEndpoint func() endpoint[T]) {
	s.document(op, newEndpoint().params, content{jsonType: reflect.TypeFor[T]()})
	s.handle(op, func(w http.ResponseWriter, r *http.Request) error { return serve(s, w, r, newEndpoint()) })
}

// handle is for an operation that writes its own answer. An error must come before any of it.
func (s *server) handle(op operation, handler func(http.ResponseWriter, *http.Request) error) {
	s.mux.HandleFunc("GET "+basePath+op.path, func(w http.ResponseWriter, r *http.Request) {
		if err := handler(w, r); err != nil {
			s.fail(w, r, err)
		}
	})
}

func serve[T any](s *server, w http.ResponseWriter, r *http.Request, e endpoint[T]) error {
	if err := bind(r, e.params); err != nil {
		return err
	}
	encoder := newEncoder()
	defer encoder.release()
	if err := build(s, r, e.answer, encoder); err != nil {
		return err
	}
	return s.send(w, r, jsonType, encoder.text)
}

// buildingPlaces is enough to keep every core busy. More would only hold more half-made answers in memory.
func buildingPlaces() int64 { return 2 * int64(runtime.GOMAXPROCS(0)) }

// build waits for a place, and encodes the query's answer.
func build[T any](s *server, r *http.Request, query func(*store.View) (T, error), into *encoder) error {
	if err := s.building.Acquire(r.Context(), 1); err != nil {
		return err
	}
	defer s.building.Release(1)
	answer, err := read(s, r, query)
	if err != nil {
		return err
	}
	return appendJSON(into, answer)
}

// read lets go of the store's snapshot before anything is sent, so that a slow client cannot hold it.
func read[T any](s *server, r *http.Request, query func(*store.View) (T, error)) (answer T, err error) {
	err = s.Store.Read(r.Context(), func(view *store.View) error {
		answer, err = query(view)
		return err
	})
	return answer, err
}
