package blobs

import (
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"os"
	"slices"

	"gamerelay/relay/wire/tag"
)

var (
	errTooLarge = refuse(http.StatusRequestEntityTooLarge, "a blob may have at most %d MiB", MaxSize>>20)
	// BUD-02 gives 429 to a spent quota too.
	errFull = refuse(http.StatusTooManyRequests, "the relay's quota for blobs has no room for this one; ask its operator")
	errBusy = refuse(http.StatusTooManyRequests, "too many uploads are under way; try again shortly")
)

// admission is the leave to read one body.
type admission struct {
	allowed []Digest
	limit   int64        // of the body's size
	space   *reservation // nil if all that is allowed is held already
}

// admit makes every check that needs no body. The size is negative if unknown. The admission must be released.
func (s *Server) admit(r *http.Request, size int64) (*admission, error) {
	allowed, err := s.authorize(r)
	if err != nil {
		return nil, err
	}
	if size > MaxSize {
		return nil, errTooLarge
	}
	a, folder := &admission{allowed: allowed, limit: MaxSize}, s.options.Folder
	if !slices.ContainsFunc(allowed, func(d Digest) bool { return !folder.Has(d) }) {
		return a, nil
	}
	if size >= 0 {
		a.limit = size
	}
	if a.space, err = folder.reserve(a.limit, s.options.Quota()); err != nil {
		return nil, err
	}
	if a.limit = a.space.size; a.limit < size {
		a.release()
		return nil, errFull
	}
	return a, nil
}

func (a *admission) release() {
	if a.space != nil {
		a.space.release()
	}
}

// checkUpload answers HEAD /upload: would the upload that these headers describe be accepted?
func (s *Server) checkUpload(r *http.Request) error {
	length := r.Header.Get("X-Content-Length")
	size, isSize := tag.Decimal(length)
	a, err := s.admit(r, size)
	if err != nil {
		return err
	}
	a.release()
	switch {
	case r.Header.Get(digestHeader) == "":
		return refuse(http.StatusBadRequest, "the %s header is required", digestHeader)
	case length == "":
		return refuse(http.StatusLengthRequired, "the X-Content-Length header is required")
	case !isSize:
		return refuse(http.StatusBadRequest, "the X-Content-Length header must be a number of bytes")
	}
	return nil
}

func (s *Server) upload(w http.ResponseWriter, r *http.Request) error {
	a, err := s.admit(r, r.ContentLength)
	if err != nil {
		return err
	}
	defer a.release()
	select {
	case s.uploads <- struct{}{}:
		defer func() { <-s.uploads }()
	default:
		return errBusy
	}
	fill := func(file io.Writer) (Digest, error) { return a.receive(file, http.MaxBytesReader(w, r.Body, a.limit)) }
	var digest Digest
	var created bool
	if a.space == nil {
		digest, err = fill(io.Discard)
	} else {
		digest, created, err = a.space.keep(fill)
	}
	if err == nil && s.options.Share != nil {
		err = s.options.Share(r.Context(), digest)
	}
	if err != nil {
		return err
	}
	return s.describe(w, digest, created)
}

// receive copies the body, and fails unless it is one of the allowed blobs.
func (a *admission) receive(file io.Writer, body io.Reader) (Digest, error) {
	digest, err := copyHashed(file, clientReader{body})
	if err == nil && !slices.Contains(a.allowed, digest) {
		err = refuse(http.StatusConflict, "the body's SHA-256 is %s, which this request may not upload", digest)
	}
	return digest, err
}

// clientReader turns a body's errors into refusals, which tells them from the disk's.
type clientReader struct{ body io.Reader }

func (c clientReader) Read(p []byte) (int, error) {
	n, err := c.body.Read(p)
	if err == nil || errors.Is(err, io.EOF) {
		return n, err
	}
	exceeded, tooLong := errors.AsType[*http.MaxBytesError](err)
	switch {
	case tooLong && exceeded.Limit == MaxSize:
		return n, errTooLarge
	case tooLong:
		return n, errFull
	case errors.Is(err, os.ErrDeadlineExceeded):
		return n, refuse(http.StatusRequestTimeout, "the upload took too long")
	}
	return n, refuse(http.StatusBadRequest, "the body was cut short, or its chunks are malformed")
}

// descriptor is BUD-02's account of a stored blob.
type descriptor struct {
	URL      string `json:"url"`
	SHA256   string `json:"sha256"`
	Size     int64  `json:"size"`
	Type     string `json:"type"`
	Uploaded int64  `json:"uploaded"`
}

func (s *Server) describe(w http.ResponseWriter, digest Digest, created bool) error {
	b, err := s.options.Folder.open(digest)
	if err != nil {
		return err
	}
	defer b.Close()
	w.Header().Set("Content-Type", "application/json")
	if created {
		s.options.Log.Info("blob stored", "sha256", digest.String(), "bytes", b.info.Size())
		w.WriteHeader(http.StatusCreated)
	}
	err = json.NewEncoder(w).Encode(descriptor{
		URL: s.options.URLs()[0] + "/" + digest.String() + b.extension, SHA256: digest.String(),
		Size: b.info.Size(), Type: b.mediaType, Uploaded: b.info.ModTime().Unix(),
	})
	if err != nil {
		s.options.Log.Debug("blob client left before its answer", "error", err)
	}
	return nil
}
