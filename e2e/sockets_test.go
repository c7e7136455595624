package e2e

import (
	"context"
	"errors"
	"fmt"
	"net"
	"strings"
	"testing"
	"time"

	"github.com/gobwas/ws"
	"github.com/nbd-wtf/go-nostr"

	"gamerelay/cmd/gamerelay/node/nodetest"
	"gamerelay/relay/client"
)

// untilClosed reads on, and returns the events before the close frame, the last notice, and the code.
func untilClosed(t *testing.T, c *nodetest.Client) (events []string, notice string, code int) {
	t.Helper()
	for {
		m, err := c.Next()
		if closed, ok := errors.AsType[*client.CloseError](err); ok {
			return events, notice, closed.Code
		}
		must(t, err)
		switch m.Type {
		case "EVENT":
			events = append(events, string(client.EventID(m.Event)))
		case "NOTICE":
			notice = m.Reason
		}
	}
}

// withSocket connects and also returns the TCP socket, whose receive buffer is small.
func withSocket(relay *nodetest.Relay) (c *nodetest.Client, socket *net.TCPConn) {
	c = relay.ConnectWith(client.Dialer{NetDial: func(ctx context.Context, network, address string) (net.Conn, error) {
		conn, err := new(net.Dialer).DialContext(ctx, network, address)
		if err == nil {
			socket = conn.(*net.TCPConn)
			err = socket.SetReadBuffer(128 << 10)
		}
		return conn, err
	}})
	return c, socket
}

func bulky(count int) (events []*nostr.Event) {
	for i := range count {
		events = append(events, alice.Sign(nostr.Event{Kind: kindComment, CreatedAt: now - nostr.Timestamp(i), Content: strings.Repeat("x", 200_000)}))
	}
	return events
}

func TestAStalledReaderDelaysNobodyAndIsToldWhy(t *testing.T) {
	relay := nodetest.Start(t, "--max-backlog=1MiB")
	stalled, _ := withSocket(relay)
	healthy, writer, events := relay.Connect(), relay.Connect(), bulky(45)
	stalled.Watch("a", `{}`)
	healthy.Watch("a", `{}`)
	for _, event := range events {
		writer.Accepts(event)
		expect(t, healthy.Live(), event)
	}
	got, notice, code := untilClosed(t, stalled)
	if len(got) == len(events) || !strings.Contains(notice, "too slowly") || code != 1008 {
		t.Fatalf("got %d events, then %q and code %d", len(got), notice, code)
	}
	expect(t, got, events[:len(got)]...)

	// Stored events wait for the socket instead, however many there are.
	slow, _ := withSocket(relay)
	slow.Say(`["REQ","a",{}]`)
	first, live := slow.Hear(), signed(bob, 7, 0)
	expect(t, []string{string(client.EventID(first.Event))}, events[0])
	writer.Accepts(live)
	expect(t, slow.Live(), append(events[1:], live)...)
}

func TestTheLargestHoldersGoWhenMemoryIsShort(t *testing.T) {
	relay := nodetest.Start(t, "--max-backlog=1MiB", "--max-connection-memory=1MiB")
	player := relay.Connect()
	player.Watch("a", `{}`)
	unfinished := ws.MustCompileFrame(ws.MaskFrame(ws.NewFrame(ws.OpText, false, make([]byte, 600_000))))
	ends := make(chan error, 2)
	for range 2 {
		hoarder := relay.Connect()
		must(t, hoarder.SendFrames(unfinished))
		go func() {
			var err error
			for err == nil {
				_, err = hoarder.Next()
			}
			ends <- err
		}()
	}
	err := <-ends
	if closed, ok := errors.AsType[*client.CloseError](err); !ok || closed.Code != 1008 {
		t.Errorf("the first hoarder to go got %v", err)
	}
	event := signed(alice, 7, 0)
	player.Accepts(event)
	expect(t, player.Live(), event)
}

func TestAnOversizedMessageGetsAnAnswerItsSenderCanRead(t *testing.T) {
	relay := nodetest.Start(t)
	c, before := relay.Connect(), signed(alice, 7, 0)
	c.Say(publishing(before)[0], strings.Repeat(" ", 12<<20))
	if ok := c.Hear(); !ok.Accepted {
		t.Errorf("got %s", ok.Raw)
	}
	if _, notice, code := untilClosed(t, c); !strings.Contains(notice, "too large") || code != 1009 {
		t.Errorf("got %q and code %d", notice, code)
	}

	c = relay.Connect()
	for _, op := range []ws.OpCode{ws.OpText, ws.OpContinuation} {
		must(t, c.SendFrames(ws.MustCompileFrame(ws.MaskFrame(ws.NewFrame(op, false, make([]byte, 600_000))))))
	}
	if _, _, code := untilClosed(t, c); code != 1009 {
		t.Errorf("fragments got code %d", code)
	}
}

