package blobs_test

import (
	"bufio"
	"fmt"
	"net"
	"net/http"
	"strings"
	"testing"
	"time"

	"gamerelay/bench/traffic"
	"gamerelay/protocol/sample"
)

// pending is an upload whose headers have been sent, and whose body has not.
type pending struct {
	t       *testing.T
	conn    net.Conn
	answers *bufio.Reader
}

const awaitContinue = "Expect: 100-continue\r\n"

func (h *host) begin(authorization string, length int, headers ...string) *pending {
	h.t.Helper()
	conn, err := net.Dial("tcp", h.Listener.Addr().String())
	must(h.t, err)
	h.t.Cleanup(func() { conn.Close() })
	must(h.t, conn.SetDeadline(time.Now().Add(20*time.Second)))
	p := &pending{h.t, conn, bufio.NewReader(conn)}
	return p.send(fmt.Sprintf("PUT /upload HTTP/1.1\r\nHost: other.example\r\nAuthorization: %s\r\nContent-Length: %d\r\n%s\r\n",
		authorization, length, strings.Join(headers, "")))
}

// admitted returns once the server has started to read the body.
func (h *host) admitted(content string) *pending {
	h.t.Helper()
	p := h.begin(signed(tokenFor(content)), len(content), awaitContinue)
	p.wantStatus(http.StatusContinue)
	return p
}

func (p *pending) send(text string) *pending {
	p.t.Helper()
	_, err := p.conn.Write([]byte(text))
	must(p.t, err)
	return p
}

func (p *pending) wantStatus(status int) (reason string) {
	p.t.Helper()
	response, err := http.ReadResponse(p.answers, nil)
	must(p.t, err)
	defer response.Body.Close()
	if reason = response.Header.Get("X-Reason"); response.StatusCode != status {
		p.t.Fatalf("got %d %s, want %d", response.StatusCode, reason, status)
	}
	return reason
}

func TestRefusalsComeBeforeTheBody(t *testing.T) {
	h, good := newHost(t, time.Minute), tokenFor(module)
	altered := publisher.Sign(*good.Event())
	altered.Sig = publisher.Sign(*tokenFor("other").Event()).Sig
	for _, c := range []struct {
		authorization string
		status        int
		reason        string
	}{
		{"", http.StatusUnauthorized, "Authorization: Nostr"},
		{encode(altered), http.StatusUnauthorized, "signature"},
		{signed(good.As(27235)), http.StatusUnauthorized, "24242"},
		{signed(good.At(sample.Now + 61)), http.StatusUnauthorized, "future"},
		{signed(good.Drop("expiration")), http.StatusUnauthorized, "expiration"},
		{signed(good.Set("expiration|soon")), http.StatusUnauthorized, "expiration"},
		{signed(good.Set(fmt.Sprint("expiration|", sample.Now))), http.StatusUnauthorized, "expired"},
		{signed(good.Set("t|get")), http.StatusUnauthorized, "t tag"},
		{signed(good.Add("server|other.example")), http.StatusUnauthorized, "server tag"},
		{signed(good.Drop("x")), http.StatusUnauthorized, "x tag"},
		{signed(tokenFor(unwanted)), http.StatusForbidden, "not here"},
		{encode(traffic.NamedKey("stranger").Sign(*good.Event())), http.StatusForbidden, "not here"},
	} {
		if reason := h.begin(c.authorization, len(module)).wantStatus(c.status); !strings.Contains(reason, c.reason) {
			t.Errorf("got %q, want %q", reason, c.reason)
		}
	}
	h.wantFiles()
}

func TestUploadsUnderWayCountToTheQuota(t *testing.T) {
	h := newHost(t, time.Minute)
	h.quota.Store(12)
	first, twin, wrong := h.admitted("aaaa"), h.admitted("aaaa"), h.admitted("bbbb")
	h.put(http.StatusTooManyRequests, "c")
	first.send("aa")
	h.want(http.StatusNotFound, http.MethodGet, "/"+sum("aaaa"), nil)
	first.send("aa").wantStatus(http.StatusCreated)
	h.put(http.StatusTooManyRequests, "c")
	twin.send("aaaa").wantStatus(http.StatusOK)
	wrong.send("BBBB").wantStatus(http.StatusConflict)
	h.put(http.StatusCreated, "12345678")
	h.wantFiles("aaaa", "12345678")
}

func TestUploadsUnderWayAreBounded(t *testing.T) {
	h := newHost(t, time.Minute)
	var last *pending
	for range 8 {
		last = h.admitted("a")
	}
	h.put(http.StatusTooManyRequests, "b")
	last.send("a").wantStatus(http.StatusCreated)
	h.put(http.StatusCreated, "b")
}

func TestAStalledUploadEnds(t *testing.T) {
	h := newHost(t, 100*time.Millisecond)
	h.quota.Store(int64(len(module)))
	h.admitted(module).send(module[:4]).wantStatus(http.StatusRequestTimeout)
	h.wantFiles()
	h.want(http.StatusOK, http.MethodHead, "/upload", nil, "Authorization", signed(tokenFor(module)), "X-SHA-256", sum(module), "X-Content-Length", "8")
}
