// Package traffic generates signed, conforming Nostr events for tests and load: whole NIP-GM games and
// Sashité puzzles. The same seed, time and calls always give the same bytes.
//
// Its keys are derived from public names and seeds, so they must never guard anything.
package traffic

import (
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"runtime"
	"sync"
	"sync/atomic"
	"time"

	"github.com/nbd-wtf/go-nostr"
)

// Generator is a seeded source of keys and events. It is not safe for concurrent use.
type Generator struct {
	random *rand.Rand
	now    nostr.Timestamp
}

// New returns a generator whose events suit a relay with its clock at now.
func New(seed uint64, now time.Time) *Generator {
	spread := sha256.Sum256(binary.BigEndian.AppendUint64(nil, seed))
	return &Generator{random: rand.New(rand.NewChaCha8(spread)), now: nostr.Timestamp(now.Unix())}
}

// Now returns the time given to New.
func (g *Generator) Now() nostr.Timestamp { return g.now }

// Key returns a key that the generator has not returned before.
func (g *Generator) Key() Key { return keyFromSecret(g.bytes32()) }

// Keys returns n new keys.
func (g *Generator) Keys(n int) []Key {
	keys := make([]Key, n)
	for i := range keys {
		keys[i] = g.Key()
	}
	return keys
}

// ID returns 64 random hex digits, such as the id of an event that nobody holds.
func (g *Generator) ID() string {
	id := g.bytes32()
	return hex.EncodeToString(id[:])
}

func (g *Generator) bytes32() (out [32]byte) {
	for i := 0; i < len(out); i += 8 {
		binary.BigEndian.PutUint64(out[i:], g.random.Uint64())
	}
	return out
}

// fork returns an independent generator, so that parallel work does not depend on scheduling.
func (g *Generator) fork() *Generator {
	return &Generator{random: rand.New(rand.NewChaCha8(g.bytes32())), now: g.now}
}

func (g *Generator) keyOrNew(key Key) Key {
	if key.private == nil {
		return g.Key()
	}
	return key
}

// inParallel calls work once for each index below n, on every core.
func inParallel(n int, work func(i int)) {
	var next atomic.Int64
	var workers sync.WaitGroup
	for range min(n, runtime.GOMAXPROCS(0)) {
		workers.Go(func() {
			for i := int(next.Add(1)) - 1; i < n; i = int(next.Add(1)) - 1 {
				work(i)
			}
		})
	}
	workers.Wait()
}

// must unwraps a call that can fail only through a bug in this package.
func must[T any](value T, err error) T {
	if err != nil {
		panic(fmt.Errorf("traffic: %w", err))
	}
	return value
}

func toJSON[T any](value T) string { return string(must(json.Marshal(value))) }
