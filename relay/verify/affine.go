package verify

import (
	"github.com/consensys/gnark-crypto/ecc/secp256k1"
	"github.com/consensys/gnark-crypto/ecc/secp256k1/fp"
)

// toAffine converts src into dst, of the same length, with one inversion for
// all. It stands in for the library's BatchJacobianToAffineG1, which allocates
// and starts a goroutine for each CPU.
func toAffine(dst []secp256k1.G1Affine, src []secp256k1.G1Jac) {
	// Until its turn comes, dst[i].X holds the product of the Zs before it.
	product := fp.One()
	for i := range src {
		dst[i].X = product
		if !src[i].Z.IsZero() {
			product.Mul(&product, &src[i].Z)
		}
	}
	var inverse fp.Element
	inverse.Inverse(&product)
	for i := len(src) - 1; i >= 0; i-- {
		from, to := &src[i], &dst[i]
		if from.Z.IsZero() {
			to.SetInfinity()
			continue
		}
		var overZ, overZSquared fp.Element
		overZ.Mul(&inverse, &to.X)
		overZSquared.Square(&overZ)
		to.X.Mul(&from.X, &overZSquared)
		to.Y.Mul(&from.Y, &overZSquared).Mul(&to.Y, &overZ)
		inverse.Mul(&inverse, &from.Z)
	}
}
