package verify

import (
	"math/big"
	"math/bits"
	"sync"

	"github.com/consensys/gnark-crypto/ecc/secp256k1"
	"github.com/consensys/gnark-crypto/ecc/secp256k1/fr"
)

// A table is a signed comb (Hamburg, "Fast and compact elliptic-curve
// cryptography", section 3.3).
//
// A scalar is written as a sum of ±2^i, with one sign for each i below 256. The
// signs make 32 bytes, the teeth; column c is bit c of every tooth. The teeth are
// cut into blocks, and a table has a point for each pattern of signs that a block
// can show in a column. So a product is one point for each block and column,
// with a doubling between columns.
const (
	columns = 8
	teeth   = 32

	smallBlocks     = 8 // 4 KiB
	largeBlocks     = 4 // 32 KiB
	generatorBlocks = 2 // 4 MiB
)

func tablePoints(blocks int) int {
	if blocks == 0 {
		return 0
	}
	return blocks << (teeth/blocks - 1)
}

func tableBytes(blocks int) int { return tablePoints(blocks) * secp256k1.SizeOfG1AffineUncompressed }

// table holds the multiples of one point that a comb needs. It never changes once built.
type table struct {
	blocks int
	// points is indexed by pattern, then block. Patterns whose last sign is minus
	// are left out, since each is the negation of its opposite.
	points []secp256k1.G1Affine
}

var generatorTable = sync.OnceValue(func() *table {
	_, g := secp256k1.Generators()
	return newTable(&g, generatorBlocks, new(adder))
})

func newTable(point *secp256k1.G1Affine, blocks int, adder *adder) *table {
	width := teeth / blocks
	t := &table{blocks: blocks, points: make([]secp256k1.G1Affine, tablePoints(blocks))}

	// The first pattern of a block is minus for all teeth but the last. Turning a
	// tooth to plus adds twice its point, which is kept in the order of the teeth.
	var seeds [teeth]secp256k1.G1Jac
	var tooth, minuses secp256k1.G1Jac
	tooth.FromAffine(point)
	for i := range seeds {
		if i%width == width-1 {
			seeds[i].Set(&tooth).SubAssign(&minuses)
			minuses = secp256k1.G1Jac{}
		} else {
			seeds[i].Double(&tooth)
			minuses.AddAssign(&tooth)
		}
		for range columns {
			tooth.DoubleAssign()
		}
	}
	var affine [teeth]secp256k1.G1Affine
	toAffine(affine[:], seeds[:])

	for block := range blocks {
		t.points[block] = affine[block*width+width-1]
	}
	for i, known := 0, blocks; known < len(t.points); i, known = i+1, 2*known {
		withPlus := t.points[known : 2*known]
		for at := range withPlus {
			withPlus[at] = affine[at%blocks*width+i]
		}
		adder.add(withPlus, t.points[:known])
	}
	return t
}

// allPlus is the scalar whose signs are all plus.
var allPlus = func() (k fr.Element) {
	one := big.NewInt(1)
	limit := new(big.Int).Lsh(one, teeth*columns)
	return *k.SetBigInt(limit.Sub(limit, one))
}()

// signsOf returns each column's signs for k, with bit t set where tooth t is plus.
// Read as a number d, signs stand for 2d − allPlus.
func signsOf(k *fr.Element) (signs [columns]uint32) {
	var d fr.Element
	d.Add(k, &allPlus).Halve()
	// The product gathers the lowest bit of each of a word's bytes in its top byte.
	const lowestBits, gather = 0x0101010101010101, 0x0102040810204080
	for i, word := range d.Bits() {
		for column := range signs {
			signs[column] |= uint32(word>>column&lowestBits*gather>>56) << (8 * i)
		}
	}
	return signs
}

// pick writes the points that add up to k times the table's, stride apart: each
// column of the first block, then of the next.
func (t *table) pick(dst []secp256k1.G1Affine, stride int, k *fr.Element) {
	width := teeth / t.blocks
	lastSign := uint32(1) << (width - 1)
	signs := signsOf(k)
	// Loops without branches let the cache misses overlap.
	var minuses uint64
	for block := range t.blocks {
		for column := range columns {
			place, pattern := block*columns+column, signs[column]>>(block*width)
			opposite := pattern>>(width-1)&1 - 1 // all ones if the last sign is minus
			minuses |= uint64(opposite&1) << place
			dst[place*stride] = t.points[int((pattern^opposite)&(lastSign-1))*t.blocks+block]
		}
	}
	for ; minuses != 0; minuses &= minuses - 1 {
		y := &dst[bits.TrailingZeros64(minuses)*stride].Y
		y.Neg(y)
	}
}

// sum adds up the points that pick wrote.
func sum(points []secp256k1.G1Affine, stride int) (total secp256k1.G1Jac) {
	for column := columns - 1; column >= 0; column-- {
		if column < columns-1 {
			total.DoubleAssign()
		}
		for at := column * stride; at < len(points); at += columns * stride {
			total.AddMixed(&points[at])
		}
	}
	return total
}

func timesGenerator(k *fr.Element) secp256k1.G1Jac {
	var points [generatorBlocks * columns]secp256k1.G1Affine
	generatorTable().pick(points[:], 1, k)
	return sum(points[:], 1)
}
