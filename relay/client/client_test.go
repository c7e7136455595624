package client_test

import (
	"bytes"
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/gobwas/ws"
	"github.com/nbd-wtf/go-nostr"

	"gamerelay/relay/client"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func frame(op ws.OpCode, fin bool, payload string) []byte {
	return ws.MustCompileFrame(ws.NewFrame(op, fin, []byte(payload)))
}

func texts(messages ...string) (frames []byte) {
	for _, message := range messages {
		frames = append(frames, frame(ws.OpText, true, message)...)
	}
	return frames
}

// connect returns both ends of a connection. The relay's end has sent early in one write with its handshake.
func connect(t *testing.T, dialer client.Dialer, early []byte) (*client.Conn, net.Conn) {
	t.Helper()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	must(t, err)
	defer listener.Close()
	var relay net.Conn
	accepted := make(chan error, 1)
	go func() {
		var err error
		var reply bytes.Buffer
		if relay, err = listener.Accept(); err == nil {
			_, err = ws.Upgrade(struct {
				io.Reader
				io.Writer
			}{relay, &reply})
		}
		if err == nil {
			_, err = relay.Write(append(reply.Bytes(), early...))
		}
		accepted <- err
	}()
	conn, err := dialer.Dial(t.Context(), "ws://"+listener.Addr().String())
	must(t, err)
	must(t, <-accepted)
	deadline := time.Now().Add(10 * time.Second)
	must(t, errors.Join(conn.SetDeadline(deadline), relay.SetDeadline(deadline)))
	t.Cleanup(func() { conn.Close(); relay.Close() })
	return conn, relay
}

func write(t *testing.T, relay net.Conn, frames []byte) {
	t.Helper()
	_, err := relay.Write(frames)
	must(t, err)
}

func wantRead(t *testing.T, conn *client.Conn, messages ...string) {
	t.Helper()
	for _, want := range messages {
		if got, err := conn.Read(); err != nil || string(got) != want {
			t.Fatalf("read %.80q (%v), want %.80q", got, err, want)
		}
	}
}

func wantFrame(t *testing.T, relay net.Conn, op ws.OpCode, payload string) {
	t.Helper()
	header, err := ws.ReadHeader(relay)
	must(t, err)
	got := make([]byte, header.Length)
	_, err = io.ReadFull(relay, got)
	must(t, err)
	ws.Cipher(got, header.Mask, 0)
	if !header.Masked || header.OpCode != op || string(got) != payload {
		t.Fatalf("got frame %+v %.80q, want a masked %d %.80q", header, got, op, payload)
	}
}

func TestMessagesOfEverySizeArriveFromTheHandshakeOn(t *testing.T) {
	messages := []string{`["AUTH","challenge"]`, ""}
	for _, size := range []int{125, 126, 5000, 65535, 65536, 1} {
		messages = append(messages, strings.Repeat("ab", size)[:size])
	}
	conn, _ := connect(t, client.Dialer{ReadBufferBytes: 1}, texts(messages...))
	wantRead(t, conn, messages...)
}

func TestFragmentsAreJoinedAndPingsAnswered(t *testing.T) {
	conn, relay := connect(t, client.Dialer{}, slices.Concat(
		frame(ws.OpText, false, "one "), frame(ws.OpPing, true, "there?"), frame(ws.OpContinuation, true, "two"), texts("three")))
	wantRead(t, conn, "one two", "three")
	wantFrame(t, relay, ws.OpPong, "there?")
}

func TestPingDoesNotStallReadingBehindABlockedWrite(t *testing.T) {
	conn, relay := connect(t, client.Dialer{}, nil)
	frames := client.AppendFrame(nil, make([]byte, 32<<20))
	sent := make(chan error, 1)
	go func() { sent <- conn.SendFrames(frames) }()
	header, err := ws.ReadHeader(relay)
	must(t, err)
	write(t, relay, append(frame(ws.OpPing, true, "there?"), texts("after")...))
	wantRead(t, conn, "after")
	_, err = io.CopyN(io.Discard, relay, header.Length)
	must(t, errors.Join(err, <-sent))
	wantFrame(t, relay, ws.OpPong, "there?")
}

func TestAWaitIsAnnouncedOnceAndNotAgainForPings(t *testing.T) {
	conn, relay := connect(t, client.Dialer{ReadBufferBytes: 1}, nil)
	waits := 0
	conn.BeforeEachWait(func() error { waits++; return nil })
	for i, text := range []string{"one", "two"} {
		write(t, relay, append(bytes.Repeat(frame(ws.OpPing, true, "there?"), 5), texts(text)...))
		if wantRead(t, conn, text); waits != i+1 {
			t.Errorf("%d waits for %d messages", waits, i+1)
		}
	}
}

func TestTimeoutAtAnyByteLosesNothing(t *testing.T) {
	conn, relay := connect(t, client.Dialer{}, nil)
	message := strings.Repeat("x", 200)
	frames := texts(message)
	for _, cut := range []int{0, 1, 3, 4, 100} {
		write(t, relay, frames[:cut])
		must(t, conn.SetReadDeadline(time.Now().Add(5*time.Millisecond)))
		if _, err := conn.Read(); !errors.Is(err, os.ErrDeadlineExceeded) {
			t.Fatalf("after %d bytes: %v", cut, err)
		}
		must(t, conn.SetReadDeadline(time.Time{}))
		write(t, relay, frames[cut:])
		wantRead(t, conn, message)
	}
}

func TestCloseCodeIsReportedAfterTheMessagesBeforeIt(t *testing.T) {
	body := string(ws.NewCloseFrameBody(1009, "too big"))
	conn, relay := connect(t, client.Dialer{}, append(texts("notice"), frame(ws.OpClose, true, body)...))
	wantRead(t, conn, "notice")
	for range 2 {
		_, err := conn.Read()
		if closed, ok := errors.AsType[*client.CloseError](err); !ok || *closed != (client.CloseError{Code: 1009, Reason: "too big"}) {
			t.Fatalf("got %v", err)
		}
	}
	wantFrame(t, relay, ws.OpClose, body[:2])
}

func TestBrokenStreamsFail(t *testing.T) {
	for name, c := range map[string]struct {
		frames []byte
		want   error
	}{
		"too long":              {texts("123456789"), client.ErrTooLarge},
		"too long in fragments": {append(frame(ws.OpText, false, "12345"), frame(ws.OpContinuation, true, "6789")...), client.ErrTooLarge},
		"masked":                {client.AppendFrame(nil, []byte("x")), ws.ErrProtocolMaskUnexpected},
		"stray continuation":    {frame(ws.OpContinuation, true, "x"), ws.ErrProtocolContinuationUnexpected},
		"dropped":               {nil, io.EOF},
	} {
		conn, relay := connect(t, client.Dialer{MaxMessageBytes: 8}, c.frames)
		relay.Close()
		if _, err := conn.Read(); !errors.Is(err, c.want) {
			t.Errorf("%s: got %v, want %v", name, err, c.want)
		}
	}
}

func TestSendPipelinesAndCloseSaysGoodbye(t *testing.T) {
	conn, relay := connect(t, client.Dialer{}, nil)
	must(t, conn.Send([]byte("one"), client.CloseMessage(`a"b`)))
	must(t, conn.Close())
	wantFrame(t, relay, ws.OpText, "one")
	wantFrame(t, relay, ws.OpText, `["CLOSE","a\"b"]`)
	wantFrame(t, relay, ws.OpClose, string(ws.NewCloseFrameBody(1000, "")))
}

func TestPublishKeepsWhatItPassesOver(t *testing.T) {
	others := []string{`["EVENT","live",{"id":"e"}]`, `["OK","other",true,""]`, `["NOTICE","hi"]`}
	conn, relay := connect(t, client.Dialer{}, append(texts(others...), texts(`["OK","mine",false,"blocked: no"]`, `["EOSE","x"]`)...))
	event := &nostr.Event{ID: "mine"}
	ok, err := conn.Publish(t.Context(), event)
	if err != nil || ok != (client.OK{Reason: "blocked: no"}) {
		t.Fatalf("got %+v, %v", ok, err)
	}
	wantFrame(t, relay, ws.OpText, string(client.EventMessage(event)))
	wantRead(t, conn, append(others, `["EOSE","x"]`)...)
}

func TestQueryReturnsEverythingAsSent(t *testing.T) {
	conn, relay := connect(t, client.Dialer{}, texts(`["EVENT","query-1",{"id":"b","kind":7}]`, `["EVENT","query-1",{"id":"a"}]`,
		`["EVENT","query-1",{"id":"a"}]`, `["EOSE","query-1",["more"]]`, `["CLOSED","query-2","invalid: no"]`))
	result, err := conn.Query(t.Context(), `{"ids":[]}`, `{}`)
	must(t, err)
	events, err := result.Decode()
	must(t, err)
	if !slices.Equal(result.IDs(), []string{"b", "a", "a"}) || !slices.Equal(result.Hints, []string{"more"}) || events[0].Kind != 7 {
		t.Errorf("got %+v", result)
	}
	wantFrame(t, relay, ws.OpText, `["REQ","query-1",{"ids":[]},{}]`)
	wantFrame(t, relay, ws.OpText, `["CLOSE","query-1"]`)

	result, err = conn.Query(t.Context(), `{}`)
	if err != nil || !reflect.DeepEqual(result, client.Result{Closed: true, Reason: "invalid: no"}) {
		t.Errorf("got %+v, %v", result, err)
	}
}

func TestWaitsHoldABoundedAmount(t *testing.T) {
	for _, message := range []string{`["NOTICE","chatter"]`, `["EVENT","s",{"id":"aaaaaaaaaa"}]`} {
		conn, _ := connect(t, client.Dialer{MaxHeldBytes: 30}, texts(message, message))
		if _, err := conn.Subscribe(t.Context(), "s", `{}`); !errors.Is(err, client.ErrTooLarge) {
			t.Errorf("%s twice: %v", message, err)
		}
	}
}

func TestWaitEndsWithItsContextAndTheConnectionLivesOn(t *testing.T) {
	conn, relay := connect(t, client.Dialer{}, nil)
	ctx, cancel := context.WithTimeout(t.Context(), 10*time.Millisecond)
	defer cancel()
	if _, err := conn.Query(ctx, `{}`); !errors.Is(err, context.DeadlineExceeded) {
		t.Fatalf("got %v", err)
	}
	write(t, relay, texts("late"))
	wantRead(t, conn, "late")
}

func TestTLSHeadersAndRefusedHandshake(t *testing.T) {
	server := httptest.NewTLSServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Origin") == "" {
			w.WriteHeader(http.StatusForbidden)
		} else if socket, _, _, err := ws.UpgradeHTTP(r, w); err == nil {
			defer socket.Close()
			if _, err := socket.Write(texts(r.Header.Get("Origin"))); err != nil {
				t.Error(err)
			}
		}
	}))
	defer server.Close()
	url := strings.Replace(server.URL, "https", "wss", 1)
	dialer := client.Dialer{TLS: &tls.Config{RootCAs: x509.NewCertPool()}}
	dialer.TLS.RootCAs.AddCert(server.Certificate())
	if _, err := dialer.Dial(t.Context(), url); !errors.Is(err, ws.StatusError(http.StatusForbidden)) {
		t.Errorf("got %v, want status 403", err)
	}
	dialer.Header = http.Header{"Origin": {"https://app.example"}}
	conn, err := dialer.Dial(t.Context(), url)
	must(t, err)
	defer conn.Close()
	wantRead(t, conn, "https://app.example")
}
