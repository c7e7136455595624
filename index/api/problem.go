package api

import (
	"errors"
	"fmt"
	"net/http"

	"github.com/danielgtaylor/huma/v2"

	"gamerelay/index/paging"
)

// problem is an error that the client is told of, as RFC 9457 describes.
func problem(status int, detail string) *huma.ErrorModel {
	return &huma.ErrorModel{Type: "about:blank", Title: http.StatusText(status), Status: status, Detail: detail}
}

func notFound(detail string) error { return problem(http.StatusNotFound, detail) }

// badParam blames a query parameter. The complaint continues a sentence that starts with its name.
func badParam(name, complaint string) error {
	return blame(http.StatusBadRequest, inQuery, name, complaint)
}

func blame(status int, in, name, complaint string) *huma.ErrorModel {
	p := problem(status, fmt.Sprintf("parameter %q %s", name, complaint))
	p.Errors = []*huma.ErrorDetail{{Location: in + "." + name, Message: complaint}}
	return p
}

// explain gives what the client may know of an error. The rest goes to the log.
func (s *server) explain(r *http.Request, err error) *huma.ErrorModel {
	if p, ok := errors.AsType[*huma.ErrorModel](err); ok {
		return p
	}
	switch {
	case errors.Is(err, paging.ErrBadCursor):
		return blame(http.StatusBadRequest, inQuery, "cursor", paging.ErrBadCursor.Error())
	case errors.Is(err, paging.ErrVoided):
		return blame(http.StatusGone, inQuery, "cursor", paging.ErrVoided.Error())
	case errors.Is(err, paging.ErrAhead):
		return blame(http.StatusServiceUnavailable, inQuery, "cursor", paging.ErrAhead.Error())
	case r.Context().Err() != nil:
		return problem(http.StatusServiceUnavailable, "the request was cut short")
	}
	s.Log.Error("API request failed", "route", r.Pattern, "error", err)
	return problem(http.StatusInternalServerError, "the relay could not read its store")
}

func (s *server) fail(w http.ResponseWriter, r *http.Request, err error) {
	p := s.explain(r, err)
	if p.Status == http.StatusServiceUnavailable {
		w.Header().Set("Retry-After", "1")
	}
	encoder := newEncoder()
	defer encoder.release()
	if err := appendJSON(encoder, p); err != nil {
		s.Log.Error("API problem could not be encoded", "route", r.Pattern, "error", err)
	}
	s.write(w, p.Status, problemType, encoder.text)
}
