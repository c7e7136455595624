package verify

import (
	"math/big"
	"testing"

	"github.com/consensys/gnark-crypto/ecc/secp256k1"
	"github.com/consensys/gnark-crypto/ecc/secp256k1/fr"
)

// Powers of two and their neighbours give empty halves and the longest carries.
func TestMultiplyMatchesTheLibrary(t *testing.T) {
	_, g := secp256k1.Generators()
	for bit := range fr.Bits {
		var power, below, negative, random fr.Element
		one, seed := fr.One(), hashOf("scalar", bit)
		power.SetBigInt(new(big.Int).Lsh(big.NewInt(1), uint(bit)))
		for _, k := range []*fr.Element{&power, below.Sub(&power, &one), negative.Neg(&power), random.SetBytes(seed[:])} {
			var want secp256k1.G1Jac
			want.ScalarMultiplicationBase(k.BigInt(new(big.Int)))
			if got := multiply(&g, k); !got.Equal(&want) {
				t.Errorf("wrong product for %s", k)
			}
		}
	}
}
