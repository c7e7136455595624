package blobs_test

import (
	"context"
	"crypto/sha256"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/nbd-wtf/go-nostr"

	"gamerelay/bench/traffic"
	"gamerelay/protocol/sample"
	"gamerelay/relay/blobs"
	"gamerelay/relay/verify"
	"gamerelay/relay/wire"
)

const (
	module   = "\x00asm\x01\x00\x00\x00"
	unwanted = "a blob that nobody may upload"
)

var publisher = traffic.NamedKey("publisher")

func sum(content string) string { return fmt.Sprintf("%x", sha256.Sum256([]byte(content))) }

// host is a server on a socket, which lets the publisher upload anything that is not unwanted.
type host struct {
	*httptest.Server
	t     *testing.T
	dir   string
	quota atomic.Int64
}

func newHost(t *testing.T, timeout time.Duration) *host {
	h := &host{t: t, dir: filepath.Join(t.TempDir(), "blobs")}
	h.quota.Store(1 << 30)
	folder, err := blobs.OpenFolder(h.dir)
	must(t, err)
	h.Server = httptest.NewServer(blobs.NewServer(blobs.Options{
		Folder: folder, Verifier: verify.New(1 << 20), Log: slog.New(slog.DiscardHandler), Timeout: timeout, Quota: h.quota.Load,
		Now:  func() time.Time { return time.Unix(sample.Now, 0) },
		URLs: func() []string { return []string{"https://relay.example:8443"} },
		MayUpload: func(_ context.Context, key wire.Key, digest blobs.Digest) error {
			if key.String() != publisher.Public || digest.String() == sum(unwanted) {
				return blobs.Forbidden("not here")
			}
			return nil
		},
	}))
	t.Cleanup(h.Close)
	return h
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func tokenFor(contents ...string) sample.Draft {
	token := sample.New(24242, "t|upload", fmt.Sprint("expiration|", sample.Now+60))
	for _, content := range contents {
		token = token.Add("x|" + sum(content))
	}
	return token
}

func encode(token *nostr.Event) string {
	return "Nostr " + base64.RawURLEncoding.EncodeToString([]byte(token.String()))
}

func signed(token sample.Draft) string { return encode(publisher.Sign(*token.Event())) }

type reply struct {
	header http.Header
	body   string
}

// want makes a request, with header names and values in turn, and checks its status.
func (h *host) want(status int, method, path string, body io.Reader, header ...string) reply {
	h.t.Helper()
	request, err := http.NewRequestWithContext(h.t.Context(), method, h.URL+path, body)
	must(h.t, err)
	for pair := range slices.Chunk(header, 2) {
		request.Header.Set(pair[0], pair[1])
	}
	response, err := h.Client().Do(request)
	must(h.t, err)
	defer response.Body.Close()
	text, err := io.ReadAll(response.Body)
	must(h.t, err)
	if response.StatusCode != status || response.Header.Get("Access-Control-Allow-Origin") != "*" {
		h.t.Fatalf("%s %s: got %d %v %.200s, want %d", method, path, response.StatusCode, response.Header, text, status)
	}
	return reply{response.Header, string(text)}
}

func (h *host) put(status int, content string) reply {
	h.t.Helper()
	return h.want(status, http.MethodPut, "/upload", strings.NewReader(content), "Authorization", signed(tokenFor(content)))
}

// putChunked hides the length from the client, and so from the server.
func (h *host) putChunked(status int, content string) {
	h.t.Helper()
	h.want(status, http.MethodPut, "/upload", io.MultiReader(strings.NewReader(content)), "Authorization", signed(tokenFor(content)))
}

// wantFiles checks that the folder holds these blobs and nothing else.
func (h *host) wantFiles(contents ...string) {
	h.t.Helper()
	got, err := filepath.Glob(filepath.Join(h.dir, "*"))
	must(h.t, err)
	var want []string
	for _, content := range contents {
		want = append(want, filepath.Join(h.dir, sum(content)))
	}
	if slices.Sort(want); !slices.Equal(got, want) {
		h.t.Errorf("the folder holds %v, want %v", got, want)
	}
}

func TestUploadAndDownload(t *testing.T) {
	h, path := newHost(t, time.Minute), "/"+sum(module)
	h.want(http.StatusNotFound, http.MethodHead, path, nil)
	first := h.put(http.StatusCreated, module).body
	var got struct {
		URL, SHA256, Type string
		Size, Uploaded    int
	}
	must(t, json.Unmarshal([]byte(first), &got))
	if got.URL != "https://relay.example:8443"+path+".wasm" || got.SHA256 != sum(module) ||
		got.Type != "application/wasm" || got.Size != len(module) || got.Uploaded == 0 {
		t.Errorf("descriptor: %s", first)
	}
	if again := h.put(http.StatusOK, module).body; again != first {
		t.Errorf("second descriptor: %s", again)
	}
	h.want(http.StatusMethodNotAllowed, http.MethodDelete, path, nil, "Authorization", signed(tokenFor(module).Set("t|delete")))
	for _, extension := range []string{"", ".wasm", ".html"} {
		if r := h.want(http.StatusOK, http.MethodGet, path+extension, nil); r.body != module || r.header.Get("Content-Type") != "application/wasm" {
			t.Errorf("GET %q: %+v", extension, r)
		}
	}
	if r := h.want(http.StatusOK, http.MethodHead, path, nil); r.header.Get("Content-Length") != "8" || r.header.Get("Accept-Ranges") != "bytes" {
		t.Errorf("HEAD: %+v", r)
	}
	if r := h.want(http.StatusPartialContent, http.MethodGet, path, nil, "Range", "bytes=1-3"); r.body != "asm" {
		t.Errorf("range: %+v", r)
	}
	h.want(http.StatusRequestedRangeNotSatisfiable, http.MethodGet, path, nil, "Range", "bytes=8-")
	h.want(http.StatusNotModified, http.MethodGet, path, nil, "If-None-Match", `"`+sum(module)+`"`)
	if r := h.want(http.StatusNoContent, http.MethodOptions, "/upload", nil); r.header.Get("Access-Control-Allow-Headers") != "Authorization, *" {
		t.Errorf("preflight: %+v", r)
	}
	h.put(http.StatusCreated, "")
	h.wantFiles(module, "")
}

func TestAPageIsServedAsADownload(t *testing.T) {
	const page = "<!doctype html><h1>Rules</h1>"
	h := newHost(t, time.Minute)
	h.want(http.StatusCreated, http.MethodPut, "/upload", strings.NewReader(page), "Authorization", signed(tokenFor(page)), "Content-Type", "text/html")
	got := h.want(http.StatusOK, http.MethodGet, "/"+sum(page)+".html", nil).header
	for name, want := range map[string]string{
		"Content-Type": "application/octet-stream", "Content-Disposition": "attachment",
		"X-Content-Type-Options": "nosniff", "Content-Security-Policy": "sandbox",
	} {
		if !strings.HasPrefix(got.Get(name), want) {
			t.Errorf("%s: %q", name, got.Get(name))
		}
	}
}

func TestTheBodyMustBeWhatWasAuthorized(t *testing.T) {
	h, several := newHost(t, time.Minute), signed(tokenFor(unwanted, "one", "two").Add("server|other.example", "server|relay.example"))
	put := func(status int, content string, header ...string) {
		t.Helper()
		h.want(status, http.MethodPut, "/upload", strings.NewReader(content), append(header, "Authorization", several)...)
	}
	put(http.StatusConflict, "three")
	put(http.StatusConflict, unwanted)
	put(http.StatusConflict, "two", "X-SHA-256", sum("one"))
	put(http.StatusUnauthorized, "three", "X-SHA-256", sum("three"))
	put(http.StatusBadRequest, "one", "X-SHA-256", "one")
	h.wantFiles()
	put(http.StatusCreated, "two")
	put(http.StatusOK, "two")
	put(http.StatusConflict, "one", "X-SHA-256", sum("two"))
	h.wantFiles("two")
}

func TestSizeLimit(t *testing.T) {
	h, largest := newHost(t, time.Minute), strings.Repeat("x", blobs.MaxSize)
	h.begin(signed(tokenFor(module)), blobs.MaxSize+1).wantStatus(http.StatusRequestEntityTooLarge)
	h.putChunked(http.StatusRequestEntityTooLarge, largest+"x")
	h.put(http.StatusCreated, largest)
	h.wantFiles(largest)
}

func TestQuota(t *testing.T) {
	h := newHost(t, time.Minute)
	h.quota.Store(10)
	h.putChunked(http.StatusCreated, "123456")
	h.put(http.StatusTooManyRequests, "abcde")
	h.putChunked(http.StatusTooManyRequests, "abcde")
	h.put(http.StatusCreated, "abcd")
	h.put(http.StatusOK, "123456")
	must(t, os.Remove(filepath.Join(h.dir, sum("123456"))))
	h.put(http.StatusCreated, "abcde")
	h.quota.Store(1)
	h.put(http.StatusTooManyRequests, "a")
	h.wantFiles("abcd", "abcde")
}

func TestUploadRequirements(t *testing.T) {
	h := newHost(t, time.Minute)
	h.quota.Store(8)
	ask := func(status int, content, length string) {
		t.Helper()
		h.want(status, http.MethodHead, "/upload", nil, "Authorization", signed(tokenFor(content)), "X-SHA-256", sum(content), "X-Content-Length", length)
	}
	h.want(http.StatusUnauthorized, http.MethodHead, "/upload", nil, "X-SHA-256", sum(module), "X-Content-Length", "8")
	ask(http.StatusForbidden, unwanted, "8")
	ask(http.StatusLengthRequired, module, "")
	ask(http.StatusBadRequest, module, "-1")
	ask(http.StatusRequestEntityTooLarge, module, "16777217")
	ask(http.StatusTooManyRequests, module, "9")
	ask(http.StatusOK, module, "8")
	h.put(http.StatusCreated, module)
}

func TestOpeningClearsOnlyUnfinishedFiles(t *testing.T) {
	h := newHost(t, time.Minute)
	h.put(http.StatusCreated, module)
	must(t, os.WriteFile(filepath.Join(h.dir, ".unfinished-123"), []byte("half"), 0o600))
	_, err := blobs.OpenFolder(h.dir)
	must(t, err)
	h.wantFiles(module)
}