func TestAMessageMayComeInAnyPieces(t *testing.T) {
	c, event := nodetest.Start(t).Connect(), signed(alice, 7, 0)
	text := client.EventMessage(event)
	var frames []byte
	for _, frame := range []ws.Frame{
		ws.NewFrame(ws.OpText, false, text[:10]), ws.NewPingFrame([]byte("hi")),
		ws.NewFrame(ws.OpContinuation, false, nil), ws.NewFrame(ws.OpContinuation, true, text[10:]),
	} {
		frames = append(frames, ws.MustCompileFrame(ws.MaskFrame(frame))...)
	}
	for i := range frames {
		must(t, c.SendFrames(frames[i:i+1]))
	}
	if ok := c.Hear(); ok.EventID != event.ID || !ok.Accepted {
		t.Errorf("got %s", ok.Raw)
	}
	must(t, c.SendFrames(ws.MustCompileFrame(ws.NewTextFrame(text)))) // not masked
	if _, _, code := untilClosed(t, c); code != 1002 {
		t.Errorf("got code %d", code)
	}
}

func TestBadMessagesAreAnsweredAndTheConnectionLives(t *testing.T) {
	c, genuine := nodetest.Start(t).Connect(), signed(alice, 7, 0)
	for _, text := range []string{"", "\xff", `["EVENT",{}]`, `["HELLO"]`, `["REQ"]`, `["AUTH","x"]`, strings.Repeat("[", 100_000)} {
		if c.Say(text); c.Hear().Type != "NOTICE" {
			t.Errorf("%.20q got no NOTICE", text)
		}
	}
	forged, altered := *genuine, *genuine
	forged.Sig, altered.Content = signed(alice, 7, 0).Sig, "resign"
	c.Answers(&forged, "invalid: the signature")
	c.Answers(&altered, "invalid: id")
	c.Accepts(genuine)
}

func TestAQuietConnectionIsPingedAndNeverClosed(t *testing.T) {
	relay := nodetest.Start(t)
	c, socket := withSocket(relay)
	for range 10 {
		relay.Time.AwaitSleeper(30 * time.Second)
		relay.Time.Advance(30 * time.Second)
		if frame, err := ws.ReadHeader(socket); err != nil || frame.OpCode != ws.OpPing {
			t.Fatalf("got %+v, %v", frame, err)
		}
	}
	c.Accepts(signed(alice, 7, 0))
}

// A connection that reads after a second of silence moves to a new goroutine to wait for more.
func TestAQuietConnectionKeepsHalfAFrameAndNoticesAHangUp(t *testing.T) {
	relay := nodetest.Start(t)
	c, socket := withSocket(relay)
	first, second := signed(alice, 7, 0), signed(alice, 7, 0)
	frames := client.AppendFrame(client.AppendFrame(nil, client.EventMessage(first)), client.EventMessage(second))
	sendAfterSilence := func(part []byte, completed *nostr.Event) {
		t.Helper()
		relay.Time.Advance(time.Second)
		must(t, c.SendFrames(part))
		if ok := c.Hear(); ok.EventID != completed.ID || !ok.Accepted {
			t.Fatalf("got %s, want the OK of %s", ok.Raw, completed.ID)
		}
	}
	cut := len(frames) * 3 / 4
	sendAfterSilence(frames[:cut], first)
	sendAfterSilence(frames[cut:], second)

	must(t, socket.CloseWrite())
	if _, _, code := untilClosed(t, c); code != 1000 {
		t.Errorf("got code %d", code)
	}
}

func TestShutdownStoresExactlyWhatItAcknowledged(t *testing.T) {
	relay := nodetest.Start(t)
	c := relay.Connect()
	var events []*nostr.Event
	for i := range 400 {
		events = append(events, signed(alice, 7, nostr.Timestamp(-i)))
	}
	c.Say(publishing(events...)...)
	acknowledged := []string{c.Hear().EventID}
	go relay.Stop()
	for m := c.Hear(); m.Type == "OK"; m = c.Hear() {
		acknowledged = append(acknowledged, m.EventID)
	}
	if _, _, code := untilClosed(t, c); code != 1001 {
		t.Errorf("got code %d", code)
	}
	_ = c.Close() // the relay may have closed first
	expect(t, relay.Restart().Connect().Stored(fmt.Sprintf(`{"authors":[%q]}`, alice.Public)), events[:len(acknowledged)]...)
}
