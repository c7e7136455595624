package traffic

import (
	"crypto/sha256"
	"fmt"
	"slices"
	"strconv"

	"github.com/nbd-wtf/go-nostr"
)

// start emits the start, the active lobby and the head at seq 0, in the order that real GMs do.
func (t *table) start() {
	t.seed, t.salt = t.bytes32(), t.bytes32()
	commit := sha256.Sum256(slices.Concat(t.seed[:], t.salt[:]))
	tags := slices.Concat(nostr.Tags{{"state", "start"}, {"a", t.lobbyAddress()}}, t.playerTags(t.allSeats()), t.moduleTags())
	t.game.Start = t.emit(t.game.GM, KindState, tags, fmt.Sprintf(`{"config":%s,"seed_commit":"%x"}`, t.config(), commit))
	t.game.ID = t.game.Start.ID
	t.publishLobby("active", slices.Repeat([]string{"ready"}, t.options.Seats))
	t.publishHead(0)
}

func (t *table) publishHead(seq int) {
	tags := append(nostr.Tags{{"d", t.game.ID}, t.game.Root(), {"seq", strconv.Itoa(seq)}}, t.moduleTags()...)
	content := fmt.Sprintf(`{"seq":%d,"state":{"config":%s,"tiles":%s}}`, seq, t.config(), toJSON(t.tiles))
	t.game.Head = t.rewrite(t.game.Head, KindHead, tags, content)
}

// end reveals the seed and names as winners those who advanced furthest.
func (t *table) end() {
	if t.options.Rounds%t.options.HeadEvery != 0 {
		t.publishHead(t.options.Rounds)
	}
	var winners []string
	scores := map[string]int{}
	for seat, player := range t.game.Players {
		scores[player.Public] = t.tiles[seat]
		if t.tiles[seat] == slices.Max(t.tiles) {
			winners = append(winners, player.Public)
		}
	}
	tags := append(nostr.Tags{{"state", "end"}, t.game.Root()}, t.playerTags(t.allSeats())...)
	t.game.End = t.emit(t.game.GM, KindState, tags, fmt.Sprintf(
		`{"result":{"winners":%s,"scores":%s},"seed":"%x","salt":"%x"}`, toJSON(winners), toJSON(scores), t.seed, t.salt))
}

func (t *table) allSeats() []int {
	seats := make([]int, t.options.Seats)
	for seat := range seats {
		seats[seat] = seat
	}
	return seats
}

func (t *table) playerTags(seats []int) nostr.Tags {
	tags := make(nostr.Tags, len(seats))
	for i, seat := range seats {
		tags[i] = nostr.Tag{"p", t.game.Players[seat].Public}
	}
	return tags
}
