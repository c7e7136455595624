package verify

import (
	"encoding/csv"
	"encoding/hex"
	"errors"
	"io/fs"
	"math/big"
	"math/rand/v2"
	"os"
	"slices"
	"sync"
	"testing"

	"github.com/btcsuite/btcd/btcec/v2"
)

// mixedChecks returns signatures by secrets with btcec's verdicts, half of them with one bit flipped.
func mixedChecks(t *testing.T, seed uint64, n int, secrets ...*btcec.PrivateKey) []Check {
	random := rand.New(rand.NewPCG(seed, 340))
	checks := make([]Check, n)
	for i := range checks {
		c := signed(t, secrets[random.IntN(len(secrets))], random.Int())
		if random.IntN(2) == 0 {
			part := [][]byte{c.PubKey[:], c.Message[:], c.Sig[:32], c.Sig[32:]}[random.IntN(4)]
			part[random.IntN(32)] ^= 1 << random.IntN(8)
		}
		c.Valid = btcecAccepts(c)
		checks[i] = c
	}
	return checks
}

func TestAgreesWithBtcec(t *testing.T) {
	n := btcec.S256().N
	secrets := []*btcec.PrivateKey{secretOf(1), secretOf(2)}
	// The keys G, −G and 2G have multiples in common with the table for G.
	for _, d := range []*big.Int{big.NewInt(1), new(big.Int).Sub(n, big.NewInt(1)), big.NewInt(2)} {
		secret, _ := btcec.PrivKeyFromBytes(d.Bytes())
		secrets = append(secrets, secret)
	}
	for i, secret := range secrets {
		checks := mixedChecks(t, uint64(i), 40, secret)
		for path, v := range everyPath(signed(t, secret, 0).PubKey) {
			expectVerdicts(t, path, v, checks...)
		}
		for _, c := range checks[:10] {
			expectBatchVerdict(t, "mixed", c)
		}
	}
}

// withNonce signs with the secret 1, whose key is G, claiming r and using the nonce k.
func withNonce(r [32]byte, k *big.Int) Check {
	c := Check{PubKey: bytesOf(btcec.S256().Gx), Message: hashOf("message", 0)}
	copy(c.Sig[:], r[:])
	minusE := negatedChallenge(&c)
	s := minusE.BigInt(new(big.Int))
	s.Sub(k, s).Mod(s, btcec.S256().N).FillBytes(c.Sig[32:])
	return c
}

func TestEdges(t *testing.T) {
	curve := btcec.S256()
	g, one := bytesOf(curve.Gx), big.NewInt(1)
	good := withNonce(g, one)
	good.Valid = true
	withS := func(s *big.Int) Check {
		c := withNonce(g, one)
		s.FillBytes(c.Sig[32:])
		return c
	}
	withKey := func(x *big.Int) Check { return Check{PubKey: bytesOf(x), Message: good.Message, Sig: good.Sig} }
	minusE := negatedChallenge(&good)
	refused := map[string]Check{
		"odd R":                 withNonce(g, big.NewInt(-1)),
		"R at infinity, r zero": withNonce([32]byte{}, new(big.Int)),
		"R at infinity, r one":  withNonce(bytesOf(one), new(big.Int)),
		"r is p":                withNonce(bytesOf(curve.P), new(big.Int)),
		"r is above p":          withNonce(bytesOf(new(big.Int).Add(curve.P, one)), one),
		"s is zero":             withS(new(big.Int)),
		"s is n":                withS(curve.N),
		"s is above n":          withS(new(big.Int).Add(curve.N, one)),
		"the halves are equal":  withS(minusE.BigInt(new(big.Int))),
		"key is zero":           withKey(new(big.Int)),
		"key is off the curve":  withKey(big.NewInt(5)),
		"key is above p":        withKey(new(big.Int).Add(curve.P, one)),
		"all zero":              {},
	}
	paths := everyPath(g)
	for name, c := range refused {
		t.Run(name, func(t *testing.T) {
			if btcecAccepts(c) || !btcecAccepts(good) {
				t.Fatal("btcec disagrees with the case")
			}
			for path, v := range paths {
				expectVerdicts(t, path, v, c)
				expectVerdicts(t, path, v, good, c, good, c)
			}
			expectBatchVerdict(t, name, c)
		})
	}
}

// Nobody can make a signature that would hold if s or the key were reduced, so
// the verdict alone cannot show that they are refused.
func TestOutOfRangeValuesAreNotReduced(t *testing.T) {
	curve, one := btcec.S256(), big.NewInt(1)
	c := signed(t, secretOf(1), 0)
	new(big.Int).Add(curve.N, one).FillBytes(c.Sig[32:])
	if _, inRange := response(&c); inRange {
		t.Error("s = n+1 was taken")
	}
	small, wrapped := bytesOf(one), bytesOf(new(big.Int).Add(curve.P, one))
	if _, onCurve := liftX(&small); !onCurve {
		t.Error("x = 1 was refused")
	}
	if _, onCurve := liftX(&wrapped); onCurve {
		t.Error("x = p+1 gave a point")
	}
}

