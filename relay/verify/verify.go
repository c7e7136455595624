// Package verify checks BIP-340 signatures, fastest for keys that sign often.
//
// A check computes s·G − e·P. Both products are read from precomputed tables
// when the key P has earned one; otherwise e·P is computed afresh, or many
// such checks are made as one. The field and the curve are gnark-crypto's. Running
// time depends on the input, which is all public: no secret key may ever pass through this package.
package verify

import (
	"crypto/sha256"
	"sync"

	"github.com/consensys/gnark-crypto/ecc/secp256k1"
	"github.com/consensys/gnark-crypto/ecc/secp256k1/fp"
	"github.com/consensys/gnark-crypto/ecc/secp256k1/fr"
)

// Check is one signature to verify, and its verdict.
type Check struct {
	PubKey, Message [32]byte
	Sig             [64]byte
	Valid           bool
}

// Verifier checks signatures and keeps tables for the keys that sign validly
// most often. It is safe for concurrent use, and leaves no work running.
type Verifier struct {
	cache    *cache
	gatherer gatherer
	// Workspaces are pooled so that they do not swell every connection's stack.
	workspaces sync.Pool
}

// New returns a Verifier that keeps at most cacheBytes for keys and their
// tables. With zero it keeps nothing. The 4 MiB table for G comes on top; it is
// shared by all Verifiers and built by the first check.
func New(cacheBytes int) *Verifier {
	return &Verifier{
		cache:      newCache(cacheBytes),
		workspaces: sync.Pool{New: func() any { return new(workspace) }},
	}
}

// Verify sets Valid on each check, whatever the other checks hold. Passing
// several at once is cheaper than one by one. A key that earns a table
// holds the caller up for a quarter of a millisecond.
func (v *Verifier) Verify(checks []Check) {
	w := v.workspaces.Get().(*workspace)
	for len(checks) > 0 {
		n, orders := v.cache.nextGroup(checks, w.tables[:])
		for _, o := range orders {
			w.buildTable(checks, o)
		}
		w.verify(checks[:n])
		for _, o := range v.cache.record(checks[:n], w.tables[:n]) {
			w.buildTable(checks, o)
			v.cache.record(checks[o.check:][:1], w.tables[o.check:][:1])
		}
		clear(w.tables[:n]) // a pooled workspace must not keep evicted tables alive
		checks = checks[n:]
	}
	v.workspaces.Put(w)
}

// Stats reports the state of the cache.
func (v *Verifier) Stats() Stats { return v.cache.stats() }

var challengeTag = sha256.Sum256([]byte("BIP0340/challenge"))

// negatedChallenge returns −e, where e is the tagged hash of r, the key and the message.
func negatedChallenge(c *Check) (e fr.Element) {
	input := make([]byte, 0, 5*32)
	for _, part := range [...][]byte{challengeTag[:], challengeTag[:], c.Sig[:32], c.PubKey[:], c.Message[:]} {
		input = append(input, part...)
	}
	hash := sha256.Sum256(input)
	return *e.SetBytes(hash[:]).Neg(&e)
}

// liftX returns the point with this X and an even Y, if the curve has one.
func liftX(key *[32]byte) (point secp256k1.G1Affine, onCurve bool) {
	x, err := fp.BigEndian.Element(key)
	if err != nil {
		return point, false
	}
	_, b := secp256k1.CurveCoefficients()
	var ySquared fp.Element
	ySquared.Square(&x).Mul(&ySquared, &x).Add(&ySquared, &b)
	point.X = x
	if point.Y.Sqrt(&ySquared) == nil {
		return point, false
	}
	if isOdd(&point.Y) {
		point.Neg(&point)
	}
	return point, true
}

func isOdd(y *fp.Element) bool { return y.Bits()[0]&1 == 1 }
