package verify

import (
	"math/big"
	"sync"

	"github.com/consensys/gnark-crypto/ecc"
	"github.com/consensys/gnark-crypto/ecc/secp256k1"
	"github.com/consensys/gnark-crypto/ecc/secp256k1/fp"
	"github.com/consensys/gnark-crypto/ecc/secp256k1/fr"
)

// window is the width in bits of the digits that multiply works with.
const window = 5

// endomorphism is the curve's shortcut: scaling a point's X by beta multiplies
// the point by lambda, and the lattice splits a scalar into k₁ + k₂·lambda with
// halves of 128 bits. The library keeps its own copy of these private.
type endomorphism struct {
	beta    fp.Element
	lattice ecc.Lattice
}

var curveEndomorphism = sync.OnceValue(func() *endomorphism {
	// lambda is a cube root of one modulo the order n: 3^((n−1)/3), the division rounding down.
	n, three := fr.Modulus(), big.NewInt(3)
	lambda := new(big.Int).Exp(three, new(big.Int).Div(n, three), n)
	e := new(endomorphism)
	ecc.PrecomputeLattice(n, lambda, &e.lattice)
	_, g := secp256k1.Generators()
	e.beta.Div(&new(secp256k1.G1Affine).ScalarMultiplicationBase(lambda).X, &g.X)
	return e
})

// multiply returns k·point for a point without a table. Beside the table for G, it
// takes a fifth less time than the library's JointScalarMultiplicationBase, which
// computes the odd multiples twice, inverts, and rewrites a big.Int for each digit.
func multiply(point *secp256k1.G1Affine, k *fr.Element) (product secp256k1.G1Jac) {
	shortcut := curveEndomorphism()
	var multiples [1 << (window - 2)]secp256k1.G1Jac
	var twice secp256k1.G1Jac
	twice.DoubleMixed(point)
	multiples[0].FromAffine(point)
	for i := 1; i < len(multiples); i++ {
		multiples[i].Set(&multiples[i-1]).AddAssign(&twice)
	}
	// odd[0] holds 1, 3, 5… times the point, and odd[1] lambda times those.
	var odd [2][len(multiples)]secp256k1.G1Affine
	sharedZ := toSharedZ(odd[0][:], multiples[:])
	for i, p := range odd[0] {
		p.X.Mul(&p.X, &shortcut.beta)
		odd[1][i] = p
	}

	halves := ecc.SplitScalar(k.BigInt(new(big.Int)), &shortcut.lattice)
	var digits [2][fr.Bits + 1]int8
	length := max(recode(&halves[0], digits[0][:]), recode(&halves[1], digits[1][:]))
	for i := length - 1; i >= 0; i-- {
		product.DoubleAssign()
		for half := range digits {
			if d := digits[half][i]; d > 0 {
				product.AddMixed(&odd[half][d/2])
			} else if d < 0 {
				product.AddMixed(new(secp256k1.G1Affine).Neg(&odd[half][-d/2]))
			}
		}
	}
	product.Z.Mul(&product.Z, &sharedZ)
	return product
}

// recode writes k into zeroed digits as the sum of digits[i]·2^i, where those
// that are not zero are odd and at least window apart. It overwrites k.
func recode(k *big.Int, digits []int8) (length int) {
	sign := k.Sign()
	k.Abs(k)
	for i, carry := 0, 0; i < k.BitLen() || carry != 0; i++ {
		if int(k.Bit(i)) == carry {
			continue
		}
		digit := carry
		for j := range window {
			digit += int(k.Bit(i+j)) << j
		}
		carry = digit >> (window - 1)
		digits[i], length = int8(sign*(digit-carry<<window)), i+1
		i += window - 1
	}
	return length
}
