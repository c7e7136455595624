package puzzles_test

import (
	"maps"
	"math/rand/v2"
	"slices"
	"strconv"
	"testing"
	"time"

	"github.com/nbd-wtf/go-nostr"

	"gamerelay/bench/traffic"
	"gamerelay/index/puzzles"
	"gamerelay/index/puzzles/puzzlestest"
	"gamerelay/relay/store"
	"gamerelay/relay/store/kv"
)

// chaos plays a seeded pool of colliding events into a world, in any order.
type chaos struct {
	*world
	random                *rand.Rand
	validators, composers []traffic.Key
	targets               []*nostr.Event // what compositions name as their rules
	pool                  []*nostr.Event
}

func pick[T any](c *chaos, options ...T) T { return options[c.random.IntN(len(options))] }

func newChaos(t *testing.T, seed uint64) *chaos {
	c := &chaos{world: newWorld(t, seed), random: rand.New(rand.NewPCG(seed, 0))}
	c.validators, c.composers = c.Keys(3), c.Keys(3)
	c.targets = []*nostr.Event{
		c.RuleSystem(traffic.RuleSystemOptions{Work: traffic.NoWork}),
		c.RuleSystem(traffic.RuleSystemOptions{Game: "go", Work: traffic.NoWork}),
		c.Key().Sign(nostr.Event{Kind: 1, CreatedAt: c.Now(), Tags: nostr.Tags{c.expiration()}}),
	}
	c.pool = slices.Clone(c.targets)
	for range 20 {
		composer := pick(c, c.composers...)
		composition := c.include(composer, c.composition(traffic.CompositionOptions{
			Composer: composer, Game: pick(c, "sanki", "sanki", "go"), Objective: pick(c, "mate", "mate", "draw"),
			Moves: pick(c, 1, 2, 2, 12, 30), Namespace: pick(c, "a", "a", "ab"),
			Rules: pick(c, "", "", pick(c, c.targets...).ID),
		}))
		for range c.random.IntN(9) {
			c.includeVerdict(*composition)
		}
	}
	return c
}

func (c *chaos) expiration() nostr.Tag {
	return nostr.Tag{"expiration", strconv.Itoa(int(c.Now()) + 1 + c.random.IntN(30))}
}

func (c *chaos) includeVerdict(composition nostr.Event) {
	options := traffic.VerdictOptions{Validator: pick(c, c.validators...), CreatedAt: c.Now() - nostr.Timestamp(c.random.IntN(12))}
	switch c.random.IntN(12) {
	case 0:
		options.Verdict = "depth_mismatch"
	case 1:
		options.Verdict = "Not A Token"
	case 2:
		composition.PubKey = c.Key().Public
	default:
		options.Themes = pick(c, nil, []string{"pin"}, []string{"fork", "pin", "fork"})
	}
	c.include(options.Validator, c.Verdict(&composition, options))
}

// include adds the event to the pool, sometimes with an expiration or a request to delete it.
func (c *chaos) include(author traffic.Key, event *nostr.Event) *nostr.Event {
	switch c.random.IntN(10) {
	case 0:
		event.Tags = append(event.Tags, c.expiration())
		event = author.Sign(*event)
	case 1:
		c.pool = append(c.pool, author.Sign(nostr.Event{Kind: 5, CreatedAt: c.Now(), Tags: nostr.Tags{{"e", event.ID}}}))
	}
	c.pool = append(c.pool, event)
	return event
}

// step makes one change: an arrival, a removal by the operator, or the passing of time.
func (c *chaos) step() {
	switch c.random.IntN(12) {
	case 0:
		c.clock.Advance(time.Second)
	case 1, 2:
		c.remove(pick(c, c.pool...))
	case 3:
		c.remove(pick(c, c.targets...))
	default:
		c.Add(pick(c, c.pool...))
	}
}

// stir makes many changes, most of them in one commit.
func (c *chaos) stir() {
	batch := make([]*nostr.Event, 30)
	for i := range batch {
		batch[i] = pick(c, c.pool...)
	}
	c.Add(batch...)
	for range 6 {
		c.step()
	}
}

func (c *chaos) filter() puzzles.Filter {
	f := puzzles.Filter{Validators: keysOf(c.validators[c.random.IntN(3):]...)}
	for range c.random.IntN(3) {
		pick(c,
			func() { f.Namespace = pick(c, "a", "ab") },
			func() { f.Label = pick(c, "sanki", "sanki:mate", "sanki:mate:1", "sanki:mate:2") },
			func() { f.Game = pick(c, "sanki", "go") },
			func() { f.Objective = pick(c, "mate", "draw") },
			func() { f.MovesMin = pick[int64](c, 2, 12, 13) },
			func() { f.MovesMax = pick[int64](c, 1, 2, 12, 29) },
			func() { f.Composer = &keysOf(pick(c, c.composers...))[0] },
			func() { f.Theme = pick(c, "pin", "fork") },
			func() { f.Rules = new(idOf(pick(c, c.targets...))) },
		)()
	}
	return f
}

