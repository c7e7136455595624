package rulesystems_test

import (
	"cmp"
	"errors"
	"fmt"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/nbd-wtf/go-nostr"

	"gamerelay/index/paging"
	"gamerelay/index/rulesystems"
	"gamerelay/protocol/sample"
	"gamerelay/relay/store"
	"gamerelay/relay/store/storetest"
	"gamerelay/relay/wire"
	"gamerelay/relay/wire/tag"
)

var (
	authors = []string{sample.Alice, sample.Bob}
	games   = []string{"go", "gomoku"}
	abis    = []string{"a/1", "a/2"}
	digests = []string{sample.GameID, sample.OtherID, sample.MinedID, sample.RulesID}
)

func hosted(digest [32]byte) bool { return wire.ID(digest).String() == sample.GameID }

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func openStore(t *testing.T) *storetest.Store {
	return storetest.Open(t, t.TempDir(), store.Options{Projections: []store.Projection{rulesystems.NewProjection()}})
}

func stored(d sample.Draft, number uint64) *nostr.Event {
	d.Sig = strings.Repeat("0", 128)
	return d.WithID(fmt.Sprintf("%016x%048x", number*0x9e3779b97f4a7c15, number)).Event()
}

func pick[T any](r *rand.Rand, from ...T) T { return from[r.IntN(len(from))] }

// randomEvents makes rule systems, of which those with no abi do not conform, references of every sort, and deletions.
func randomEvents(r *rand.Rand) (events []*nostr.Event) {
	add := func(d sample.Draft) {
		events = append(events, stored(d.By(pick(r, authors...)).At(sample.Now-r.Int64N(4)), r.Uint64()))
	}
	for range 12 {
		d := sample.New(3417, "game|"+pick(r, games...), "x|"+pick(r, digests[:2]...), "abi|"+pick(r, abis...), "nonce|0|0")
		add(pick(r, d, d.Saying(strings.Repeat("long", 600)), d.Add("spec|"+pick(r, digests[:3]...)), d.Drop("abi").Set("x|"+digests[3])))
	}
	for range 80 {
		d := sample.New(pick(r, 3418, 3419, 3420, 3422, 3423, 3440), "game|"+pick(r, games...), "e|"+pick(r, events[:12]...).ID+"||rules")
		add(pick(r, d, d, d, d.Add("e|"+sample.OtherID+"||rules"), d.Set("e|"+events[0].ID), d.Drop("game")))
	}
	for range 30 {
		add(sample.New(5, "e|"+pick(r, events[:92]...).ID))
	}
	return events
}

// naiveList is the view, worked out from all the held events.
func naiveList(held []*wire.Event, f rulesystems.Filter) (list []rulesystems.RuleSystem) {
	slices.SortFunc(held, func(a, b *wire.Event) int {
		return cmp.Or(cmp.Compare(b.CreatedAt, a.CreatedAt), cmp.Compare(a.ID, b.ID))
	})
	for _, e := range held {
		game, digest, abi, spec := tag.First(e.Tags, "game"), tag.First(e.Tags, "x"), tag.First(e.Tags, "abi"), tag.First(e.Tags, "spec")
		if e.Kind != 3417 || abi == "" || cmp.Or(f.Game, game) != game || cmp.Or(f.Digest, digest) != digest ||
			cmp.Or(f.ABI, abi) != abi || f.Publisher != nil && f.Publisher.String() != e.PubKey {
			continue
		}
		uses := map[int]int64{}
		for _, user := range held {
			if t, count := tag.Find(user.Tags, "e"); count == 1 && t[1] == e.ID && tag.Marker(t) == "rules" && tag.First(user.Tags, "game") == game {
				uses[user.Kind]++
			}
		}
		list = append(list, rulesystems.RuleSystem{
			Event: e.Packed, Game: game, ABI: abi, Digest: digest, SpecDigest: spec, ModuleHeld: digest == sample.GameID, SpecHeld: spec == sample.GameID,
			Usage: rulesystems.Usage{OpenChallenges: uses[3418], Pairings: uses[3419], DirectChallenges: uses[3420], Sessions: uses[3422], Compositions: uses[3440]},
		})
	}
	return list
}

