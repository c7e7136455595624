package store_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"syscall"
	"testing"
	"time"

	"github.com/nbd-wtf/go-nostr"

	"gamerelay/internal/clock"
	"gamerelay/relay/store"
	"gamerelay/relay/store/storetest"
	"gamerelay/relay/wire"
)

const benchGames, benchLog = 200, 1000

func hexOf(seed uint64, bytes int) string {
	raw := make([]byte, bytes)
	random := rand.New(rand.NewPCG(seed, 0))
	for i := range raw {
		raw[i] = byte(random.Uint32())
	}
	return fmt.Sprintf("%x", raw)
}

// unsignedGames has the shape of 64 games at a time being played, without the cost of signing them.
func unsignedGames() (events []*wire.Event) {
	for n := range uint64(benchGames * benchLog) {
		game, turn := n/(64*benchLog)*64+n/16%64, n/(16*64)*16+n%16
		author, recipient := hexOf(1<<40+game/16, 32), hexOf(2<<40+game*2+turn/2%2, 32)
		if turn%2 == 0 {
			author, recipient = recipient, author
		}
		event, _ := wire.FromNostr(&nostr.Event{
			ID: hexOf(3<<40+n, 32), PubKey: author, Sig: hexOf(4<<40+n, 64), Kind: 2600 + int(turn%2), CreatedAt: nostr.Timestamp(turn / 2),
			Tags:    nostr.Tags{{"e", hexOf(game, 32), "", "root"}, {"state", "delta"}, {"p", recipient}},
			Content: `{"seq":12,"applied":["` + hexOf(n, 32) + `"],"patch":{"board":[1,2,3]},"system":null}`,
		})
		events = append(events, event)
	}
	return events
}

// reportCPU counts the whole process, since Badger works on goroutines of its own.
func reportCPU(b *testing.B, unit string, work func() (count int)) {
	spent := func() time.Duration {
		var usage syscall.Rusage
		if err := syscall.Getrusage(syscall.RUSAGE_SELF, &usage); err != nil {
			b.Fatal(err)
		}
		return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
	}
	before := spent()
	count := work()
	b.ReportMetric(float64(spent()-before)/float64(count), "cpu-ns/"+unit)
}

func BenchmarkStore(b *testing.B) {
	events := unsignedGames()
	for b.Loop() {
		s := storetest.Open(b, b.TempDir(), gameOptions(clock.NewManual(time.Unix(start, 0))))
		reportCPU(b, "write", func() int {
			for batch := range slices.Chunk(events, 512) {
				writes := make([]*store.Write, len(batch))
				for i, event := range batch {
					writes[i] = &store.Write{Event: event}
				}
				s.Apply(writes...)
			}
			return len(events)
		})
		snapshot := s.Snapshot()
		read := func(filter nostr.Filter) (count int) {
			if err := snapshot.Each(wire.FilterFromNostr(filter), func(store.Record) bool { count++; return true }); err != nil {
				b.Fatal(err)
			}
			return count
		}
		reportCPU(b, "log-event", func() (count int) {
			for game := range uint64(benchGames * 3) {
				count += read(nostr.Filter{Kinds: []int{2600, 2601}, Tags: nostr.TagMap{"e": {hexOf(game%benchGames, 32)}}})
			}
			return count
		})
		reportCPU(b, "inbox", func() int {
			for player := range uint64(5000) {
				read(nostr.Filter{Kinds: []int{2601}, Tags: nostr.TagMap{"p": {hexOf(2<<40+player%(2*benchGames), 32)}}, Limit: 20})
			}
			return 5000
		})
		reportCPU(b, "gm-event", func() (count int) {
			for gm := range uint64(benchGames / 16) {
				count += read(nostr.Filter{Kinds: []int{2601}, Authors: []string{hexOf(1<<40+gm, 32)}})
			}
			return count
		})
		for _, limit := range []int{500, 5000} {
			reportCPU(b, fmt.Sprint("of-newest-", limit), func() (count int) {
				for count < 100_000 {
					count += read(nostr.Filter{Kinds: []int{2600, 2601}, Limit: limit})
				}
				return count
			})
		}
		snapshot.Release()
		s.Close()
	}
}
