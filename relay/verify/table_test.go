package verify

import (
	"math/big"
	"testing"

	"github.com/consensys/gnark-crypto/ecc/secp256k1"
	"github.com/consensys/gnark-crypto/ecc/secp256k1/fr"
)

// Summing two terms of one table makes additions meet equal and opposite
// points, which signatures cannot be steered to do.
func TestSumsMatchTheLibrary(t *testing.T) {
	_, g := secp256k1.Generators()
	for _, table := range []*table{newTable(&g, narrowShape), newTable(&g, wideShape), generatorTable()} {
		var random fr.Element
		seed := hashOf("scalar", table.teeth)
		scalars := []fr.Element{{}, fr.One(), table.allPlus, *random.SetBytes(seed[:])}
		for _, k := range scalars[1:] {
			scalars = append(scalars, *k.Neg(&k))
		}
		for _, a := range scalars {
			for _, b := range scalars {
				var want secp256k1.G1Jac
				want.ScalarMultiplicationBase(new(fr.Element).Add(&a, &b).BigInt(new(big.Int)))
				if got := sum(table.times(&a), table.times(&b)); !got.Equal(&want) {
					t.Errorf("shape %+v: wrong sum for %s and %s", table.shape, &a, &b)
				}
			}
		}
	}
}
