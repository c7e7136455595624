package verify

import (
	"slices"

	"github.com/consensys/gnark-crypto/ecc/secp256k1"
	"github.com/consensys/gnark-crypto/ecc/secp256k1/fp"
)

// toAffine converts src into dst, of the same length, with one inversion for
// all. It stands in for the library's BatchJacobianToAffineG1, which allocates
// and starts a goroutine for each CPU.
func toAffine(dst []secp256k1.G1Affine, src []secp256k1.G1Jac) {
	product := multiplyZs(dst, src)
	rescale(dst, src, *product.Inverse(&product))
}

// toSharedZ gives all points the Z that it returns, with no inversion. Their Xs and Ys
// add and double as if they were affine, since those formulas do not use the curve's
// constant. The result's Z must then be multiplied by the shared one.
func toSharedZ(dst []secp256k1.G1Affine, src []secp256k1.G1Jac) fp.Element {
	product := multiplyZs(dst, src)
	rescale(dst, src, fp.One())
	return product
}

// multiplyZs returns the product of all Zs, and leaves that of the ones before it in each X of dst.
func multiplyZs(dst []secp256k1.G1Affine, src []secp256k1.G1Jac) fp.Element {
	product := fp.One()
	for i := range src {
		dst[i].X = product
		if !src[i].Z.IsZero() {
			product.Mul(&product, &src[i].Z)
		}
	}
	return product
}

// rescale follows multiplyZs, and gives each point a Z of factor times their product.
func rescale(dst []secp256k1.G1Affine, src []secp256k1.G1Jac, factor fp.Element) {
	for i := len(src) - 1; i >= 0; i-- {
		from, to := &src[i], &dst[i]
		if from.Z.IsZero() {
			to.SetInfinity()
			continue
		}
		var scale, squared fp.Element
		scale.Mul(&factor, &to.X)
		squared.Square(&scale)
		to.X.Mul(&from.X, &squared)
		to.Y.Mul(&from.Y, &squared).Mul(&to.Y, &scale)
		factor.Mul(&factor, &from.Z)
	}
}

// adder adds many pairs of points with one inversion for all, at about half the
// cost of the library's mixed addition. The library does the same inside MultiExp,
// but does not export it. The zero adder is ready.
type adder struct{ chords []chord }

// chord is what the way back needs of a pair.
type chord struct {
	run    fp.Element // the difference of the Xs, or zero if the plain formula does not apply
	before fp.Element // the product of the runs before it
}

// worthAnInversion is the number of pairs from which an adder is the cheaper way.
const worthAnInversion = 12

// add adds src[i] to dst[i], for every i.
func (a *adder) add(dst, src []secp256k1.G1Affine) {
	a.chords = slices.Grow(a.chords[:0], len(dst))[:len(dst)]
	product := fp.One()
	for i := range dst {
		c := &a.chords[i]
		// No point of the curve has an X of zero, which is how the library writes infinity.
		if dst[i].X.IsZero() || src[i].X.IsZero() {
			c.run.SetZero()
		} else if !c.run.Sub(&src[i].X, &dst[i].X).IsZero() {
			c.before = product
			product.Mul(&product, &c.run)
		}
	}
	var inverse, slope, x fp.Element
	inverse.Inverse(&product)
	for i := len(dst) - 1; i >= 0; i-- {
		p, q, c := &dst[i], &src[i], &a.chords[i]
		if c.run.IsZero() {
			p.Add(p, q)
			continue
		}
		slope.Sub(&q.Y, &p.Y).Mul(&slope, &inverse).Mul(&slope, &c.before)
		inverse.Mul(&inverse, &c.run)
		x.Square(&slope).Sub(&x, &p.X).Sub(&x, &q.X)
		p.X.Sub(&p.X, &x).Mul(&p.X, &slope)
		p.Y.Sub(&p.X, &p.Y)
		p.X = x
	}
}
