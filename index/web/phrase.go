package web

import (
	"bytes"
	"encoding/json/jsontext"
	"slices"
	"strings"
	"unicode/utf8"

	"gamerelay/relay/wire"
)

// phrase shows a value that only a game's module understands with as little of
// JSON's punctuation as keeps it clear, and with the players' names for their keys:
// {"to":"e4","dice":[3,5]} reads to: e4, dice: [3, 5]. It reads no further than it shows.
func (v *visit) phrase(value jsontext.Value, players []wire.Key, length int) string {
	in := jsontext.NewDecoder(bytes.NewBuffer(value), lenient)
	var text strings.Builder
	for text.Len() <= length*utf8.UTFMax {
		depth := in.StackDepth()
		within, read := in.StackIndex(depth)
		token, err := in.ReadToken()
		if err != nil {
			break
		}
		kind := token.Kind()
		switch {
		case kind == '}' || kind == ']' || read == 0:
		case within == '{' && read%2 == 1:
			text.WriteString(": ")
		default:
			text.WriteString(", ")
		}
		word := token.String()
		if key, ok := wire.ParseKey(word); ok && slices.Contains(players, key) {
			word = v.person(key).Name
		}
		if isBare := depth == 0 && (kind == '{' || kind == 'n') || depth == 1 && kind == '}'; !isBare {
			text.WriteString(word)
		}
	}
	return clip(text.String(), length)
}
