package games_test

import (
	"context"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/nbd-wtf/go-nostr"

	"gamerelay/bench/traffic"
	"gamerelay/index/games"
	"gamerelay/index/paging"
	"gamerelay/internal/clock"
	"gamerelay/policies"
	"gamerelay/relay/store"
	"gamerelay/relay/store/storetest"
	"gamerelay/relay/wire"
)

const (
	hour = 3600
	day  = 24 * hour
)

var epoch = time.Unix(1_800_000_000, 0)

// world is a store with the relay's own rules, and a source of unsigned events for it.
type world struct {
	*storetest.Store
	t      testing.TB
	clock  *clock.Manual
	random *rand.Rand
	ids    *traffic.Generator
}

func newWorld(t testing.TB, seed uint64) *world {
	w := &world{t: t, clock: clock.NewManual(epoch), random: rand.New(rand.NewPCG(seed, 0)), ids: traffic.New(seed, epoch)}
	find := func(ctx context.Context, id string) (*nostr.Event, error) { return w.Find(ctx, id) }
	w.Store = storetest.Open(t, t.TempDir(), store.Options{Now: w.clock.Now, Rules: store.Rules{
		IsPermanent: policies.IsPermanent, IsGameLog: policies.IsGameLog, GameOf: policies.GameOf,
		RejectEvent: []wire.RejectEvent{policies.OnlyTheGM(find)}, Reconsider: policies.AwaitingStart,
		Projections: []store.Projection{games.NewProjection()},
	}})
	return w
}

func (w *world) must(err error) {
	w.t.Helper()
	if err != nil {
		w.t.Fatal(err)
	}
}

func (w *world) read(check func(*store.View)) {
	w.t.Helper()
	w.must(w.Read(w.t.Context(), func(view *store.View) error {
		check(view)
		return nil
	}))
}

// event is dated so many seconds ago.
func (w *world) event(author string, kind, ago int, content string, tags ...nostr.Tag) *nostr.Event {
	return &nostr.Event{
		ID: w.ids.ID(), PubKey: author, Sig: strings.Repeat("0", 128), Kind: kind,
		CreatedAt: nostr.Timestamp(epoch.Unix() - int64(ago)), Tags: tags, Content: content,
	}
}

func (w *world) lobby(gm, d string, ago int, tags ...nostr.Tag) *nostr.Event {
	return w.event(gm, 32601, ago, `{"max_players":2}`, append(tags, nostr.Tags{{"d", d}, {"game", "chess"}, {"version", "1"}}...)...)
}

func (w *world) start(gm, lobby string, ago int, tags ...nostr.Tag) *nostr.Event {
	fixed := nostr.Tags{{"state", "start"}, {"a", "32601:" + gm + ":" + lobby}, {"game", "chess"}, {"version", "1"}}
	return w.event(gm, 2601, ago, "", append(tags, fixed...)...)
}

func (w *world) state(author, game, phase string, ago int, content string, tags ...nostr.Tag) *nostr.Event {
	return w.event(author, 2601, ago, content, append(tags, nostr.Tag{"state", phase}, nostr.Tag{"e", game, "", "root"})...)
}

func pick[T any](w *world, choices ...T) T { return choices[w.random.IntN(len(choices))] }

func shuffled[T any](w *world, items []T) []T {
	items = slices.Clone(items)
	w.random.Shuffle(len(items), func(i, j int) { items[i], items[j] = items[j], items[i] })
	return items
}

// cast is few enough keys and names for random events to meet.
type cast struct{ gms, players []string }

func (w *world) someTags(c cast, least int) (tags nostr.Tags) {
	for range least + w.random.IntN(3) {
		tags = append(tags, nostr.Tag{"p", pick(w, c.players...), "", pick(w, "ready", "joined")})
	}
	return tags
}

func (w *world) someAge() int { return pick(w, 0, 0, 1, hour, day-1, day, 6*day, 8*day) }

