package api

import (
	"errors"
	"fmt"
	"net/http"
	"reflect"
	"strconv"
	"strings"
	"time"

	"github.com/cespare/xxhash/v2"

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
	answer, err := read(s, r, e.answer)
	if err != nil {
		return err
	}
	encoder := newEncoder()
	defer encoder.release()
	if err := appendJSON(encoder, answer); err != nil {
		return err
	}
	s.send(w, r, jsonType, encoder.text)
	return nil
}

// read lets go of the store's snapshot before anything is sent, so that a slow client cannot hold it.
func read[T any](s *server, r *http.Request, query func(*store.View) (T, error)) (answer T, err error) {
	err = s.Store.Read(r.Context(), func(view *store.View) error {
		answer, err = query(view)
		return err
	})
	return answer, err
}

// send tags the body with its own hash, which is right on every node and for every view.
func (s *server) send(w http.ResponseWriter, r *http.Request, contentType string, body []byte) {
	etag := fmt.Sprintf(`"%016x"`, xxhash.Sum64(body))
	w.Header().Set("ETag", etag)
	w.Header().Set("Cache-Control", "no-cache")
	for _, held := range r.Header.Values("If-None-Match") {
		if held == "*" || strings.Contains(held, etag) {
			w.WriteHeader(http.StatusNotModified)
			return
		}
	}
	s.write(w, http.StatusOK, contentType, body)
}

// writeTimeout is how long a client may take over one answer, or one event of a stream.
const writeTimeout = time.Minute

func (s *server) write(w http.ResponseWriter, status int, contentType string, body []byte) {
	w.Header().Set("Content-Type", contentType)
	w.Header().Set("Content-Length", strconv.Itoa(len(body)))
	err := http.NewResponseController(w).SetWriteDeadline(time.Now().Add(writeTimeout))
	if err == nil || errors.Is(err, http.ErrNotSupported) {
		w.WriteHeader(status)
		_, err = w.Write(body)
	}
	if err != nil {
		s.Log.Debug("API client left before its answer", "error", err)
	}
}
