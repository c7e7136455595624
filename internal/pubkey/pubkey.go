// Package pubkey reads a public key as people write it.
package pubkey

import (
	"errors"
	"strings"

	"github.com/nbd-wtf/go-nostr/nip19"

	"gamerelay/relay/wire"
)

// The errors of Parse. They never quote the text, which may be a secret pasted by mistake.
var (
	ErrMalformed = errors.New("must be a public key: 64 hex digits, or an npub")
	ErrSecret    = errors.New("must be a public key, and an nsec is a secret key: use its npub")
)

const npubLength = 63

// Parse reads 64 hex digits or a NIP-19 npub, in either letter case.
func Parse(text string) (wire.Key, error) {
	text = strings.ToLower(text)
	if strings.HasPrefix(text, "nsec1") {
		return wire.Key{}, ErrSecret
	}
	// nip19.Decode panics on some other entities. Bech32 ends the prefix at the last 1.
	if len(text) == npubLength && strings.HasPrefix(text, "npub1") && strings.Count(text, "1") == 1 {
		_, decoded, err := nip19.Decode(text)
		if err != nil {
			return wire.Key{}, ErrMalformed
		}
		text, _ = decoded.(string)
	}
	key, ok := wire.ParseKey(text)
	if !ok {
		return wire.Key{}, ErrMalformed
	}
	return key, nil
}
