package verify

import (
	"crypto/rand"

	"github.com/consensys/gnark-crypto/ecc"
	"github.com/consensys/gnark-crypto/ecc/secp256k1"
	"github.com/consensys/gnark-crypto/ecc/secp256k1/fr"
)

const (
	// worthABatch is the number of checks without a table from which allHold is the cheaper way.
	worthABatch = 20
	// weightBytes leaves a batch with a forgery one chance in 2^128.
	weightBytes = 16
)

// allHold is BIP-340's batch verification: it tests one sum of the equations
// s·G = R + e·P, each under a secret weight so that no two errors can cancel.
func allHold(checks []*Check) bool {
	points := make([]secp256k1.G1Affine, 0, 2*len(checks))
	scalars := make([]fr.Element, 0, 2*len(checks))
	var responses fr.Element
	for _, c := range checks {
		key, keyOnCurve := liftX(&c.PubKey)
		nonce, nonceOnCurve := liftX((*[32]byte)(c.Sig[:32]))
		s, inRange := response(c)
		if !keyOnCurve || !nonceOnCurve || !inRange {
			return false
		}
		weight, minusE := randomWeight(), negatedChallenge(c)
		var weightedE fr.Element
		weightedE.Neg(&minusE).Mul(&weightedE, &weight)
		points, scalars = append(points, nonce, key), append(scalars, weight, weightedE)
		responses.Add(&responses, s.Mul(&s, &weight))
	}
	left := timesGenerator(&responses)
	right, err := new(secp256k1.G1Jac).MultiExp(points, scalars, ecc.MultiExpConfig{NbTasks: 1})
	return err == nil && left.Equal(right)
}

func randomWeight() (weight fr.Element) {
	var random [fr.Bytes]byte
	rand.Read(random[fr.Bytes-weightBytes:])
	return *weight.SetBytes(random[:])
}
