// Package verify checks BIP-340 signatures, fastest for keys that sign often.
//
// A check computes s·G − e·P. Both products are read from precomputed tables
// when the key P has earned one; otherwise e·P is computed afresh. Every point
// addition and doubling is gnark-crypto's. Running time depends on the input,
// which is all public: no secret may ever pass through this package.
package verify

import (
	"crypto/sha256"
	"sync"

	"github.com/consensys/gnark-crypto/ecc/secp256k1"
	"github.com/consensys/gnark-crypto/ecc/secp256k1/fp"
	"github.com/consensys/gnark-crypto/ecc/secp256k1/fr"
)

// groupSize is the most checks that share one field inversion.
const groupSize = 64

// Check is one signature to verify, and its verdict.
type Check struct {
	PubKey, Message [32]byte
	Sig             [64]byte
	Valid           bool
}

// Verifier checks signatures and keeps tables for the keys that sign validly
// most often. It is safe for concurrent use and starts no goroutine.
type Verifier struct {
	cache *cache
	// Workspaces are pooled so that they do not swell every connection's stack.
	workspaces sync.Pool
}

// workspace holds what one group of checks needs, indexed like the group.
type workspace struct {
	tables [groupSize]*table
	sums   [groupSize]secp256k1.G1Jac
	nonces [groupSize]secp256k1.G1Affine
}

// New returns a Verifier that keeps at most cacheBytes for keys and their
// tables. With zero it keeps nothing. The 1 MiB table for G comes on top; it is
// shared by all Verifiers and built by the first check.
func New(cacheBytes int) *Verifier {
	return &Verifier{
		cache:      newCache(cacheBytes),
		workspaces: sync.Pool{New: func() any { return new(workspace) }},
	}
}

// Verify sets Valid on each check, whatever the other checks hold. Passing
// several at once is cheaper than one by one. A key that earns a table
// holds the caller up for a few milliseconds at most.
func (v *Verifier) Verify(checks []Check) {
	w := v.workspaces.Get().(*workspace)
	for len(checks) > 0 {
		n := v.cache.nextGroup(checks, w.tables[:])
		w.verify(checks[:n])
		for _, p := range v.cache.record(checks[:n]) {
			point, _ := liftX(&p.signer.key) // it has signed validly, so it is on the curve
			v.cache.install(p.signer, newTable(&point, p.shape))
		}
		checks = checks[n:]
	}
	v.workspaces.Put(w)
}

// Stats reports the state of the cache.
func (v *Verifier) Stats() Stats { return v.cache.stats() }

func (w *workspace) verify(group []Check) {
	n := len(group)
	for i := range group {
		w.sums[i] = impliedNonce(&group[i], w.tables[i])
	}
	clear(w.tables[:n]) // a pooled workspace must not keep evicted tables alive
	toAffine(w.nonces[:n], w.sums[:n])
	for i := range group {
		c, nonce := &group[i], &w.nonces[i]
		// The encoding of X is canonical, so an r of p or more never equals it.
		c.Valid = !nonce.IsInfinity() && !isOdd(&nonce.Y) && nonce.X.Bytes() == [32]byte(c.Sig[:32])
	}
}

// impliedNonce returns s·G − e·P, or infinity when s or the key is out of
// range. keyTable is the table for P, or nil.
func impliedNonce(c *Check, keyTable *table) secp256k1.G1Jac {
	s, err := fr.BigEndian.Element((*[32]byte)(c.Sig[32:]))
	if err != nil {
		return secp256k1.G1Jac{}
	}
	e := challenge(c)
	e.Neg(&e)
	if keyTable != nil {
		return sum(generatorTable().times(&s), keyTable.times(&e))
	}
	key, onCurve := liftX(&c.PubKey)
	if !onCurve {
		return secp256k1.G1Jac{}
	}
	product := multiply(&key, &e)
	nonce := sum(generatorTable().times(&s))
	return *nonce.AddAssign(&product)
}

var challengeTag = sha256.Sum256([]byte("BIP0340/challenge"))

// challenge returns e, the tagged hash of r, the key and the message.
func challenge(c *Check) (e fr.Element) {
	input := make([]byte, 0, 5*32)
	for _, part := range [...][]byte{challengeTag[:], challengeTag[:], c.Sig[:32], c.PubKey[:], c.Message[:]} {
		input = append(input, part...)
	}
	hash := sha256.Sum256(input)
	e.SetBytes(hash[:])
	return e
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
