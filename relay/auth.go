package relay

import (
	"crypto/rand"
	"fmt"
	"slices"

	"github.com/nbd-wtf/go-nostr"

	"gamerelay/relay/limit"
	"gamerelay/relay/verify"
	"gamerelay/relay/wire"
)

const (
	authWindowSeconds = 10 * 60
	maxReaderKeys     = 32
)

// sendChallenge offers NIP-42. The challenge stays the same, and is repeated before
// each refusal that asks for it: some clients lose what comes with the handshake.
func (c *connection) sendChallenge() {
	if c.challenge == "" {
		c.challenge = rand.Text()
	}
	c.socket.Send(wire.Auth(c.challenge), nil)
}

func (c *connection) authenticate(message wire.Message) {
	id, refusal := message.Claimed.ID, message.Refusal
	if message.Event != nil {
		c.spend(limit.Queries, 1)
		id, refusal = message.Event.ID, c.addReader(message.Event)
	}
	if refusal != "" {
		c.wasted++
		c.relay.Metrics.CountRefusal("auth", refusal)
	}
	c.socket.Send(wire.OK(id, refusal == "", refusal), nil)
}

func (c *connection) addReader(event *wire.Event) (refusal string) {
	age := c.relay.Clock.Now().Unix() - event.Packed.CreatedAt()
	key := event.Packed.Author()
	switch {
	case event.Kind != nostr.KindClientAuthentication:
		return "invalid: an AUTH event must be of kind 22242"
	case max(age, -age) > authWindowSeconds:
		return "invalid: an AUTH event must be dated within 10 minutes of now"
	case event.TagValue("challenge") != c.challenge:
		return "invalid: the challenge tag is not this connection's challenge"
	case !c.settings.IsOwnURL(event.TagValue("relay")):
		return "invalid: the relay tag does not name this relay; if it should, the operator must set --public-url"
	case !c.relay.isSigned(event):
		return wire.BadSignature
	case slices.Contains(c.reader, key):
		return ""
	case len(c.reader) == maxReaderKeys:
		return fmt.Sprintf("restricted: at most %d keys can authenticate on one connection", maxReaderKeys)
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	c.reader = append(slices.Clip(c.reader), key)
	return ""
}

func (r *Relay) isSigned(event *wire.Event) bool {
	check := []verify.Check{signatureCheck(event.Packed)}
	r.Verifier.Verify(check)
	return check[0].Valid
}

func signatureCheck(event wire.Packed) verify.Check {
	return verify.Check{PubKey: event.Author(), Message: event.ID(), Sig: event.Sig()}
}

// refuseProtected applies NIP-70: only its author may publish an event tagged "-".
func (c *connection) refuseProtected(event *wire.Event) (refusal string) {
	protected := slices.ContainsFunc(event.Tags, func(tag nostr.Tag) bool { return tag[0] == "-" })
	switch {
	case !protected || slices.Contains(c.reader, event.Packed.Author()):
		return ""
	case c.reader != nil:
		return "restricted: a protected event can be published only by its author"
	}
	c.sendChallenge()
	return "auth-required: a protected event can be published only by its authenticated author"
}

// refuseAnonymous reports whether it has refused a request of which nothing can be
// shown without AUTH. Any other is answered as far as it can be, since game clients never authenticate.
func (c *connection) refuseAnonymous(message wire.Message) bool {
	for i := range message.Filters {
		if c.reader != nil || !c.settings.NeedsAuth(&message.Filters[i]) {
			return false
		}
	}
	c.sendChallenge()
	c.refuse(message, "auth-required: these events are shown only to their authenticated recipient")
	return true
}
