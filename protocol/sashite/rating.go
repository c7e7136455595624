package sashite

import (
	"errors"
	"strconv"
	"strings"

	"github.com/nbd-wtf/go-nostr"

	"gamerelay/relay/wire/tag"
)

const (
	markerDuel       = "duel"
	maxVariants      = 2
	maxDecimalLength = 64
)

// EloRating is a kind 3426 event: its author's statement of one player's rating after one duel.
type EloRating struct {
	Player string
	Game   string
	DuelID string
	// Elo is the rating after the duel, as written: digits, perhaps with a minus sign and a
	// fraction. It stays text because a float would misjudge a difference that is exactly at a limit.
	Elo string
}

// ParseEloRating reads a kind 3426 event.
func ParseEloRating(event *nostr.Event) (EloRating, error) {
	if err := checkKind(event, KindEloRating); err != nil {
		return EloRating{}, err
	}
	rating := EloRating{Player: tag.Only(event.Tags, "p"), Game: tag.Only(event.Tags, "game"), Elo: tag.Only(event.Tags, "elo_post")}
	rating.DuelID, _ = tag.Marked(event.Tags, "e", markerDuel)
	_, variants := tag.Find(event.Tags, "variant")
	_, hasBefore := fraction(tag.Only(event.Tags, "elo_pre"))
	_, hasAfter := fraction(rating.Elo)
	score, hasScore := fraction(tag.Only(event.Tags, "score"))
	factor, hasFactor := fraction(tag.Only(event.Tags, "k_factor"))
	var err error
	switch {
	case !tag.IsHex32(rating.DuelID):
		err = errors.New("a rating needs one e tag marked duel, holding an event id")
	case !tag.IsHex32(rating.Player):
		err = errors.New("a rating needs exactly one p tag: the player's key as 64 lowercase hex digits")
	case !IsGame(rating.Game):
		err = errGameTag
	case variants > maxVariants:
		err = errors.New("a rating may have at most two variant tags")
	case !hasBefore || !hasAfter:
		err = errors.New("a rating needs exactly one elo_pre and one elo_post tag, each a decimal number")
	case !hasScore || score < 0 || score > 1:
		err = errors.New("a rating needs exactly one score tag: a decimal number from 0 to 1")
	case !hasFactor || factor <= 0:
		err = errors.New("a rating needs exactly one k_factor tag: a decimal number above 0")
	case event.Content != "":
		err = errors.New("a rating's content must be empty")
	}
	if err != nil {
		return EloRating{}, err
	}
	return rating, nil
}

// fraction reads ^-?[0-9]+(\.[0-9]+)?$, of at most maxDecimalLength characters.
func fraction(s string) (value float64, ok bool) {
	whole, decimals, pointed := strings.Cut(strings.TrimPrefix(s, "-"), ".")
	if len(s) > maxDecimalLength || !tag.IsDigits(whole) || pointed && !tag.IsDigits(decimals) {
		return 0, false
	}
	value, err := strconv.ParseFloat(s, 64)
	return value, err == nil
}
