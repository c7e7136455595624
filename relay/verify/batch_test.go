package verify

import (
	"math/big"
	"slices"
	"sync"
	"testing"

	"github.com/btcsuite/btcd/btcec/v2"
	"github.com/consensys/gnark-crypto/ecc/secp256k1/fr"
)

var strangersOnce struct {
	sync.Once
	checks []Check
}

// strangers returns a group of valid signatures, each by a key that signs nothing else.
func strangers(tb testing.TB) []Check {
	strangersOnce.Do(func() {
		for i := range groupSize {
			c := signed(tb, secretOf(-1-i), i)
			c.Valid = true
			strangersOnce.checks = append(strangersOnce.checks, c)
		}
	})
	return slices.Clone(strangersOnce.checks)
}

func holdTogether(checks []Check) bool {
	batch := make([]*Check, len(checks))
	for i := range checks {
		batch[i] = &checks[i]
	}
	return allHold(batch)
}

// expectBatchVerdict asks allHold itself, whose wrong refusal Verify would hide.
func expectBatchVerdict(t *testing.T, name string, c Check) {
	t.Helper()
	if held := holdTogether(append(strangers(t)[:2], c)); held != c.Valid {
		t.Errorf("%s: a batch with it holds = %t, want %t", name, held, c.Valid)
	}
}

func TestABatchHoldsWhenItsPointsCoincide(t *testing.T) {
	sameKeyAndNonce := withNonce(bytesOf(btcec.S256().Gx), big.NewInt(1))
	if !holdTogether(slices.Repeat([]Check{sameKeyAndNonce}, groupSize)) {
		t.Error("valid signatures were refused")
	}
}

func TestOnlyTheForgeryInABatchIsRefused(t *testing.T) {
	for _, n := range []int{worthABatch, groupSize} {
		checks := strangers(t)[:n]
		if !holdTogether(checks) {
			t.Errorf("%d valid signatures do not hold together", n)
		}
		expectVerdicts(t, "all valid", New(defaultCache), checks...)
		for _, at := range []int{0, n / 2, n - 1} {
			forged := slices.Clone(checks)
			forged[at].Message[0]++
			forged[at].Valid = false
			expectVerdicts(t, "one forged", New(defaultCache), forged...)
		}
	}
}

func TestForgeriesInABatchCannotCancel(t *testing.T) {
	checks := strangers(t)[:worthABatch]
	for i, offset := range []int64{1, -1} {
		s, _ := response(&checks[i])
		shifted := s.Add(&s, new(fr.Element).SetInt64(offset)).Bytes()
		copy(checks[i].Sig[32:], shifted[:])
		checks[i].Valid = false
	}
	expectVerdicts(t, "opposite errors", New(defaultCache), checks...)
}

func TestAGroupOfStrangersIsOneBatchUntilTheyEarnTables(t *testing.T) {
	c, w, checks := newCache(defaultCache), new(workspace), strangers(t)
	if n, orders := c.nextGroup(checks, w.tables[:]); n != groupSize || len(orders) != 0 {
		t.Errorf("the first group has %d checks and %d orders, want %d and none", n, len(orders), groupSize)
	}
	if w.sumWithoutTables(checks); len(w.pending) != 0 {
		t.Errorf("%d valid signatures were checked singly", len(w.pending))
	}
	c.record(checks, w.tables[:])
	if n, orders := c.nextGroup(checks, w.tables[:]); n != groupBuilds || len(orders) != groupBuilds {
		t.Errorf("the second group has %d checks and %d orders, want %d of each", n, len(orders), groupBuilds)
	}
}
