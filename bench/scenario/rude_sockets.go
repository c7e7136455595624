package scenario

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/gobwas/ws"
	"github.com/nbd-wtf/go-nostr"

	"gamerelay/bench/target"
	"gamerelay/bench/traffic"
	"gamerelay/relay/client"
)

func stalledReaders(s *siege) error {
	author := s.traffic.Key()
	bulky := func(n int) []*nostr.Event {
		return traffic.SignEach([]traffic.Key{author}, s.reactions(n, strings.Repeat(s.traffic.ID(), 1600)))
	}
	if err := s.publishFrom(s.newAddress(), newBatch(bulky(s.size(40)))); err != nil {
		return err
	}
	// Half stall in the history, and half in the live events.
	for _, limit := range []int{1000, 0} {
		request := client.ReqMessage("stalled", fmt.Sprintf(`{"authors":[%q],"limit":%d}`, author.Public, limit))
		s.addApart(s.crowd(500), pest{frames: once(framed(request)), deaf: true})
	}
	s.addPublishers(2, bulky(s.size(200)))
	return nil
}

func slowHandshakes(s *siege) error {
	relay, err := url.Parse(s.Relay.URL)
	if err != nil {
		return err
	}
	opening := fmt.Sprintf("GET / HTTP/1.1\r\nHost: %s\r\nUpgrade: websocket\r\n", relay.Host) +
		strings.Repeat("X-Padding: "+strings.Repeat("x", 1000)+"\r\n", 30)
	for range s.crowd(10_000) {
		connected := s.owe()
		s.clients = append(s.clients, func() error {
			conn, err := target.DialLoopback(s.ctx, "tcp", relay.Host)
			if err != nil {
				return err
			}
			defer conn.Close()
			connected()
			for text := opening; ; text = "x" {
				n, err := io.WriteString(conn, text)
				if s.offeredBytes.Add(int64(n)); err != nil {
					s.hangUps.Add(1)
				}
				if err != nil || !s.pause(2*time.Second) {
					return nil //nolint:nilerr // the relay may hang up on a pest
				}
			}
		})
	}
	return nil
}

func endlessFragments(s *siege) error {
	const pieces, pieceBytes = 31, 32 << 10 // just under the largest message
	fragment := func(op ws.OpCode, size int) []byte {
		return ws.MustCompileFrame(ws.MaskFrame(ws.NewFrame(op, false, bytes.Repeat([]byte(" "), size))))
	}
	first, next, empty := fragment(ws.OpText, pieceBytes), fragment(ws.OpContinuation, pieceBytes), fragment(ws.OpContinuation, 0)
	s.addApart(s.crowd(1000), pest{gap: 100 * time.Millisecond, frames: func(i int) []byte {
		switch {
		case i == 0:
			return first
		case i < pieces:
			return next
		}
		return empty
	}})
	return nil
}

func hugeFrames(s *siege) error {
	toldWhy := s.await(func(_ client.Message, err error) bool {
		closed, ok := errors.AsType[*client.CloseError](err)
		return ok && closed.Code == int(ws.StatusMessageTooBig)
	})
	frame := framed(bytes.Repeat([]byte(" "), 30_000_000))
	s.add(s.crowd(8), pest{from: s.newAddress(), frames: once(frame), returns: true, hear: toldWhy})
	return nil
}

func deepNesting(s *siege) error {
	const depth = 100_000
	arrays := strings.Repeat("[", depth) + strings.Repeat("]", depth)
	objects := strings.Repeat(`{"a":`, depth) + "0" + strings.Repeat("}", depth)
	frames := framed([]byte(arrays), []byte(`["EVENT",{"tags":`+arrays+`}]`), client.ReqMessage("deep", objects))
	s.add(s.crowd(8), pest{from: s.newAddress(), frames: always(frames), returns: true, hear: s.awaitType("NOTICE")})
	return nil
}

func idleCrowd(s *siege) error {
	for range s.crowd(10_000) {
		request := client.ReqMessage("idle", stateFilter(s.traffic.ID()))
		s.addApart(1, pest{frames: once(framed(request)), hear: s.awaitType("EOSE")})
	}
	return nil
}

func subscriptionChurn(s *siege) error {
	s.add(s.crowd(64), s.churner(s.newAddress()))
	return nil
}

// churner keeps opening and closing subscriptions, one of them to every game's events.
func (s *siege) churner(from origin) pest {
	frames := framed(
		client.ReqMessage("all", `{"kinds":[2600,2601],"limit":20}`), client.ReqMessage("one", stateFilter(s.traffic.ID())),
		client.CloseMessage("all"), client.CloseMessage("one"))
	return pest{from: from, frames: always(slices.Repeat(frames, 64)), hear: s.awaitType("EOSE")}
}

// costlyFilters narrows by a tag that has no index, so each filter reads every event and matches none.
func costlyFilters(s *siege) error {
	if err := s.preload(traffic.SignEach(s.traffic.Keys(16), s.reactions(s.size(20_000), "+"))); err != nil {
		return err
	}
	scans, authors := make([]string, 32), make([]string, 10_000)
	for i := range scans {
		scans[i] = fmt.Sprintf(`{"kinds":[7,2600,2601],"#unindexed":["%d"],"limit":100000}`, i)
	}
	for i := range authors {
		authors[i] = s.traffic.ID()
	}
	from := s.newAddress()
	// An address in debt may never get as far as an EOSE.
	answered := s.await(func(message client.Message, _ error) bool { return message.Subscription != "" })
	for _, request := range [][]byte{
		client.ReqMessage("scan", scans...),
		[]byte(`["COUNT","count",` + strings.Join(scans, ",") + `]`),
		client.ReqMessage("wide", fmt.Sprintf(`{"authors":%s,"kinds":[0,3,7,2600,2601]}`, jsonList(authors))),
		client.ReqMessage("all", `{"limit":100000}`),
	} {
		// The gap lets a query get going before the next replaces it.
		s.add(s.crowd(16), pest{from: from, frames: always(framed(request)), gap: time.Second, hear: answered})
	}
	return nil
}
