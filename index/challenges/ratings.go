package challenges

import (
	"encoding/binary"
	"fmt"
	"math/big"

	"gamerelay/index/keyspace"
	"gamerelay/protocol/sashite"
	"gamerelay/relay/store"
	"gamerelay/relay/store/kv"
	"gamerelay/relay/wire"
)

// ratingTable has every conforming rating. Only an authority can add to its own
// keys, and the first of a player and game is the latest. Widths are in bytes.
//
//	authority 32 | player 32 | game | 0 | wire.MaxTime minus created_at 8 | id 32 → elo_post
const ratingTable = 'r'

func ratingsPrefix(authority, player wire.Key, game string) []byte {
	return keyspace.Ratings.Key(ratingTable, authority[:], player[:], []byte(game), []byte{0})
}

// Projection keeps the ratings. Policies and lists need none: the store finds them by address.
type Projection struct{}

var _ store.Projection = Projection{}

// Added implements store.Projection.
func (Projection) Added(tx *store.Tx, event *wire.Event) error {
	if key, elo := ratingEntry(event); key != nil {
		tx.Set(key, []byte(elo))
	}
	return nil
}

// Removed implements store.Projection.
func (Projection) Removed(tx *store.Tx, event *wire.Event) error {
	if key, _ := ratingEntry(event); key != nil {
		tx.Delete(key)
	}
	return nil
}

// ratingEntry returns a nil key for anything but a conforming rating.
func ratingEntry(event *wire.Event) (key []byte, elo string) {
	if event.Kind != sashite.KindEloRating {
		return nil, ""
	}
	rating, err := sashite.ParseEloRating(&event.Event)
	player, isKey := wire.ParseKey(rating.Player)
	if err != nil || !isKey {
		return nil, ""
	}
	key = ratingsPrefix(event.Packed.Author(), player, rating.Game)
	key = binary.BigEndian.AppendUint64(key, uint64(wire.MaxTime-event.Packed.CreatedAt()))
	id := event.Packed.ID()
	return append(key, id[:]...), rating.Elo
}

// Rating is a player's current rating in one game, according to one authority.
type Rating struct {
	Elo   string      `json:"elo" doc:"The event's elo_post: a decimal number."`
	Event wire.Packed `json:"event"`
}

// LatestRating returns the authority's newest rating of the player in the game,
// with ties to the lowest id, or nil. The game's variants share one pool.
func LatestRating(view *store.View, authority, player wire.Key, game string) (*Rating, error) {
	var id wire.ID
	var elo string
	err := view.Scan(kv.Range{Prefix: ratingsPrefix(authority, player, game)}, func(key, value []byte) bool {
		id, elo = wire.ID(key[len(key)-len(id):]), string(value)
		return false
	})
	if elo == "" {
		return nil, err
	}
	record, held, err := view.Event(id)
	if err != nil {
		return nil, err
	}
	if !held {
		return nil, fmt.Errorf("the index of ratings names %s, which is missing", id)
	}
	return &Rating{Elo: elo, Event: record.Packed}, nil
}

// isWithin reports whether the two ratings differ by at most delta, in exact arithmetic.
func (r *Rating) isWithin(delta int, other *Rating) (bool, error) {
	var a, b big.Rat
	_, readA := a.SetString(r.Elo)
	_, readB := b.SetString(other.Elo)
	if !readA || !readB {
		return false, fmt.Errorf("the index of ratings holds %q and %q, which are not both numbers", r.Elo, other.Elo)
	}
	return a.Abs(a.Sub(&a, &b)).Cmp(big.NewRat(int64(delta), 1)) <= 0, nil
}