func walk(t *testing.T, view *store.View, f rulesystems.Filter, limit int) (items []rulesystems.RuleSystem, pages int) {
	for request := (paging.Request{Limit: limit}); pages == 0 || request.Cursor != ""; pages++ {
		page, err := rulesystems.List(view, f, request, hosted)
		must(t, err)
		items, request.Cursor = append(items, page.Items...), page.Next
	}
	return items, pages
}

func wantModel(t *testing.T, r *rand.Rand, view *store.View) {
	var held []*wire.Event
	must(t, view.Each(wire.Everything(), func(record store.Record) bool {
		held = append(held, slices.Clone(record.Packed).Unpack())
		return true
	}))
	for range 20 {
		author, _ := wire.ParseKey(pick(r, authors...))
		f := rulesystems.Filter{
			Publisher: pick(r, nil, &author), Game: pick(r, "", pick(r, games...)),
			ABI: pick(r, "", "", pick(r, abis...)), Digest: pick(r, "", "", pick(r, digests...)),
		}
		if got, _ := walk(t, view, f, 1+r.IntN(4)); !reflect.DeepEqual(got, naiveList(held, f)) {
			t.Fatalf("%+v:\n got %+v\nwant %+v", f, got, naiveList(held, f))
		}
	}
	all := naiveList(held, rulesystems.Filter{})
	for _, e := range held {
		_, found, err := rulesystems.Get(view, e.Packed.ID(), hosted)
		if err != nil || found != slices.ContainsFunc(all, func(s rulesystems.RuleSystem) bool { return s.Event.ID() == e.Packed.ID() }) {
			t.Fatalf("Get(%v): %t, %v", e.Event, found, err)
		}
	}
	for _, text := range digests {
		digest, _ := wire.ParseID(text)
		named, err := rulesystems.IsNamed(view, digest)
		if err != nil || named != slices.ContainsFunc(all, func(s rulesystems.RuleSystem) bool { return s.Digest == text || s.SpecDigest == text }) {
			t.Fatalf("IsNamed(%s): %t, %v", text, named, err)
		}
	}
}

func TestTheViewFollowsTheHeldEventsInAnyOrder(t *testing.T) {
	for seed := range uint64(8) {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			r, s := rand.New(rand.NewPCG(seed, 0)), openStore(t)
			events := randomEvents(r)
			r.Shuffle(len(events), func(i, j int) { events[i], events[j] = events[j], events[i] })
			for batch := range slices.Chunk(events, 16) {
				s.Add(batch...)
				for _, fate := range []error{nil, nil, errors.New("abandoned")} {
					id, _ := wire.ParseID(pick(r, events...).ID)
					err := s.Update(func(tx *store.Tx) error {
						_, err := tx.Remove(id)
						return cmp.Or(err, fate)
					})
					if !errors.Is(err, fate) {
						t.Fatal(err)
					}
				}
				must(t, s.Read(t.Context(), func(view *store.View) error {
					wantModel(t, r, view)
					return nil
				}))
			}
		})
	}
}

func TestLargeEventsShortenThePage(t *testing.T) {
	s := openStore(t)
	for i := range uint64(12) {
		s.Add(stored(sample.RuleSystem.Set("nonce|0|0").Saying(strings.Repeat("x", 900<<10)), i))
	}
	must(t, s.Read(t.Context(), func(view *store.View) error {
		if items, pages := walk(t, view, rulesystems.Filter{}, 100); len(items) != 12 || pages != 2 {
			t.Errorf("got %d items in %d pages", len(items), pages)
		}
		return nil
	}))
}
