package httpauth

import (
	"crypto/rand"
	"crypto/sha256"
	"encoding/base64"
	"encoding/hex"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/nbd-wtf/go-nostr"

	"gamerelay/relay/wire"
	"gamerelay/relay/wire/tag"
)

// KindRequest is NIP-98's kind.
const KindRequest = 27235

// Window is how far the date of a NIP-98 event may lie from now, in either direction.
const Window = time.Minute

// Request is what a NIP-98 event must vouch for.
type Request struct {
	Method string
	Body   []byte
	Time   time.Time
}

// Check applies NIP-98 to an event that Event returned. The payload tag is required, as in NIP-86.
// isOwnURL judges the u tag.
func (r Request) Check(event *wire.Event, isOwnURL func(string) bool) error {
	age := r.Time.Unix() - int64(event.CreatedAt)
	switch {
	case event.Kind != KindRequest:
		return fmt.Errorf("the authorization event must be of kind %d", KindRequest)
	case max(age, -age) > int64(Window/time.Second):
		return fmt.Errorf("the authorization event is dated %d s from the relay's time, and the limit is %.0f s; check your clock",
			max(age, -age), Window.Seconds())
	case !isOwnURL(tag.First(event.Tags, "u")):
		return errors.New("the u tag of the authorization event must be this relay's URL, which its operator sets with --public-url")
	case !strings.EqualFold(tag.First(event.Tags, "method"), r.Method):
		return fmt.Errorf("the method tag of the authorization event must be %s", r.Method)
	case !strings.EqualFold(tag.First(event.Tags, "payload"), r.payload()):
		return errors.New("the payload tag of the authorization event must be the SHA-256 of the body, in hex")
	}
	return nil
}

// Sign returns the value of an Authorization header for the request to url. The secret key is in hex.
func (r Request) Sign(url, secret string) (string, error) {
	event := nostr.Event{Kind: KindRequest, CreatedAt: nostr.Timestamp(r.Time.Unix()), Tags: nostr.Tags{
		{"u", url}, {"method", r.Method}, {"payload", r.payload()},
		{"salt", rand.Text()}, // or the same request twice in a second would look like a replay
	}}
	if err := event.Sign(secret); err != nil {
		return "", errors.New("the secret key cannot sign") // go-nostr's error quotes the key
	}
	return Scheme + " " + base64.StdEncoding.EncodeToString([]byte(event.String())), nil
}

func (r Request) payload() string {
	sum := sha256.Sum256(r.Body)
	return hex.EncodeToString(sum[:])
}
