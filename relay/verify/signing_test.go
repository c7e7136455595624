package verify

import (
	"crypto/sha256"
	"fmt"
	"math/big"
	"testing"

	"github.com/btcsuite/btcd/btcec/v2"
	"github.com/btcsuite/btcd/btcec/v2/schnorr"
)

const defaultCache = 64 << 20

func hashOf(label string, n int) [32]byte { return sha256.Sum256(fmt.Appendf(nil, "%s %d", label, n)) }

func secretOf(n int) *btcec.PrivateKey {
	seed := hashOf("key", n)
	secret, _ := btcec.PrivKeyFromBytes(seed[:])
	return secret
}

func bytesOf(n *big.Int) (b [32]byte) {
	n.FillBytes(b[:])
	return b
}

// signed returns btcec's signature of the numbered message.
func signed(tb testing.TB, secret *btcec.PrivateKey, message int) Check {
	tb.Helper()
	c := Check{PubKey: [32]byte(schnorr.SerializePubKey(secret.PubKey())), Message: hashOf("message", message)}
	sig, err := schnorr.Sign(secret, c.Message[:], schnorr.FastSign())
	if err != nil {
		tb.Fatal(err)
	}
	c.Sig = [64]byte(sig.Serialize())
	return c
}

// btcecAccepts is the reference verdict. btcec reduces an s of n or more,
// which BIP-340 refuses, so that rule is applied here.
func btcecAccepts(c Check) bool {
	key, keyErr := schnorr.ParsePubKey(c.PubKey[:])
	sig, sigErr := schnorr.ParseSignature(c.Sig[:])
	inRange := new(big.Int).SetBytes(c.Sig[32:]).Cmp(btcec.S256().N) < 0
	return keyErr == nil && sigErr == nil && inRange && sig.Verify(c.Message[:], key)
}

// withTable returns a Verifier that has a table for key, if key is on the curve, and that builds no other.
func withTable(key [32]byte, blocks int) *Verifier {
	v := New(defaultCache)
	if point, onCurve := liftX(&key); onCurve {
		v.cache.touch(v.cache.admit(key), newTable(&point, blocks, new(adder)))
	}
	v.cache.small.capacity, v.cache.large.capacity = 0, 0
	return v
}

// everyPath returns a Verifier for each way that a signature by key can be checked.
func everyPath(key [32]byte) map[string]*Verifier {
	return map[string]*Verifier{"cold": New(0), "small table": withTable(key, smallBlocks), "large table": withTable(key, largeBlocks)}
}

// expectVerdicts verifies checks as one batch and compares each verdict with the Valid it came with.
func expectVerdicts(t *testing.T, path string, v *Verifier, want ...Check) {
	t.Helper()
	got := make([]Check, len(want))
	for i, c := range want {
		c.Valid = !c.Valid
		got[i] = c
	}
	v.Verify(got)
	for i, c := range want {
		if got[i] != c {
			t.Errorf("%s: check %d: valid = %t, want %t\nkey %x\nmessage %x\nsig %x",
				path, i, got[i].Valid, c.Valid, c.PubKey, c.Message, c.Sig)
		}
	}
}
