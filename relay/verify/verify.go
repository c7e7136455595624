// Package verify checks BIP-340 signatures.
package verify

import "github.com/btcsuite/btcd/btcec/v2/schnorr"

// Check is one signature to verify, and its verdict.
type Check struct {
	PubKey, Message [32]byte
	Sig             [64]byte
	Valid           bool
}

// Stats describes a Verifier's cache of per-key tables.
type Stats struct {
	Keys   int    // keys that have a table now
	Bytes  int    // memory those tables take
	Hits   uint64 // checks whose key had a table
	Misses uint64 // checks whose key had none
}

// Verifier checks signatures. It is safe for concurrent use.
type Verifier struct{ cacheBytes int }

// New returns a Verifier whose tables take at most cacheBytes.
func New(cacheBytes int) *Verifier { return &Verifier{cacheBytes: cacheBytes} }

// Verify sets Valid on each check.
func (v *Verifier) Verify(checks []Check) {
	for i := range checks {
		c := &checks[i]
		key, keyErr := schnorr.ParsePubKey(c.PubKey[:])
		sig, sigErr := schnorr.ParseSignature(c.Sig[:])
		c.Valid = keyErr == nil && sigErr == nil && sig.Verify(c.Message[:], key)
	}
}

// Stats reports the state of the cache.
func (v *Verifier) Stats() Stats { return Stats{} }
