package traffic

import (
	"crypto/sha256"
	"encoding/hex"
	"slices"
	"strconv"

	"github.com/btcsuite/btcd/btcec/v2"
	"github.com/btcsuite/btcd/btcec/v2/schnorr"
	"github.com/nbd-wtf/go-nostr"
	"github.com/nbd-wtf/go-nostr/nip13"
	"github.com/nbd-wtf/go-nostr/nip44"
)

// Key is a signing key, safe for concurrent use. In options, the zero Key asks for a new one.
type Key struct {
	// Public is the public key in lowercase hex.
	Public  string
	private *btcec.PrivateKey
}

// NamedKey returns the key that belongs to a name, the same in every process.
func NamedKey(name string) Key { return keyFromSecret(sha256.Sum256([]byte(name))) }

func keyFromSecret(secret [32]byte) Key {
	private, public := btcec.PrivKeyFromBytes(secret[:])
	return Key{Public: hex.EncodeToString(schnorr.SerializePubKey(public)), private: private}
}

// Secret returns the private key in hex.
func (k Key) Secret() string { return hex.EncodeToString(k.private.Serialize()) }

// Sign returns a copy of the template with its author, id and signature set. The date is left as given,
// and the shape is not checked. The copy has its own tags.
func (k Key) Sign(template nostr.Event) *nostr.Event {
	event := k.draft(template)
	k.sign(event)
	return event
}

// Mine is Sign with one NIP-13 nonce tag, replacing any others, that commits to bits and meets them.
// Each further bit doubles the work; 10 take about a millisecond.
func (k Key) Mine(template nostr.Event, bits int) *nostr.Event {
	event := k.draft(template)
	nonce := nostr.Tag{"nonce", "0", strconv.Itoa(bits)}
	event.Tags = slices.DeleteFunc(event.Tags, func(tag nostr.Tag) bool { return tag.Key() == "nonce" })
	event.Tags = append(event.Tags, nonce)
	for attempt := 0; ; attempt++ {
		nonce[1] = strconv.Itoa(attempt)
		if event.ID = event.GetID(); nip13.Difficulty(event.ID) >= bits {
			k.sign(event)
			return event
		}
	}
}

// ConversationKey returns the NIP-44 key shared with peer.
func (k Key) ConversationKey(peer Key) [32]byte {
	return must(nip44.GenerateConversationKey(peer.Public, k.Secret()))
}

// draft gives an event its id but no signature. Events cite ids only, so signing can wait and run in parallel.
func (k Key) draft(template nostr.Event) *nostr.Event {
	event := &template
	event.Tags = append(nostr.Tags{}, event.Tags...)
	for i, tag := range event.Tags {
		event.Tags[i] = slices.Clone(tag)
	}
	event.PubKey = k.Public
	event.ID = event.GetID()
	return event
}

func (k Key) sign(event *nostr.Event) {
	// Fixed auxiliary data selects BIP-340's own nonce, which is deterministic and cheaper than RFC 6979.
	id := must(hex.DecodeString(event.ID))
	signature := must(schnorr.Sign(k.private, id, schnorr.FastSign(), schnorr.CustomNonce([32]byte{})))
	event.Sig = hex.EncodeToString(signature.Serialize())
}

// SignEach signs templates[i] with keys[i mod len(keys)], on every core.
func SignEach(keys []Key, templates []nostr.Event) []*nostr.Event {
	events := make([]*nostr.Event, len(templates))
	inParallel(len(events), func(i int) { events[i] = keys[i%len(keys)].Sign(templates[i]) })
	return events
}
