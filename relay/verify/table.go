package verify

import (
	"math/big"
	"sync"

	"github.com/consensys/gnark-crypto/ecc/secp256k1"
	"github.com/consensys/gnark-crypto/ecc/secp256k1/fr"
)

// shape lays out a signed comb (Hamburg, "Fast and compact elliptic-curve
// cryptography", section 3.3).
//
// A scalar is written as a sum of ±2^i, with one sign for each i. The signs are
// cut into blocks, and a block is read through teeth that stand spacing apart.
// With 2 blocks, 3 teeth and a spacing of 2:
//
//	sign       0 1 2 3 4 5   6 7 8 9 10 11
//	column 0   ^   ^   ^     ^   ^   ^
//	column 1     ^   ^   ^     ^   ^    ^
//
// A table has a point for each pattern of signs under a block's teeth, so a
// product takes blocks·spacing additions and spacing−1 doublings.
// blocks·teeth·spacing must be at least 256 and at most 320.
type shape struct{ blocks, teeth, spacing int }

var (
	narrowShape    = shape{blocks: 2, teeth: 8, spacing: 16} // 16 KiB, 32 additions
	wideShape      = shape{blocks: 4, teeth: 11, spacing: 6} // 256 KiB, 24 additions
	generatorShape = shape{blocks: 4, teeth: 13, spacing: 5} // 1 MiB, 20 additions
)

// blockSize is the number of points kept for a block. Patterns whose last sign
// is minus are left out, since each is the negation of its opposite.
func (s shape) blockSize() int { return 1 << (s.teeth - 1) }

func (s shape) bytes() int { return s.blocks * s.blockSize() * secp256k1.SizeOfG1AffineUncompressed }

// table holds the multiples of one point that a comb needs. It never changes once built.
type table struct {
	shape
	points  []secp256k1.G1Affine
	allPlus fr.Element // the scalar whose signs are all plus
}

var generatorTable = sync.OnceValue(func() *table {
	_, g := secp256k1.Generators()
	return newTable(&g, generatorShape)
})

func newTable(point *secp256k1.G1Affine, s shape) *table {
	t := &table{shape: s, points: make([]secp256k1.G1Affine, s.blocks*s.blockSize())}
	one := big.NewInt(1)
	limit := new(big.Int).Lsh(one, uint(s.blocks*s.teeth*s.spacing))
	t.allPlus.SetBigInt(limit.Sub(limit, one))

	teeth, doubled := toothPoints(point, s)
	sums := make([]secp256k1.G1Jac, 0, len(t.points))
	for first := 0; first < len(teeth); first += s.teeth {
		last, start := first+s.teeth-1, len(sums)
		lowest := teeth[last]
		for i := first; i < last; i++ {
			lowest.SubAssign(&teeth[i])
		}
		sums = append(sums, lowest)
		// Turning a tooth from minus to plus adds twice its point.
		for i := first; i < last; i++ {
			for _, withMinus := range sums[start:] {
				sums = append(sums, *withMinus.AddMixed(&doubled[i]))
			}
		}
	}
	toAffine(t.points, sums)
	return t
}

// toothPoints returns the multiple of point under each tooth in column 0, and twice each.
func toothPoints(point *secp256k1.G1Affine, s shape) (teeth []secp256k1.G1Jac, doubled []secp256k1.G1Affine) {
	teeth = make([]secp256k1.G1Jac, s.blocks*s.teeth)
	twice := make([]secp256k1.G1Jac, len(teeth))
	twice[0].Double(teeth[0].FromAffine(point))
	for i := 1; i < len(teeth); i++ {
		teeth[i] = twice[i-1]
		for range s.spacing - 1 {
			teeth[i].DoubleAssign()
		}
		twice[i].Double(&teeth[i])
	}
	doubled = make([]secp256k1.G1Affine, len(teeth))
	toAffine(doubled, twice)
	return teeth, doubled
}

// term is a scalar times a table's point, ready to be summed.
type term struct {
	*table
	signs [5]uint64 // bit i is set when 2^i is added, clear when it is subtracted
}

// times finds the signs of k. Read as a number d, they stand for 2d − allPlus.
func (t *table) times(k *fr.Element) term {
	var d fr.Element
	d.Add(k, &t.allPlus).Halve()
	bits := d.Bits()
	return term{table: t, signs: [5]uint64{bits[0], bits[1], bits[2], bits[3]}}
}

// pick returns the place of the point that a block adds to a column, and whether to negate it.
func (t *term) pick(block, column int) (index int, negated bool) {
	pattern, sign := 0, uint(block*t.teeth*t.spacing+column)
	for tooth := range t.teeth {
		pattern |= int(t.signs[sign/64]>>(sign%64)&1) << tooth
		sign += uint(t.spacing)
	}
	size := t.blockSize()
	negated = pattern < size
	if negated {
		pattern = ^pattern
	}
	return block*size + pattern&(size-1), negated
}

// addend is a table's point on its way into a sum.
type addend struct {
	source  *secp256k1.G1Affine
	column  int
	negated bool
}

// maxAddends is enough for a product of G and one of a narrow table.
const maxAddends = 52

// sum adds up terms, which share their doublings.
func sum(terms ...term) (total secp256k1.G1Jac) {
	column := 0
	for i := range terms {
		column = max(column, terms[i].spacing-1)
	}
	addends := make([]addend, 0, maxAddends)
	for c := column; c >= 0; c-- {
		for i := range terms {
			if t := &terms[i]; c < t.spacing {
				for block := range t.blocks {
					index, negated := t.pick(block, c)
					addends = append(addends, addend{&t.points[index], c, negated})
				}
			}
		}
	}
	// Fetching all points in one tight loop lets their cache misses overlap.
	points := make([]secp256k1.G1Affine, 0, maxAddends)
	for i := range addends {
		points = append(points, *addends[i].source)
	}
	for i, a := range addends {
		if a.column < column {
			total.DoubleAssign()
			column--
		}
		if a.negated {
			points[i].Neg(&points[i])
		}
		total.AddMixed(&points[i])
	}
	return total
}
