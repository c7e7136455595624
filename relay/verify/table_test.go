package verify

import (
	"math/big"
	"testing"

	"github.com/consensys/gnark-crypto/ecc/secp256k1"
	"github.com/consensys/gnark-crypto/ecc/secp256k1/fr"
)

// Summing two products of one table makes additions meet equal and opposite
// points, which honest signatures never do.
func TestSumsMatchTheLibrary(t *testing.T) {
	_, g := secp256k1.Generators()
	seed := hashOf("scalar", 0)
	scalars := []fr.Element{{}, fr.One(), allPlus, *new(fr.Element).SetBytes(seed[:])}
	for _, k := range scalars[1:] {
		scalars = append(scalars, *k.Neg(&k))
	}
	for _, table := range []*table{newTable(&g, smallBlocks, new(adder)), newTable(&g, largeBlocks, new(adder)), generatorTable()} {
		for _, a := range scalars {
			for _, b := range scalars {
				var want secp256k1.G1Jac
				want.ScalarMultiplicationBase(new(fr.Element).Add(&a, &b).BigInt(new(big.Int)))
				points := make([]secp256k1.G1Affine, 2*table.blocks*columns)
				table.pick(points, 1, &a)
				table.pick(points[len(points)/2:], 1, &b)
				for ; len(points) >= columns; points = points[:len(points)/2] {
					if got := sum(points, 1); !got.Equal(&want) {
						t.Errorf("%d blocks in %d rows: wrong sum for %s and %s", table.blocks, len(points)/columns, &a, &b)
					}
					new(adder).add(points[:len(points)/2], points[len(points)/2:])
				}
			}
		}
	}
}
