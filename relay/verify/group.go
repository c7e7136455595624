package verify

import (
	"github.com/consensys/gnark-crypto/ecc/secp256k1"
	"github.com/consensys/gnark-crypto/ecc/secp256k1/fr"
)

// groupSize is the most checks that share their field inversions.
const groupSize = 64

// workspace holds what one group of checks needs. All but points is indexed like the group.
type workspace struct {
	tables [groupSize]*table // nil for a key that has none
	sums   [groupSize]secp256k1.G1Jac
	nonces [groupSize]secp256k1.G1Affine
	// points has a row for each block of both tables, and a row each column of
	// all checks in turn, so that whole rows or columns can be added at once.
	points [(generatorBlocks + smallBlocks) * groupSize * columns]secp256k1.G1Affine
	adder  adder
}

// buildTable is for a key that has signed validly, and so is on the curve.
func (w *workspace) buildTable(group []Check, o order) {
	point, _ := liftX(&group[o.check].PubKey)
	w.tables[o.check] = newTable(&point, o.blocks, &w.adder)
}

// verify computes the nonce s·G − e·P that each signature implies, and compares it with r.
func (w *workspace) verify(group []Check) {
	n := len(group)
	w.sumFromTables(group, largeBlocks)
	w.sumFromTables(group, smallBlocks)
	for i := range group {
		if w.tables[i] == nil {
			w.sums[i] = sumWithoutTable(&group[i])
		}
	}
	toAffine(w.nonces[:n], w.sums[:n])
	for i := range group {
		c, nonce := &group[i], &w.nonces[i]
		_, inRange := response(c)
		// The encoding of X is canonical, so an r of p or more never equals it.
		c.Valid = inRange && !nonce.IsInfinity() && !isOdd(&nonce.Y) && nonce.X.Bytes() == [32]byte(c.Sig[:32])
	}
}

// sumFromTables sets the sums of the checks whose tables have so many blocks.
func (w *workspace) sumFromTables(group []Check, keyBlocks int) {
	tabled := make([]int, 0, groupSize)
	for i := range group {
		if w.tables[i] != nil && w.tables[i].blocks == keyBlocks {
			tabled = append(tabled, i)
		}
	}
	n := len(tabled)
	rows, row := generatorBlocks+keyBlocks, n*columns
	for place, i := range tabled {
		s, _ := response(&group[i])
		minusE := negatedChallenge(&group[i])
		generatorTable().pick(w.points[place:], n, &s)
		w.tables[i].pick(w.points[generatorBlocks*row+place:], n, &minusE)
	}
	for pairs := rows / 2 * row; pairs >= worthAnInversion; pairs = rows / 2 * row {
		rows -= rows / 2
		w.adder.add(w.points[:pairs], w.points[rows*row:][:pairs])
	}
	if n < worthAnInversion {
		for place, i := range tabled {
			w.sums[i] = sum(w.points[place:rows*row], n)
		}
		return
	}
	// One row is left. Adding a column twice to the one below doubles it.
	for column := columns - 1; column > 0; column-- {
		lower, upper := w.points[(column-1)*n:][:n], w.points[column*n:][:n]
		w.adder.add(lower, upper)
		w.adder.add(lower, upper)
	}
	for place, i := range tabled {
		w.sums[i].FromAffine(&w.points[place])
	}
}

// sumWithoutTable returns infinity for a key that is not on the curve.
func sumWithoutTable(c *Check) secp256k1.G1Jac {
	key, onCurve := liftX(&c.PubKey)
	if !onCurve {
		return secp256k1.G1Jac{}
	}
	s, _ := response(c)
	minusE := negatedChallenge(c)
	var points [generatorBlocks * columns]secp256k1.G1Affine
	generatorTable().pick(points[:], 1, &s)
	nonce, product := sum(points[:], 1), multiply(&key, &minusE)
	return *nonce.AddAssign(&product)
}

// response returns the signature's s, or zero if that is out of range.
func response(c *Check) (s fr.Element, inRange bool) {
	s, err := fr.BigEndian.Element((*[32]byte)(c.Sig[32:]))
	return s, err == nil
}
