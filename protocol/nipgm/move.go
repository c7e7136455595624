package nipgm

import (
	"crypto/sha256"
	"encoding/json/jsontext"
	"encoding/json/v2"

	"golang.org/x/text/encoding/unicode"
)

// Play is the part of a move that belongs to the game module.
type Play struct {
	Type Value `json:"type"`
	Data Value `json:"data"`
}

// Fingerprint is equal for two plays that mean the same; see Value.Fingerprint.
func (p Play) Fingerprint() Fingerprint {
	kind, data := p.Type.Fingerprint(), p.Data.Fingerprint()
	return sha256.Sum256(append(kind[:], data[:]...))
}

// NoNumber stands for a seq or rev that is not a whole number which JavaScript holds exactly.
const NoNumber = -1

// Move is the plaintext of a move, as JavaScript reads it.
type Move struct {
	Seq  int64  // NoNumber if absent
	Rev  int64  // 0 if absent
	Prev string // unchecked
	Play Play
	// Strict is false if other parsers may read the text differently: it has a repeated
	// name, a lone surrogate, invalid UTF-8 or a byte order mark.
	Strict bool
}

// ParseMove reads a move's plaintext. A member of the wrong type is no error, since a player may send anything.
func ParseMove(plaintext []byte) (move Move, err error) {
	if move.Strict = jsontext.Value(plaintext).IsValid(); !move.Strict {
		// This is what JavaScript's TextDecoder makes of the bytes.
		if plaintext, err = unicode.UTF8BOM.NewDecoder().Bytes(plaintext); err != nil {
			return Move{}, ErrContent
		}
	}
	envelope, err := parseObject[struct {
		Play
		Seq  Value `json:"seq"`
		Rev  Value `json:"rev"`
		Prev Value `json:"prev"`
	}](string(plaintext))
	if err != nil {
		return Move{}, err
	}
	move.Seq, move.Play = envelope.Seq.whole(), envelope.Play
	if !envelope.Rev.IsNull() {
		move.Rev = envelope.Rev.whole()
	}
	if json.Unmarshal(envelope.Prev.text, &move.Prev) != nil {
		move.Prev = ""
	}
	return move, nil
}