func eachSeed(t *testing.T, test func(*testing.T, *chaos)) {
	for seed := range uint64(3) {
		t.Run(strconv.FormatUint(seed, 10), func(t *testing.T) {
			t.Parallel()
			test(t, newChaos(t, seed))
		})
	}
}

func (c *chaos) compareWithModel() (listed int) {
	c.t.Helper()
	m := c.model()
	for range 6 {
		f, limit := c.filter(), pick(c, 1, 3, 100)
		want := m.list(f)
		if got := c.walk(f, limit, func() {}); !slices.Equal(got, want) {
			c.t.Fatalf("%+v lists\n%v, want\n%v", f, got, want)
		}
		if got, want := c.facets(f.Validators, f.Namespace, limit), m.facets(f.Validators, f.Namespace); !slices.Equal(got, want) {
			c.t.Fatalf("%+v has facets\n%v, want\n%v", f, got, want)
		}
		listed += len(want)
	}
	c.compareValidators(m)
	return listed
}

func TestJoinAgreesWithTheModel(t *testing.T) {
	eachSeed(t, func(t *testing.T, c *chaos) {
		listed := 0
		for round := range 9 {
			if c.stir(); round == 4 {
				c.restart()
			}
			listed += c.compareWithModel()
			c.clock.Advance(2 * time.Second)
		}
		if listed < 30 {
			t.Fatalf("only %d puzzles were compared", listed)
		}
	})
}

// disturb gives a composition a further or backdated verdict, or makes any other change.
func (c *chaos) disturb(composition *nostr.Event) {
	if c.random.IntN(3) == 0 {
		c.step()
		return
	}
	verdict := puzzlestest.Verdict(c.Generator, composition, pick(c, c.validators...).Public, c.random.IntN(40)-30, "pin")
	c.Add(verdict)
	c.pool = append(c.pool, verdict)
}

func TestWalkNeitherRepeatsNorSkipsUnderChange(t *testing.T) {
	eachSeed(t, func(t *testing.T, c *chaos) {
		c.Add(c.pool...)
		for range 2 {
			f := puzzles.Filter{Validators: keysOf(c.validators...), Theme: pick(c, "", "", "pin")}
			held := c.model()
			stayed := held.list(f)
			seen := map[string]int{}
			for _, r := range c.walk(f, 2, func() {
				for range 6 {
					if len(stayed) > 0 {
						c.disturb(held[pick(c, stayed...).id])
					}
					now := c.list(f)
					stayed = slices.DeleteFunc(stayed, func(r row) bool {
						return !slices.ContainsFunc(now, func(other row) bool { return other.id == r.id })
					})
				}
			}) {
				if seen[r.id]++; seen[r.id] > 1 {
					t.Fatalf("%s was listed twice", r.id)
				}
			}
			for _, r := range stayed {
				if seen[r.id] == 0 {
					t.Fatalf("%s was skipped", r.id)
				}
			}
		}
	})
}

func (w *world) viewKeys() map[string]string {
	return ask(w, func(view *store.View) (map[string]string, error) {
		keys := map[string]string{}
		return keys, view.Scan(kv.Range{Prefix: []byte{store.ViewSpace}}, func(key, value []byte) bool {
			keys[string(key)] = string(value)
			return true
		})
	})
}

func TestSameWritesGiveSameKeysHoweverTheyAreBatched(t *testing.T) {
	c, other := newChaos(t, 1), newWorld(t, 2)
	c.random.Shuffle(len(c.pool), func(i, j int) { c.pool[i], c.pool[j] = c.pool[j], c.pool[i] })
	c.Add(c.pool...)
	for _, event := range c.pool {
		other.Add(event)
	}
	if keys := c.viewKeys(); len(keys) == 0 || !maps.Equal(keys, other.viewKeys()) {
		t.Fatal("two nodes that applied the same writes differ")
	}
}

func TestOnlyTheLogOutlivesTheEvents(t *testing.T) {
	c := newChaos(t, 1)
	c.Add(c.pool...)
	for _, event := range c.pool {
		c.remove(event)
	}
	for key := range c.viewKeys() {
		if table := key[2]; !slices.Contains([]byte("nxht"), table) {
			t.Fatalf("a key of table %c is left", table)
		}
	}
}
