package challenges_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/nbd-wtf/go-nostr"

	"gamerelay/index/challenges"
	"gamerelay/protocol/sample"
	"gamerelay/relay/store"
	"gamerelay/relay/store/storetest"
	"gamerelay/relay/wire"
)

const (
	player, friend, stranger = sample.Alice, sample.Bob, sample.OtherID
	authority                = sample.GM
)

type world struct {
	*storetest.Store
	t     *testing.T
	count uint64
}

func newWorld(t *testing.T) *world {
	rules := store.Rules{Projections: []store.Projection{challenges.Projection{}}}
	return &world{t: t, Store: storetest.Open(t, t.TempDir(), store.Options{Rules: rules})}
}

// event gives the draft an id that is unrelated to the order of the calls.
func (w *world) event(d sample.Draft) *nostr.Event {
	w.count++
	d.Sig = strings.Repeat("0", 128)
	return d.WithID(fmt.Sprintf("%016x%048x", w.count*0x9e3779b97f4a7c15, w.count)).Event()
}

func key(text string) *wire.Key {
	if parsed, ok := wire.ParseKey(text); ok {
		return &parsed
	}
	return nil
}

func (w *world) ask(game, from, trusted string) (advice challenges.Advice) {
	w.t.Helper()
	err := w.Read(w.t.Context(), func(view *store.View) (err error) {
		advice, err = challenges.Advise(view, challenges.Question{Player: *key(player), Game: game, From: key(from), RatingAuthority: key(trusted)})
		return err
	})
	if err != nil {
		w.t.Fatal(err)
	}
	return advice
}

func policy(scope, mode string, tags ...string) sample.Draft {
	return sample.New(30420, "d|"+scope, "mode|"+mode).Add(tags...).By(player)
}

func rating(rated, game, elo string) sample.Draft {
	return sample.New(3426, "e|"+sample.GameID+"||duel", "p|"+rated, "game|"+game, "score|1", "elo_pre|1500", "elo_post|"+elo, "k_factor|32").By(authority)
}

func list(kind int, tags ...string) sample.Draft { return sample.New(kind, tags...).By(player) }

var (
	follows   = list(3, "p|"+friend, "e|"+stranger)
	within200 = policy("sanki", "rating", "max_delta|200")
)

type outcomes map[[2]string]string // by game and challenger

// The first six are the examples of the specification.
var examples = []struct {
	name   string
	events []sample.Draft
	want   outcomes
}{
	{"everyone at chess", []sample.Draft{policy("chess", "everyone")}, outcomes{
		{"chess", stranger}: "game accepted everyone", {"sanki", stranger}: "default accepted everyone",
	}},
	{"following as the wildcard", []sample.Draft{policy("*", "following"), follows}, outcomes{
		{"chess", friend}: "wildcard accepted followed", {"", friend}: "wildcard accepted followed", {"sanki", stranger}: "wildcard filtered not_followed",
	}},
	{"rating within 200 at sanki", []sample.Draft{
		within200, rating(player, "sanki", "1500"), rating(friend, "sanki", "1300").Add("variant|ogi"), rating(stranger, "sanki", "1701"),
	}, outcomes{{"sanki", friend}: "game accepted within_delta", {"sanki", stranger}: "game filtered beyond_delta"}},
	{"nobody at xiangqi", []sample.Draft{policy("xiangqi", "nobody"), follows}, outcomes{
		{"xiangqi", friend}: "game filtered nobody", {"chess", friend}: "default accepted everyone",
	}},
	{"a game overrides the wildcard", []sample.Draft{policy("*", "everyone"), policy("chess", "rating", "max_delta|150")}, outcomes{
		{"chess", stranger}: "game filtered unrated", {"sanki", stranger}: "wildcard accepted everyone",
	}},
	{"variants play no part", []sample.Draft{policy("sanki", "following"), policy("*", "everyone"), policy("ogi", "nobody"), follows}, outcomes{
		{"sanki", friend}: "game accepted followed", {"sanki", stranger}: "game filtered not_followed", {"chess", stranger}: "wildcard accepted everyone",
	}},
	{"the mute list comes first", []sample.Draft{policy("chess", "following"), follows, list(10000, "p|"+friend, "word|"+stranger)}, outcomes{
		{"chess", friend}: "game filtered muted", {"go", friend}: "default filtered muted", {"go", stranger}: "default accepted everyone",
	}},
	{"no follow list", []sample.Draft{policy("*", "following")}, outcomes{{"go", friend}: "wildcard filtered no_follow_list"}},
	{"a broken policy is passed over", []sample.Draft{policy("*", "nobody"), policy("go", "rating")}, outcomes{{"go", friend}: "wildcard filtered nobody"}},
	{"a rating wildcard needs a game", []sample.Draft{policy("*", "rating", "max_delta|1")}, outcomes{{"", friend}: "wildcard unknown game_needed"}},
	{"an unrated player", []sample.Draft{within200, rating(friend, "sanki", "1500")}, outcomes{{"sanki", friend}: "game filtered unrated"}},
	{"a difference that floats get wrong", []sample.Draft{
		within200, rating(player, "sanki", "900.4"), rating(friend, "sanki", "1100.4"), rating(stranger, "sanki", "1100.4000000000000001"),
	}, outcomes{{"sanki", friend}: "game accepted within_delta", {"sanki", stranger}: "game filtered beyond_delta"}},
}

func TestExamples(t *testing.T) {
	for _, example := range examples {
		t.Run(example.name, func(t *testing.T) {
			w := newWorld(t)
			for _, d := range example.events {
				w.Add(w.event(d))
			}
			for q, want := range example.want {
				a := w.ask(q[0], q[1], authority)
				if got := fmt.Sprintf("%s %s %s", a.Source, a.Outcome, a.Reason); got != want || a.Detail == "" {
					t.Errorf("%v: got %s (%s), want %s", q, got, a.Detail, want)
				}
			}
		})
	}
}
