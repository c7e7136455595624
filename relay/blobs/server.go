package blobs

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"strings"
	"time"

	"gamerelay/relay/httpauth"
	"gamerelay/relay/verify"
	"gamerelay/relay/wire"
)

// MaxSize is the size of the largest blob that can be uploaded.
const MaxSize = 16 << 20

// UploadPath is where blobs are sent.
const UploadPath = "/upload"

const (
	maxUploads = 8 // at one time
	// refusalGrace is how long a refused client may keep its connection by sending on.
	refusalGrace = time.Second
)

// Options configures a Server. Every field but Share is required. The functions are called
// concurrently, and anew for each request.
type Options struct {
	Folder   *Folder
	Verifier *verify.Verifier
	Now      func() time.Time
	Log      *slog.Logger
	// Timeout bounds one upload or download, by the system's clock.
	Timeout time.Duration
	// URLs returns the server's http(s) addresses, at least one, the one to hand out first.
	URLs func() []string
	// Quota returns the most bytes that all blobs may take together.
	Quota func() int64
	// MayUpload returns nil if the key may upload the blob, or else a Forbidden. It runs
	// after the key's signature has been checked, and before any of the blob is read.
	MayUpload func(ctx context.Context, key wire.Key, digest Digest) error
	// Share runs once an upload is in the folder, and before it is answered.
	Share func(ctx context.Context, digest Digest) error
}

// Server answers Blossom requests: those for UploadPath, and for the paths that ParsePath accepts.
type Server struct {
	options Options
	uploads chan struct{} // one element for each under way
}

// NewServer starts no goroutine.
func NewServer(options Options) *Server {
	return &Server{options: options, uploads: make(chan struct{}, maxUploads)}
}

// ParsePath reads /<digest>, with or without a file extension.
func ParsePath(path string) (Digest, bool) {
	name, _, _ := strings.Cut(strings.TrimPrefix(path, "/"), ".")
	return ParseDigest(name)
}

func (s *Server) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	header := w.Header()
	header.Set("Access-Control-Allow-Origin", "*")
	header.Set("Access-Control-Expose-Headers", "*")
	header.Set("X-Content-Type-Options", "nosniff")
	header.Set("Cache-Control", "no-store")
	if err := s.route(w, r); err != nil {
		s.fail(w, r, err)
	}
}

func (s *Server) route(w http.ResponseWriter, r *http.Request) error {
	control, deadline := http.NewResponseController(w), time.Now().Add(s.options.Timeout)
	// The later write deadline leaves time to say that the read deadline has passed.
	if err := errors.Join(control.SetReadDeadline(deadline), control.SetWriteDeadline(deadline.Add(refusalGrace))); err != nil {
		return fmt.Errorf("set deadlines: %w", err)
	}
	digest, isBlob := ParsePath(r.URL.Path)
	switch {
	case !isBlob && r.URL.Path != UploadPath:
		return refuse(http.StatusNotFound, "a blob's path is its SHA-256 in lowercase hex")
	case r.Method == http.MethodOptions:
		w.Header().Set("Access-Control-Allow-Headers", "Authorization, *")
		w.Header().Set("Access-Control-Allow-Methods", "GET, HEAD, PUT, DELETE") // BUD-01 requires all four
		w.Header().Set("Access-Control-Max-Age", "86400")
		w.WriteHeader(http.StatusNoContent)
		return nil
	case isBlob && (r.Method == http.MethodGet || r.Method == http.MethodHead):
		return s.download(w, r, digest)
	case isBlob:
		w.Header().Set("Allow", "GET, HEAD, OPTIONS")
		return refuse(http.StatusMethodNotAllowed, "a blob can only be read here; uploads go to %s, and only the operator deletes", UploadPath)
	case r.Method == http.MethodPut:
		return s.upload(w, r)
	case r.Method == http.MethodHead:
		return s.checkUpload(r)
	}
	w.Header().Set("Allow", "HEAD, PUT, OPTIONS")
	return refuse(http.StatusMethodNotAllowed, "send a blob with PUT")
}

// refusal is an error that the client is told of.
type refusal struct {
	status int
	reason string
}

func (r refusal) Error() string { return r.reason }

func refuse(status int, format string, args ...any) error {
	return refusal{status, fmt.Sprintf(format, args...)}
}

// Forbidden is the error with which Options.MayUpload says no. The client is shown the reason.
func Forbidden(reason string) error { return refusal{http.StatusForbidden, reason} }

func (s *Server) fail(w http.ResponseWriter, r *http.Request, err error) {
	refused, ok := errors.AsType[refusal](err)
	if !ok {
		s.options.Log.Error("blob request failed", "method", r.Method, "error", err)
		refused = refusal{http.StatusInternalServerError, "the relay's storage failed; its log has the cause"}
	}
	if r.ContentLength != 0 {
		// Otherwise net/http waits for the rest of the body before it answers.
		w.Header().Set("Connection", "close")
		if err := http.NewResponseController(w).SetReadDeadline(time.Now().Add(refusalGrace)); err != nil {
			s.options.Log.Debug("blob client left before its refusal", "error", err)
		}
	}
	if refused.status == http.StatusUnauthorized {
		w.Header().Set("WWW-Authenticate", httpauth.Scheme)
	}
	w.Header().Set("X-Reason", strings.Map(printable, refused.reason))
	http.Error(w, refused.reason, refused.status)
}

// printable keeps a header valid when a reason quotes what the client sent.
func printable(r rune) rune {
	if r < ' ' || r > '~' {
		return '?'
	}
	return r
}
