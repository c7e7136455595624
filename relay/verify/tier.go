package verify

import "container/list"

// signerBytes covers a signer, its list element, its map slot and its table's header.
const signerBytes = 320

// Building is paid from a credit, counted in rough microseconds. A check with a table
// puts in under half of what it saved, and one without a thirtieth of what it cost.
// So keys that earn a table and never use it slow checks by 3% for each tier at most, once they
// have spent its reserve. That is for the players who all come at once, as after a restart.
const hitCredit, missCredit = 30, 3

// tableSize is a kind of table that keys can earn.
type tableSize struct {
	blocks  int
	cost    int // of building one
	reserve int // in tables
}

var (
	largeTables = tableSize{blocks: largeBlocks, cost: 200, reserve: 512}
	smallTables = tableSize{blocks: smallBlocks, cost: 100, reserve: 8192}
)

// signer is a key that has signed validly. Its times are readings of cache.clock.
type signer struct {
	key      [32]byte
	table    *table // nil for a candidate
	tier     *tier
	place    *list.Element
	offered  bool // a table has been built for it before its signature was checked
	signed   int  // since a table was last granted to it
	lastSeen uint64
}

// tier is a bounded set of signers, whose tables are of one size.
type tier struct {
	tableSize
	capacity int
	credit   int
	signers  list.List // the latest to sign comes first
}

func newTier(size tableSize, bytes int) *tier {
	t := &tier{tableSize: size, credit: size.reserve * size.cost}
	t.capacity = bytes / t.bytesPerKey()
	return t
}

func (t *tier) bytesPerKey() int { return signerBytes + tableBytes(t.blocks) }
func (t *tier) full() bool       { return t.signers.Len() >= t.capacity }
func (t *tier) idlest() *signer  { return t.signers.Back().Value.(*signer) }
func (t *tier) earn(credit int)  { t.credit = min(t.credit+credit, t.reserve*t.cost) }
