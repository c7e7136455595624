package main

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"gamerelay/bench/traffic"
	"gamerelay/relay/client"
)

var (
	crashRounds = flag.Int("crash.rounds", 0, "rounds of the long crash run; 0 is one round of each quick sort")
	crashSeed   = flag.Uint64("crash.seed", 1, "seed of the events, and of the moments of the kills")
)

// crashes is what the rounds share.
type crashes struct {
	random *rand.Rand
	// Each round starts from a copy of a stopped relay's folder, which holds old.
	old                   history
	sound, broken, backup string
	// Clients send these. Bulk fills more than a memory table, and is made only for the long run.
	load, bulk []history
	// lasts is how long each command takes if it is left alone.
	lasts map[string]time.Duration
}

func TestAKillLosesNothing(t *testing.T) {
	c := newCrashes(t)
	for _, sort := range []struct {
		name     string
		percent  int // of the long run
		longOnly bool
		round    func(*testing.T)
	}{
		{"load", 34, false, c.killUnderLoad},
		{"expiry", 6, true, c.killInSweep},
		{"flush", 3, true, c.killInFlush},
		{"trim", 3, true, c.killInTrim},
		{"import", 12, false, c.killImport},
		{"backup", 8, false, c.killBackup},
		{"restore", 10, false, c.killRestore},
		{"repair", 12, false, c.killRepair},
		{"migration", 12, false, c.killMigration},
	} {
		rounds := (*crashRounds*sort.percent + 99) / 100
		if !sort.longOnly {
			rounds = max(rounds, 1)
		}
		for i := range rounds {
			c.random = rand.New(rand.NewPCG(*crashSeed, uint64(i))) // so that -run repeats one round
			t.Run(fmt.Sprintf("%s-%d", sort.name, i), sort.round)
		}
	}
}

func newCrashes(t *testing.T) *crashes {
	g, games, expiring := traffic.New(*crashSeed, past), 2, 10
	c := &crashes{lasts: map[string]time.Duration{}, backup: filepath.Join(t.TempDir(), "backup")}
	if *crashRounds > 0 {
		games, expiring = 16, 1000
		c.bulk = []history{newHistory(g, 30, 500<<10), newHistory(g, 30, 500<<10)}
	}
	c.old = newHistory(g, games, 40<<10)
	for range 3 {
		c.load = append(c.load, newHistory(g, games, 40<<10))
	}
	r := agedRelay(t, g, c.old, expiring)
	succeed(t, "backup", "--data", r.Settings().Data, c.backup)
	r.Stop()
	c.sound = copyOf(t, r.Settings().Data)
	r = r.Restart()
	plant(t, r, "e", lose)
	plant(t, r, "vg", garble)
	r.Stop()
	c.broken = r.Settings().Data
	return c
}

// upTo returns a random part of the duration.
func (c *crashes) upTo(most time.Duration) time.Duration {
	return time.Duration(c.random.Float64() * float64(most))
}

func unsent(histories []history) (promises []promise) {
	for _, h := range histories {
		promises = append(promises, promise{history: h})
	}
	return promises
}

// killUnderLoad kills twice, so the second relay has only a crashed folder to start from.
func (c *crashes) killUnderLoad(t *testing.T) {
	data, promises := copyOf(t, c.sound), unsent(c.load)
	for range 2 {
		left := 0
		for _, p := range promises {
			left += len(p.history) - p.acknowledged
		}
		target := int64(c.random.IntN(left*2/3 + 1))
		c.publishAndKill(t, startProcess(t, data, lenient...), promises, time.Millisecond, func(answers int64) bool { return answers >= target })
	}
	requireKept(t, data, append(promises, whole(c.old))...)
}

// killInSweep aims at the removal of expired events, which starts a second after the relay.
func (c *crashes) killInSweep(t *testing.T) {
	data, promises := copyOf(t, c.sound), unsent(c.load)
	relay := startProcess(t, data, lenient...)
	time.Sleep(980 * time.Millisecond)
	c.publishAndKill(t, relay, promises, 100*time.Millisecond, func(int64) bool { return true })
	requireKept(t, data, append(promises, whole(c.old))...)
}

// killInFlush aims at the writing of a table file.
func (c *crashes) killInFlush(t *testing.T) {
	data, promises := copyOf(t, c.sound), unsent(c.bulk)
	before := len(filesOf(t, data, tableFiles))
	c.publishAndKill(t, startProcess(t, data, lenient...), promises, 30*time.Millisecond, func(int64) bool {
		return len(filesOf(t, data, tableFiles)) > before
	})
	requireKept(t, data, append(promises, whole(c.old))...)
}

// killInTrim aims at the removal of journal segments, after which a table has the only copy of their events.
func (c *crashes) killInTrim(t *testing.T) {
	data, promises := copyOf(t, c.sound), unsent(c.bulk)
	var first string
	c.publishAndKill(t, startProcess(t, data, lenient...), promises, time.Millisecond, func(int64) bool {
		segments := filesOf(t, data, journalFiles)
		if first == "" && segments != nil {
			first = segments[0]
		}
		return first != "" && !slices.Contains(segments, first)
	})
	requireKept(t, data, append(promises, whole(c.old))...)
}

const tableFiles, journalFiles = "tables/*.sst", "journal/*.journal"

func filesOf(t *testing.T, data, pattern string) []string {
	paths, err := filepath.Glob(filepath.Join(data, pattern))
	check(t, err)
	return paths
}

// publishAndKill sends the rest of each history on a connection of its own, and kills the relay
// within jitter of the moment at which due is true of the number of OKs.
func (c *crashes) publishAndKill(t *testing.T, relay *process, promises []promise, jitter time.Duration, due func(answers int64) bool) {
	var answers atomic.Int64
	var clients sync.WaitGroup
	defer clients.Wait()
	defer func() { _ = relay.Process.Kill() }() // for a test that fails before its kill
	for i := range promises {
		conn := relay.connect().Conn
		clients.Go(func() { promises[i].publish(t, conn, &answers) })
	}
	await(t, func() bool { return due(answers.Load()) })
	time.Sleep(c.upTo(jitter))
	relay.signal(syscall.SIGKILL)
	if err := relay.Wait(); !wasKilled(relay.Cmd) {
		t.Fatalf("the relay had ended by itself: %v", err)
	}
	t.Logf("killed after %d OKs", answers.Load())
}

// publish keeps a few events in flight, until the connection or the history ends.
func (p *promise) publish(t *testing.T, conn *client.Conn, answers *atomic.Int64) {
	const inFlight = 8
	for sent := p.acknowledged; p.acknowledged < len(p.history); p.acknowledged++ {
		for ; sent < min(len(p.history), p.acknowledged+inFlight); sent++ {
			_ = conn.Send(client.EventMessage(p.history[sent])) // after the kill there may still be OKs to read
		}
		ok, err := conn.Next()
		if err != nil {
			return
		}
		// What the last relay applied and did not acknowledge may include an event and its deletion.
		if ok.EventID != p.history[p.acknowledged].ID || !ok.Accepted && !strings.Contains(ok.Reason, "was deleted") {
			t.Errorf("event %d got %s", p.acknowledged, ok.Raw)
			return
		}
		answers.Add(1)
	}
}

// await polls for what another process does.
func await(t *testing.T, done func() bool) {
	t.Helper()
	for start := time.Now(); !done(); time.Sleep(200 * time.Microsecond) {
		if t.Failed() || time.Since(start) > 2*time.Minute {
			t.Fatal("gave up waiting")
		}
	}
}
