package nipgm

import (
	"errors"

	"github.com/nbd-wtf/go-nostr"

	"gamerelay/relay/wire/tag"
)

// Head is a kind 32602 event, the latest snapshot of a game. NIP-GM requires only its game id; the
// other fields are the tags that the reference GM adds.
type Head struct {
	GameID  string // the d tag
	Seq     int64
	HasSeq  bool
	Game    string
	Version string
}

// ParseHead reads a kind 32602 event.
func ParseHead(event *nostr.Event) (Head, error) {
	if err := checkEnvelope(event, KindHead); err != nil {
		return Head{}, err
	}
	gameID, ok := Root(event)
	if !ok {
		return Head{}, errors.New("a head needs one d tag with its game id as 64 lowercase hex digits")
	}
	head := Head{GameID: gameID, Game: tag.First(event.Tags, "game"), Version: tag.First(event.Tags, "version")}
	head.Seq, head.HasSeq = readSeq(event.Tags)
	return head, nil
}
