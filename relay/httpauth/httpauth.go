// Package httpauth reads and checks the signed event that authorises an HTTP request.
// Its errors are written for the client.
package httpauth

import (
	"encoding/base64"
	"errors"
	"fmt"
	"strings"

	"gamerelay/relay/verify"
	"gamerelay/relay/wire"
)

// Scheme is the first word of the Authorization header, and the challenge of a 401.
const Scheme = "Nostr"

// maxTags leaves room for a Blossom event that lists many blobs.
const maxTags = 500

// toStandardBase64 exists because NIP-98 clients send the standard alphabet, and Blossom ones the URL alphabet.
var toStandardBase64 = strings.NewReplacer("-", "+", "_", "/")

// Event returns the event in the value of an Authorization header, with its id and signature
// checked. The base64 may be of either alphabet, padded or not. What the event permits, and
// whether its author may ask, is for the caller to check.
func Event(header string, verifier *verify.Verifier) (*wire.Event, error) {
	scheme, token, _ := strings.Cut(strings.TrimSpace(header), " ")
	if !strings.EqualFold(scheme, Scheme) {
		return nil, errors.New(`the request needs the header "Authorization: Nostr", followed by a signed event in base64`)
	}
	text, err := base64.RawStdEncoding.DecodeString(toStandardBase64.Replace(strings.Trim(token, " =")))
	if err != nil {
		return nil, fmt.Errorf("the Authorization header is not base64: %w", err)
	}
	event, err := wire.DecodeEvent(text, maxTags)
	if err != nil {
		return nil, fmt.Errorf("the authorization event is malformed: %w", err)
	}
	checks := []verify.Check{{PubKey: event.Packed.Author(), Message: event.Packed.ID(), Sig: event.Packed.Sig()}}
	if verifier.Verify(checks); !checks[0].Valid {
		return nil, errors.New("the signature of the authorization event does not match it")
	}
	return event, nil
}
