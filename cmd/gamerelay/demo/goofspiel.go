package demo

import (
	"bytes"
	"crypto/sha256"
	"slices"
)

// The game module. Everyone holds the cards 1 to 7, and a prize of each of those values is turned up
// in turn. All bid one card in secret, and the highest card that nobody else bid takes the prize.
const (
	module        = "net.example.goofspiel"
	moduleVersion = "1.0.0"
	cards         = 7
)

// board is the public state of a game. Its lists are by seat.
type board struct {
	Prize  int     `json:"prize"` // the one on offer; 0 once the game is over
	Hands  [][]int `json:"hands"`
	Scores []int   `json:"scores"`
}

// goofspiel is a game's whole state, a function of the seed and the bids.
type goofspiel struct {
	board
	hidden []int // the prizes to come
}

// deal orders the prizes by SHA-256(seed ‖ value), which anyone can repeat once the seed is revealed.
func deal(seed []byte, seats int) *goofspiel {
	suit := make([]int, cards)
	for i := range suit {
		suit[i] = i + 1
	}
	rank := func(prize int) []byte {
		sum := sha256.Sum256(append(slices.Clip(seed), byte(prize)))
		return sum[:]
	}
	prizes := slices.SortedFunc(slices.Values(suit), func(a, b int) int { return bytes.Compare(rank(a), rank(b)) })
	g := &goofspiel{board: board{Prize: prizes[0], Scores: make([]int, seats)}, hidden: prizes[1:]}
	for range seats {
		g.Hands = append(g.Hands, slices.Clone(suit))
	}
	return g
}

func (g *goofspiel) over() bool { return g.Prize == 0 }

func (g *goofspiel) holds(seat, card int) bool { return slices.Contains(g.Hands[seat], card) }

// play settles a round, given a card that each seat holds.
func (g *goofspiel) play(bids []int) {
	var times [cards + 1]int
	for seat, card := range bids {
		times[card]++
		g.Hands[seat] = slices.DeleteFunc(g.Hands[seat], func(held int) bool { return held == card })
	}
	for card := cards; card > 0; card-- {
		if times[card] == 1 {
			g.Scores[slices.Index(bids, card)] += g.Prize
			break
		}
	}
	g.Prize = 0
	if len(g.hidden) > 0 {
		g.Prize, g.hidden = g.hidden[0], g.hidden[1:]
	}
}
