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

// adder adds many pairs of points with one inversion for all, at about half the
// cost of the library's mixed addition. The library does the same inside MultiExp,
// but does not export it. The zero adder is ready.
type adder struct{ products []fp.Element }

// worthAnInversion is the number of pairs from which an adder is the cheaper way.
const worthAnInversion = 28

// add adds src[i] to dst[i], for every i.
func (a *adder) add(dst, src []secp256k1.G1Affine) {
	a.products = a.products[:0]
	product := fp.One()
	var run fp.Element
	for i := range dst {
		a.products = append(a.products, product)
		if haveChord(&dst[i], &src[i]) {
			product.Mul(&product, run.Sub(&src[i].X, &dst[i].X))
		}
	}
	var inverse, slope, x fp.Element
	inverse.Inverse(&product)
	for i := len(dst) - 1; i >= 0; i-- {
		p, q := &dst[i], &src[i]
		if !haveChord(p, q) {
			p.Add(p, q)
			continue
		}
		slope.Sub(&q.Y, &p.Y).Mul(&slope, &inverse).Mul(&slope, &a.products[i])
		inverse.Mul(&inverse, run.Sub(&q.X, &p.X))
		x.Square(&slope).Sub(&x, &p.X).Sub(&x, &q.X)
		p.X.Sub(&p.X, &x).Mul(&p.X, &slope)
		p.Y.Sub(&p.X, &p.Y)
		p.X = x
	}
}

// haveChord reports whether the plain formula for a sum applies. No point of the
// curve has an X of zero, which is how the library writes infinity.
func haveChord(p, q *secp256k1.G1Affine) bool {
	return !p.X.Equal(&q.X) && !p.X.IsZero() && !q.X.IsZero()
}
