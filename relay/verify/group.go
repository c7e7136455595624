package verify

import (
	"github.com/consensys/gnark-crypto/ecc/secp256k1"
	"github.com/consensys/gnark-crypto/ecc/secp256k1/fr"
)

// groupSize is the most checks that share their field inversions.
const groupSize = 64

// workspace holds what one group of checks needs.
type workspace struct {
	tables [groupSize]*table // of each check; nil for a key that has none
	// sums are the nonces that still need an inversion, and pending their checks.
	sums    []secp256k1.G1Jac
	pending []*Check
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
	w.sumFromTables(group, largeBlocks)
	w.sumFromTables(group, smallBlocks)
	w.sumWithoutTables(group)
	if len(w.sums) == 0 {
		return
	}
	toAffine(w.points[:len(w.sums)], w.sums)
	for i, c := range w.pending {
		judge(c, &w.points[i])
	}
	clear(w.pending)
	w.sums, w.pending = w.sums[:0], w.pending[:0]
}

func (w *workspace) judgeLater(c *Check, nonce secp256k1.G1Jac) {
	w.sums, w.pending = append(w.sums, nonce), append(w.pending, c)
}

func judge(c *Check, nonce *secp256k1.G1Affine) {
	_, inRange := response(c)
	// The encoding of X is canonical, so an r of p or more never equals it.
	c.Valid = inRange && !nonce.IsInfinity() && !isOdd(&nonce.Y) && nonce.X.Bytes() == [32]byte(c.Sig[:32])
}

// sumFromTables is for the checks whose tables have so many blocks.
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
			w.judgeLater(&group[i], sum(w.points[place:rows*row], n))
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
		judge(&group[i], &w.points[place])
	}
}

// sumWithoutTables tries many checks as a batch first, which cannot tell which of them is forged.
func (w *workspace) sumWithoutTables(group []Check) {
	cold := make([]*Check, 0, groupSize)
	for i := range group {
		if w.tables[i] == nil {
			cold = append(cold, &group[i])
		}
	}
	allValid := len(cold) >= worthABatch && allHold(cold)
	for _, c := range cold {
		if c.Valid = allValid; !allValid {
			w.judgeLater(c, sumWithoutTable(c))
		}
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
	nonce, product := timesGenerator(&s), multiply(&key, &minusE)
	return *nonce.AddAssign(&product)
}

// response returns the signature's s, or zero if that is out of range.
func response(c *Check) (s fr.Element, inRange bool) {
	s, err := fr.BigEndian.Element((*[32]byte)(c.Sig[32:]))
	return s, err == nil
}
