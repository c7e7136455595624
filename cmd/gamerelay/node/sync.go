package node

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"net/http"

	"gamerelay/policies"
	"gamerelay/relay/mirror"
	"gamerelay/relay/relayurl"
	"gamerelay/relay/store"
	"gamerelay/relay/wire"
)

// SyncPath takes a POST of a SyncRequest on the control socket, and answers with lines of
// SyncUpdate. The sync ends when the request does.
const SyncPath = "/sync"

// SyncRequest asks for a sync with another relay.
type SyncRequest struct {
	URL    string `json:"url"`
	Filter string `json:"filter"` // JSON
	Up     bool   `json:"up"`
	Down   bool   `json:"down"`
	Follow bool   `json:"follow"`
	// Clocked includes the clocked kinds although the filter does not name them.
	Clocked bool `json:"clocked"`
}

// SyncUpdate is one line of the answer. Its text may come from the other relay.
type SyncUpdate struct {
	mirror.Report
	// Done marks the last line, on which Error says why the sync did not finish.
	Done  bool   `json:"done,omitempty"`
	Error string `json:"error,omitempty"`
}

// Job checks the request, and returns what it asks for.
func (r SyncRequest) Job() (job mirror.Job, err error) {
	url, ok := relayurl.Normalize(r.URL)
	if !ok {
		return job, fmt.Errorf("%q is not a relay's URL, such as wss://relay.example.com", r.URL)
	}
	filter, err := wire.DecodeFilter([]byte(r.Filter), math.MaxInt)
	if err != nil {
		return job, fmt.Errorf("--filter: %w", err)
	}
	if filter.Limit != wire.NoLimit {
		return job, errors.New(`--filter: a "limit" would select other events on each side; use "since"`)
	}
	job = mirror.Job{URL: url, Filter: filter, Up: r.Up, Down: r.Down, Follow: r.Follow}
	if !r.Clocked && filter.Kinds == nil {
		job.LeaveOut = policies.ClockedKinds()
	}
	return job, nil
}

// routeSync runs once for a node, and so does its Listen.
func (n *Node) routeSync(mux *http.ServeMux) {
	feed := new(mirror.Feed)
	n.Store.Listen(feed)
	mux.HandleFunc("POST "+SyncPath, func(w http.ResponseWriter, r *http.Request) {
		var request SyncRequest
		var last mirror.Report
		ctx, abandon := context.WithCancelCause(r.Context())
		defer abandon(nil)
		send := func(update SyncUpdate) {
			last = update.Report
			if err := errors.Join(json.NewEncoder(w).Encode(update), http.NewResponseController(w).Flush()); err != nil {
				abandon(err)
			}
		}
		err := json.NewDecoder(r.Body).Decode(&request)
		if err == nil {
			err = n.sync(ctx, request, feed, func(report mirror.Report) { send(SyncUpdate{Report: report}) })
		}
		end := SyncUpdate{Report: last, Done: true}
		if err != nil {
			end.Error = err.Error()
		}
		if errors.Is(err, context.Canceled) { // if the command has gone instead, nobody reads this
			end.Error = "the relay on the data folder is shutting down"
		}
		send(end)
	})
}

func (n *Node) sync(ctx context.Context, request SyncRequest, feed *mirror.Feed, report func(mirror.Report)) error {
	job, err := request.Job()
	if err != nil {
		return err
	}
	const leastSpool, mostSpool = 16 << 20, 2 << 30
	s := n.Settings()
	return mirror.Sync(ctx, mirror.Local{
		Store: n.Store, Feed: feed, Clock: n.Clock,
		Admit: n.admitForeign, MayShare: mayShare, Place: placeInGame,
		IsGameLog: policies.IsGameLog, Admits: n.admittedKinds().Contains,
		MaxTags: s.MaxTags, MaxEvents: s.MaxSyncEvents,
		// The downloads and what they become in the store must both fit above the reserve.
		SpoolDir: s.Data, SpoolBytes: min(max((n.freeDisk()-int64(s.DiskReserve))/4, leastSpool), mostSpool),
	}, job, report)
}

// admitForeign applies events that another relay has handed over, and returns a write for each.
func (n *Node) admitForeign(ctx context.Context, events []*wire.Event) []*store.Write {
	s, window := n.Settings(), policies.DefaultWindow
	window.Past, window.Future = math.MaxInt64, s.ClockFuture
	rules := []wire.RejectEvent{policies.NoProtectedEvents, policies.ClockWindow(n.Clock.Now, window)}
	writes := make([]*store.Write, len(events))
	var passed []*wire.Event
	for i, event := range events {
		reason := wire.FirstRefusal(ctx, rules, event)
		if event.Packed.JSONSize() > int(s.MaxMessageSize) {
			reason = "invalid: the event is larger than --max-message-size"
		}
		if reason == "" {
			passed = append(passed, event)
		} else {
			writes[i] = &store.Write{Outcome: store.Refused, Reason: reason}
		}
	}
	screened := n.screen(ctx, passed)
	n.admit(ctx, passed, screened)
	for i := range writes {
		if writes[i] == nil {
			writes[i], screened = screened[0], screened[1:]
		}
	}
	return writes
}

// mayShare is what an anonymous list shows, less the protected events, which only their authors may publish.
func mayShare(event wire.Packed) bool {
	if bytes.Contains(event, []byte(`["-"`)) {
		if protected, _ := policies.NoProtectedEvents(context.Background(), &event.Unpack().Event); protected {
			return false
		}
	}
	return policies.MayRead(event, nil, nil)
}
