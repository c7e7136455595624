package api

import (
	"errors"
	"fmt"
	"net/http"
	"strconv"
	"strings"
	"time"

	"github.com/cespare/xxhash/v2"

	"gamerelay/index/gamelog"
)

const (
	// maxSendingBytes bounds the large answers and logs that slow clients keep in memory between them.
	maxSendingBytes = 2 * gamelog.MaxBytes
	// smallAnswerBytes needs no room within that bound, so that those clients cannot keep ordinary answers from others.
	smallAnswerBytes = 1 << 20
)

// send tags the body with its own hash, which is right on every node and for every view.
// If it returns an error it has sent nothing.
func (s *server) send(w http.ResponseWriter, r *http.Request, contentType string, body []byte) error {
	if size := min(int64(len(body)), maxSendingBytes); size > smallAnswerBytes {
		if !s.sending.TryAcquire(size) {
			return problem(http.StatusServiceUnavailable, "too many large answers are on their way: try again shortly, or with a lower limit")
		}
		defer s.sending.Release(size)
	}
	etag := fmt.Sprintf(`"%016x"`, xxhash.Sum64(body))
	w.Header().Set("ETag", etag)
	w.Header().Set("Cache-Control", "no-cache")
	for _, held := range r.Header.Values("If-None-Match") {
		if held == "*" || strings.Contains(held, etag) {
			w.WriteHeader(http.StatusNotModified)
			return nil
		}
	}
	s.write(w, http.StatusOK, contentType, body)
	return nil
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