// randomEvents returns games, lobbies and announcements with every kind of rivalry among them.
func (w *world) randomEvents(c cast) (events []*nostr.Event) {
	padding := strings.Repeat(" ", 5000) // too large to be copied
	for range 12 {
		gm, d := pick(w, c.gms...), fmt.Sprint(w.random.IntN(6))
		module := nostr.Tags{{"game", pick(w, "chess", "go")}, {"version", pick(w, "1", "2")}}
		start := w.start(gm, d, w.someAge(), append(w.someTags(c, 1), module...)...)
		start.Content = pick(w, "", "", padding)
		events = append(events, start, w.event(gm, 32600, w.someAge(), "", nostr.Tag{"d", module[0][1]}, module[1]))
		for range w.random.IntN(3) {
			events = append(events, w.lobby(gm, pick(w, d, d, d, "0"), pick(w, w.someAge(), -hour, -day), slices.Concat(w.someTags(c, 0), module, nostr.Tags{
				{"visibility", pick(w, "public", "public", "public", "private")}, {"join", pick(w, "before", "anytime")},
				{"status", pick(w, "open", "open", "starting", "active", "active", "closed")},
				pick(w, nostr.Tag{"e", start.ID}, nostr.Tag{"e", start.ID, "", "root"}, nostr.Tag{"t", "no game"}),
			})...))
		}
		for range w.random.IntN(10) {
			author, n := pick(w, gm, gm, gm, pick(w, c.gms...)), w.random.IntN(12)
			seq, content := nostr.Tag{"seq", fmt.Sprint(n)}, fmt.Sprintf(`{"seq":%d,"result":[%d]}`, n, n)+pick(w, "", "", padding)
			switch phase := pick(w, "delta", "delta", "delta", "delta", "delta", "private", "head", "head", "end", "abort"); phase {
			case "head":
				events = append(events, w.event(author, 32602, w.someAge(), content, nostr.Tag{"d", start.ID}, pick(w, seq, module[0])))
			default:
				tags := append(w.someTags(c, 0), seq, nostr.Tag{"p-all", pick(w, "true", "false", "false")})
				events = append(events, w.state(author, start.ID, phase, w.someAge(), content, tags...))
			}
		}
	}
	return append(events, w.endings(events)...)
}

// endings makes some of the replaceable events expire, and returns requests to delete others.
func (w *world) endings(events []*nostr.Event) (deletions []*nostr.Event) {
	for _, e := range events {
		switch fate := w.random.IntN(12); {
		case e.Kind == 2601:
		case fate == 0:
			e.Tags = append(e.Tags, nostr.Tag{"expiration", fmt.Sprint(epoch.Unix() + pick[int64](w, 1, hour, day))})
		case fate == 1:
			deletions = append(deletions, w.event(e.PubKey, 5, 0, "", nostr.Tag{"e", e.ID}))
		case fate == 2:
			deletions = append(deletions, w.event(e.PubKey, 5, w.someAge(), "", nostr.Tag{"a", fmt.Sprint(e.Kind, ":", e.PubKey, ":", e.Tags.GetD())}))
		}
	}
	return deletions
}

// walkAll follows a list's cursors to its end.
func walkAll[T any](w *world, limit int, query func(paging.Request) (paging.Page[T], error)) (items []T) {
	w.t.Helper()
	for request := (paging.Request{Limit: limit}); ; {
		page, err := query(request)
		if w.must(err); len(page.Items) > limit {
			w.t.Fatalf("%d items for a limit of %d", len(page.Items), limit)
		}
		if items, request.Cursor = append(items, page.Items...), page.Next; page.Next == "" {
			return items
		}
	}
}

func keyOf(text string) wire.Key {
	key, _ := wire.ParseKey(text)
	return key
}

func idOf(event *nostr.Event) wire.ID { return wire.ID(keyOf(event.ID)) }
