// Package memrelay is a naive relay in memory that misbehaves on request, so that the bench's tests can
// show that each of its checks fails when it should. It verifies nothing.
package memrelay

import (
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/gobwas/ws"
	"github.com/gobwas/ws/wsutil"
	"github.com/nbd-wtf/go-nostr"
)

// Quirk is one departure from the behaviour that gamerelay guarantees.
type Quirk int

// Each of the faults strikes one event, the second delta to arrive.
const (
	None Quirk = iota
	Refuse
	DropOK
	DoubleOK
	DropLive
	DoubleLive
	DelayLive // until after the next event
	DropStored
	DoubleStored
	AlterStored

	KeepVersions // superseded versions stay
	NewestFirst  // also without a limit
	PlainEOSE
	Peer // NewestFirst and PlainEOSE, and at most 5 events unless the filter has a limit
)

type relay struct {
	quirk Quirk

	mu      sync.Mutex
	events  []*nostr.Event
	filters map[net.Conn]map[string]nostr.Filter
	deltas  int
	victim  *nostr.Event
	delayed *nostr.Event
}

// Start serves a relay on loopback until the test ends, and returns its URL.
func Start(t *testing.T, quirk Quirk) string {
	r := &relay{quirk: quirk, filters: map[net.Conn]map[string]nostr.Filter{}}
	server := httptest.NewServer(r)
	t.Cleanup(server.Close)
	return "ws" + strings.TrimPrefix(server.URL, "http")
}

// ServeHTTP serves one connection until it closes or sends something unreadable.
func (r *relay) ServeHTTP(w http.ResponseWriter, request *http.Request) {
	conn, _, _, err := ws.UpgradeHTTP(request, w)
	if err != nil {
		return
	}
	defer conn.Close()
	for err == nil {
		var message []byte
		if message, err = wsutil.ReadClientText(conn); err == nil {
			err = r.handle(conn, message)
		}
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	delete(r.filters, conn)
}

func (r *relay) handle(conn net.Conn, message []byte) error {
	r.mu.Lock()
	defer r.mu.Unlock()
	switch envelope := nostr.ParseMessage(message).(type) {
	case *nostr.EventEnvelope:
		r.accept(conn, &envelope.Event)
	case *nostr.ReqEnvelope:
		r.answer(conn, envelope.SubscriptionID, envelope.Filters[0])
	default:
		return errors.New("neither EVENT nor REQ")
	}
	return nil
}

// copies returns how often to do something with an event: once, unless it is the victim of drop or double.
func (r *relay) copies(event *nostr.Event, drop, double Quirk) int {
	switch {
	case event == r.victim && r.quirk == drop:
		return 0
	case event == r.victim && r.quirk == double:
		return 2
	}
	return 1
}

func (r *relay) accept(conn net.Conn, event *nostr.Event) {
	if event.Tags.ContainsAny("state", []string{"delta"}) {
		if r.deltas++; r.deltas == 2 {
			r.victim = event
		}
	}
	for range r.copies(event, DropOK, DoubleOK) {
		send(conn, `["OK",%q,%t,""]`, event.ID, event != r.victim || r.quirk != Refuse)
	}
	r.store(event)
	if event == r.victim && r.quirk == DelayLive {
		r.delayed = event
		return
	}
	for range r.copies(event, DropLive, DoubleLive) {
		r.forward(event)
	}
	if r.delayed != nil {
		r.forward(r.delayed)
		r.delayed = nil
	}
}

func (r *relay) store(event *nostr.Event) {
	if event.IsEphemeral() {
		return
	}
	if event.IsAddressable() && r.quirk != KeepVersions {
		r.events = slices.DeleteFunc(r.events, func(old *nostr.Event) bool {
			return old.Kind == event.Kind && old.PubKey == event.PubKey && old.Tags.GetD() == event.Tags.GetD()
		})
	}
	stored := *event
	if event == r.victim && r.quirk == AlterStored {
		stored.Content += " "
	}
	for range r.copies(event, DropStored, DoubleStored) {
		r.events = append(r.events, &stored)
	}
}

func (r *relay) forward(event *nostr.Event) {
	for conn, filters := range r.filters {
		for subscription, filter := range filters {
			if filter.Matches(event) {
				send(conn, `["EVENT",%q,%s]`, subscription, event)
			}
		}
	}
}

func (r *relay) answer(conn net.Conn, subscription string, filter nostr.Filter) {
	if r.filters[conn] == nil {
		r.filters[conn] = map[string]nostr.Filter{}
	}
	r.filters[conn][subscription] = filter

	found := slices.DeleteFunc(slices.Clone(r.events), func(event *nostr.Event) bool { return !filter.Matches(event) })
	if filter.Limit == 0 && r.quirk == Peer {
		filter.Limit = 5
	}
	if filter.Limit > 0 || r.quirk == NewestFirst {
		slices.SortFunc(found, func(a, b *nostr.Event) int { return int(b.CreatedAt - a.CreatedAt) })
	}
	hint := `,["finish"]`
	if filter.Limit > 0 && len(found) > filter.Limit {
		found, hint = found[:filter.Limit], `,["more"]`
	}
	if r.quirk == PlainEOSE || r.quirk == Peer {
		hint = ""
	}
	for _, event := range found {
		send(conn, `["EVENT",%q,%s]`, subscription, event)
	}
	send(conn, `["EOSE",%q%s]`, subscription, hint)
}

// send closes a connection that it cannot write to, which ends that connection's read loop.
func send(conn net.Conn, format string, parts ...any) {
	if _, err := conn.Write(ws.MustCompileFrame(ws.NewTextFrame(fmt.Appendf(nil, format, parts...)))); err != nil {
		conn.Close()
	}
}