func TestBIP340Vectors(t *testing.T) {
	file, err := os.Open("../../../shared/reference/bip340-vectors.csv")
	if errors.Is(err, fs.ErrNotExist) {
		t.Skip("the BIP-340 vectors are absent")
	}
	if err != nil {
		t.Fatal(err)
	}
	defer file.Close()
	rows, err := csv.NewReader(file).ReadAll()
	if err != nil {
		t.Fatal(err)
	}
	ran := 0
	for _, row := range rows[1:] {
		raw, err := hex.DecodeString(row[2] + row[4] + row[5])
		if err != nil {
			t.Fatal(err)
		}
		if len(raw) != 128 {
			continue // Nostr signs only 32-byte messages
		}
		c := Check{[32]byte(raw), [32]byte(raw[32:]), [64]byte(raw[64:]), row[6] == "TRUE"}
		for path, v := range everyPath(c.PubKey) {
			expectVerdicts(t, "vector "+row[0]+", "+path, v, c)
		}
		expectBatchVerdict(t, "vector "+row[0], c)
		ran++
	}
	if ran < 15 {
		t.Errorf("ran %d vectors, want at least 15", ran)
	}
}

func TestBatchesOfAnyLength(t *testing.T) {
	c := signed(t, secretOf(1), 0)
	c.Valid = true
	forged := Check{PubKey: c.PubKey, Sig: c.Sig}
	checks := slices.Repeat([]Check{c, c, forged}, groupSize)
	v := New(defaultCache)
	for _, n := range []int{0, groupSize + 1, 1, groupSize, len(checks)} {
		expectVerdicts(t, "batch", v, checks[:n]...)
	}
	if misses := v.Stats().Misses; misses != 1 {
		t.Errorf("%d checks were cold, want one: the first batch should have used the table it earned", misses)
	}
}

// The count of checks with a table decides how far they are added up together.
func TestGroupsOfEverySize(t *testing.T) {
	secret := secretOf(1)
	checks := mixedChecks(t, 3, groupSize, secret)
	for _, blocks := range []int{smallBlocks, largeBlocks} {
		v := withTable(signed(t, secret, 0).PubKey, blocks)
		for n := range len(checks) {
			expectVerdicts(t, "group", v, checks[:n+1]...)
		}
	}
}

func TestAKeyGetsItsTableAfterAForgery(t *testing.T) {
	c := signed(t, secretOf(1), 0)
	c.Valid = true
	v := New(defaultCache)
	expectVerdicts(t, "forged second", v, c, Check{PubKey: c.PubKey, Sig: c.Sig}, c, c, c)
	if s := v.Stats(); s.Keys != 1 || s.Misses != 2 {
		t.Errorf("stats = %+v, want a table from the second valid signature on", s)
	}
}

func TestConcurrentCallersShareASmallCache(t *testing.T) {
	checks := mixedChecks(t, 7, 120, secretOf(1), secretOf(2), secretOf(3), secretOf(4))
	v := New(80 << 10)
	var callers sync.WaitGroup
	for caller := range 4 {
		callers.Go(func() {
			for batch := range slices.Chunk(checks, 1+5*caller) {
				expectVerdicts(t, "concurrent", v, batch...)
			}
		})
	}
	callers.Wait()
	if s := v.Stats(); s.Keys != 4 || v.cache.large.signers.Len() != 1 || s.Hits == 0 || s.Hits+s.Misses != uint64(4*len(checks)) {
		t.Errorf("stats = %+v, want one large table and three small, some hits and every check counted", s)
	}
}

func TestKeysWithTablesAllocateNextToNothing(t *testing.T) {
	c := signed(t, secretOf(1), 0)
	v := withTable(c.PubKey, largeBlocks)
	checks := []Check{c}
	if allocs := testing.AllocsPerRun(50, func() { v.Verify(checks) }); allocs > 5 {
		t.Errorf("%v allocations a batch", allocs)
	}
}

// FuzzVerify signs a message, flips the bits that mask names and expects btcec's verdict on every path.
func FuzzVerify(f *testing.F) {
	secret := secretOf(1)
	paths := everyPath(signed(f, secret, 0).PubKey)
	f.Add(0, []byte{})
	f.Add(1, []byte{1})
	f.Add(2, append(make([]byte, 63), 1))
	f.Add(3, append(make([]byte, 127), 1))
	f.Fuzz(func(t *testing.T, message int, mask []byte) {
		c := signed(t, secret, message)
		raw := slices.Concat(c.Sig[:], c.Message[:], c.PubKey[:])
		for i := range min(len(mask), len(raw)) {
			raw[i] ^= mask[i]
		}
		c = Check{Sig: [64]byte(raw), Message: [32]byte(raw[64:]), PubKey: [32]byte(raw[96:])}
		c.Valid = btcecAccepts(c)
		for path, v := range paths {
			expectVerdicts(t, path, v, c)
			expectVerdicts(t, path, v, c, c, c, c) // enough to be added in pairs
		}
		expectVerdicts(t, "columns", paths["large table"], slices.Repeat([]Check{c}, worthAnInversion)...)
		expectBatchVerdict(t, "batch", c)
	})
}
