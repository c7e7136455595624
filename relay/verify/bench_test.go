package verify

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"
)

// signedBy returns n signatures, each by the key that pick numbers.
func signedBy(b *testing.B, n int, pick func(i int) int) []Check {
	checks := make([]Check, n)
	for i := range checks {
		checks[i] = signed(b, secretOf(pick(i)), i)
	}
	generatorTable()
	return checks
}

// timeChecks verifies all checks in each round, alone and in batches, with the Verifier that start gives it.
func timeChecks(b *testing.B, checks []Check, start func() *Verifier) {
	for _, size := range []int{1, 8, groupSize} {
		b.Run(fmt.Sprint("batch=", size), func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				v := start()
				for batch := range slices.Chunk(checks, size) {
					v.Verify(batch)
				}
			}
			b.ReportMetric(b.Elapsed().Seconds()*1e6/float64(b.N*len(checks)), "µs/check")
			if slices.ContainsFunc(checks, func(c Check) bool { return !c.Valid }) {
				b.Fatal("a valid signature was refused")
			}
		})
	}
}

func empty() *Verifier { return New(defaultCache) }

func BenchmarkCold(b *testing.B) {
	timeChecks(b, signedBy(b, 256, func(i int) int { return i }), empty)
}

func BenchmarkHot(b *testing.B) {
	checks := signedBy(b, 512, func(int) int { return 0 })
	for name, blocks := range map[string]int{"small": smallBlocks, "large": largeBlocks} {
		v := withTable(checks[0].PubKey, blocks)
		b.Run(name, func(b *testing.B) { timeChecks(b, checks, func() *Verifier { return v }) })
	}
}

// BenchmarkGames starts with an empty cache: 3 GMs sign 60% of events and 100 players about 40 each.
func BenchmarkGames(b *testing.B) {
	random := rand.New(rand.NewPCG(1, 2))
	timeChecks(b, signedBy(b, 10_000, func(i int) int {
		if i%5 < 3 {
			return i % 5
		}
		return 3 + random.IntN(100)
	}), empty)
}

// BenchmarkMoreKeysThanFit has three times as many hot keys as tables.
func BenchmarkMoreKeysThanFit(b *testing.B) {
	random := rand.New(rand.NewPCG(1, 2))
	checks := signedBy(b, 4000, func(int) int { return random.IntN(500) })
	timeChecks(b, checks, func() *Verifier { return New(smallCache) })
}

func BenchmarkBuild(b *testing.B) {
	key := signed(b, secretOf(0), 0).PubKey
	point, _ := liftX(&key)
	for name, blocks := range map[string]int{"small": smallBlocks, "large": largeBlocks, "generator": generatorBlocks} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				newTable(&point, blocks, new(adder))
			}
		})
	}
}

func BenchmarkBtcec(b *testing.B) {
	c := signed(b, secretOf(0), 0)
	for b.Loop() {
		if !btcecAccepts(c) {
			b.Fatal("a valid signature was refused")
		}
	}
}
