package admin

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"strings"
	"time"

	"gamerelay/relay/httpauth"
	"gamerelay/relay/verify"
	"gamerelay/relay/wire"
)

// ContentType marks a NIP-86 request.
const ContentType = "application/nostr+json+rpc"

const (
	maxBody     = 64 << 10
	bodyTimeout = 10 * time.Second
)

// Server answers NIP-86 requests. Every field is required.
type Server struct {
	Ledger *Ledger
	// Apply takes a change to Ledger.Apply, and returns once it is in force.
	Apply func(Change) error
	// AdmittedKinds lists the kinds that the settings and the decisions admit together.
	AdmittedKinds func() []int
	// IsPermanent names the kinds that a purge spares.
	IsPermanent func(kind int) bool

	IsAdmin  func(wire.Key) bool
	IsOwnURL func(string) bool
	// LimitRequests wraps the refusal of an unauthorised request. An administrator does not
	// pass through it, and so can lift a block on their own address.
	LimitRequests func(http.Handler) http.Handler
	Verifier      *verify.Verifier
	Now           func() time.Time
	Log           *slog.Logger
}

// reply is NIP-86's.
type reply struct {
	Result any    `json:"result"`
	Error  string `json:"error,omitempty"`
}

// Handles reports whether the request is a management call.
func Handles(r *http.Request) bool {
	mediaType, _, _ := strings.Cut(r.Header.Get("Content-Type"), ";")
	return r.Method == http.MethodPost && strings.EqualFold(strings.TrimSpace(mediaType), ContentType)
}

// ServeHTTP answers a call that an administrator has signed, and any other with a 401.
func (s *Server) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	// This fails only on a connection that has closed, or has no deadlines.
	_ = http.NewResponseController(w).SetReadDeadline(time.Now().Add(bodyTimeout))
	event, err := httpauth.Event(r.Header.Get("Authorization"), s.Verifier)
	if err == nil && !s.IsAdmin(event.Packed.Author()) {
		err = fmt.Errorf("the key %s is not an administrator of this relay; its operator names them with --admin", event.PubKey)
	}
	if err != nil {
		s.LimitRequests(unauthorized(err)).ServeHTTP(w, r)
		return
	}
	body, ok := readBody(w, r)
	if !ok {
		return
	}
	if err := (httpauth.Request{Method: r.Method, Body: body, Time: s.Now()}).Check(event, s.IsOwnURL); err != nil {
		s.LimitRequests(unauthorized(err)).ServeHTTP(w, r)
		return
	}
	s.answer(w, r, body, &Request{ID: event.ID, CreatedAt: int64(event.CreatedAt)}, event.PubKey)
}

// ServeTrusted answers a call without asking who makes it. It must not be reachable from a network.
func (s *Server) ServeTrusted(w http.ResponseWriter, r *http.Request) {
	if body, ok := readBody(w, r); ok {
		s.answer(w, r, body, nil, "local")
	}
}

func readBody(w http.ResponseWriter, r *http.Request) (body []byte, ok bool) {
	body, err := io.ReadAll(http.MaxBytesReader(w, r.Body, maxBody))
	if err != nil {
		send(w, http.StatusBadRequest, reply{Error: "cannot read the body: " + err.Error()})
	}
	return body, err == nil
}

// answer gives the caller's mistakes status 200, since NIP-86 has them in the reply's error member.
func (s *Server) answer(w http.ResponseWriter, r *http.Request, body []byte, request *Request, caller string) {
	method, args, err := decodeCall(body)
	if err != nil {
		send(w, http.StatusOK, reply{Error: err.Error()})
		return
	}
	args = append(args, "", "")
	c := &call{Server: s, subject: args[0], reason: args[1], request: request}
	result, err := method.run(c)
	if c.changed {
		s.Log.Info("moderation", "method", method.Name, "subject", c.subject, "reason", c.reason, "by", caller)
	}
	switch {
	case err == nil:
		send(w, http.StatusOK, reply{Result: result})
	case errors.Is(err, ErrReplayed):
		unauthorized(err).ServeHTTP(w, r)
	case errors.As(err, new(mistake)):
		send(w, http.StatusOK, reply{Error: err.Error()})
	default:
		s.Log.Error("management call failed", "method", method.Name, "error", err)
		cause := "its log says why" // the error may name paths and servers, which only a local caller knows anyway
		if request == nil {
			cause = err.Error()
		}
		send(w, http.StatusInternalServerError, reply{Error: "the relay could not carry out the call: " + cause})
	}
}

func unauthorized(cause error) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("WWW-Authenticate", httpauth.Scheme)
		send(w, http.StatusUnauthorized, reply{Error: cause.Error()})
	})
}

func send(w http.ResponseWriter, status int, body reply) {
	w.Header().Set("Access-Control-Allow-Origin", "*")
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(body) // a client that has gone needs no answer
}
