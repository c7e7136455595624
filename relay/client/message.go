package client

import (
	"bytes"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/nbd-wtf/go-nostr"
)

// Message is a relay's message split into its parts. Raw and Event are valid as long as the bytes parsed.
type Message struct {
	Type string // EVENT, OK, EOSE, CLOSED, NOTICE, AUTH, NEG-MSG, NEG-ERR, or any other label, which sets only Raw
	Raw  []byte

	Subscription string   // EVENT, EOSE, CLOSED, NEG-MSG, NEG-ERR
	Event        []byte   // EVENT: the event's JSON, neither decoded nor checked
	Hints        []string // EOSE: NIP-67's "finish" or "more", if the relay gave any
	EventID      string   // OK
	Accepted     bool     // OK
	Reason       string   // OK, CLOSED, NOTICE, NEG-ERR
	Challenge    string   // AUTH
	Negentropy   []byte   // NEG-MSG: the payload, decoded from hex
}

// Next is Read and Parse. The message's bytes are valid until the next read.
func (c *Conn) Next() (Message, error) {
	raw, err := c.Read()
	if err != nil {
		return Message{}, err
	}
	return Parse(raw)
}

// Parse splits a relay's message, and fails if a part that its label requires is missing or mistyped.
func Parse(raw []byte) (Message, error) {
	if message, ok := cutCompactEvent(raw); ok {
		return message, nil
	}
	message := Message{Raw: raw}
	if err := message.decode(); err != nil {
		return message, fmt.Errorf("malformed message %.120q: %w", raw, err)
	}
	return message, nil
}

// cutCompactEvent handles the bulk of all traffic without reading through the event.
func cutCompactEvent(raw []byte) (Message, bool) {
	rest, isEvent := bytes.CutPrefix(raw, []byte(`["EVENT","`))
	end := slices.IndexFunc(rest, func(c byte) bool { return c == '"' || c == '\\' })
	if !isEvent || end < 0 || !bytes.HasPrefix(rest[end:], []byte(`",{`)) || !bytes.HasSuffix(rest, []byte(`}]`)) {
		return Message{}, false
	}
	return Message{Type: "EVENT", Raw: raw, Subscription: string(rest[:end]), Event: rest[end+2 : len(rest)-1]}, true
}

func (m *Message) decode() error {
	var parts []json.RawMessage
	if err := json.Unmarshal(m.Raw, &parts); err != nil {
		return err
	}
	if err := decodePart(parts, 0, &m.Type); err != nil {
		return err
	}
	switch m.Type {
	case "EVENT":
		return errors.Join(decodePart(parts, 1, &m.Subscription), decodePart(parts, 2, (*json.RawMessage)(&m.Event)))
	case "OK":
		return errors.Join(decodePart(parts, 1, &m.EventID), decodePart(parts, 2, &m.Accepted), decodePart(parts, 3, &m.Reason))
	case "EOSE":
		if len(parts) > 2 {
			return errors.Join(decodePart(parts, 1, &m.Subscription), decodePart(parts, 2, &m.Hints))
		}
		return decodePart(parts, 1, &m.Subscription)
	case "NEG-MSG":
		var payload string
		err := errors.Join(decodePart(parts, 1, &m.Subscription), decodePart(parts, 2, &payload))
		if err == nil {
			m.Negentropy, err = hex.DecodeString(payload)
		}
		return err
	case "CLOSED", "NEG-ERR":
		return errors.Join(decodePart(parts, 1, &m.Subscription), decodePart(parts, 2, &m.Reason))
	case "NOTICE":
		return decodePart(parts, 1, &m.Reason)
	case "AUTH":
		return decodePart(parts, 1, &m.Challenge)
	}
	return nil
}

func decodePart[T any](parts []json.RawMessage, index int, into *T) error {
	if index >= len(parts) || string(parts[index]) == "null" {
		return fmt.Errorf("element %d is missing", index)
	}
	return json.Unmarshal(parts[index], into)
}

// EventID returns the id member of an event's JSON without decoding the rest, or nil if it finds none.
// The result points into event.
func EventID(event []byte) []byte {
	for found := true; found; {
		// Quotes inside strings are escaped, so "id" followed by a colon can only be a member's name.
		_, event, found = bytes.Cut(event, []byte(`"id"`))
		if value, isName := bytes.CutPrefix(skipSpace(event), []byte(":")); isName {
			value, isString := bytes.CutPrefix(skipSpace(value), []byte(`"`))
			if id, _, closed := bytes.Cut(value, []byte(`"`)); isString && closed {
				return id
			}
		}
	}
	return nil
}

func skipSpace(text []byte) []byte {
	for len(text) > 0 && text[0] <= ' ' {
		text = text[1:]
	}
	return text
}

// EventMessage returns the EVENT message that publishes event.
func EventMessage(event *nostr.Event) []byte { return []byte(`["EVENT",` + event.String() + `]`) }

// ReqMessage returns a REQ. The filters are JSON and go out as given, since go-nostr's encoding widens some.
func ReqMessage(subscription string, filters ...string) []byte {
	return []byte(`["REQ",` + strings.Join(append([]string{quote(subscription)}, filters...), ",") + `]`)
}

// CloseMessage returns the CLOSE that ends a subscription.
func CloseMessage(subscription string) []byte { return []byte(`["CLOSE",` + quote(subscription) + `]`) }

// NegOpenMessage returns the NEG-OPEN that starts a NIP-77 sync. The filter is JSON.
func NegOpenMessage(subscription, filter string, payload []byte) []byte {
	return fmt.Appendf(nil, `["NEG-OPEN",%s,%s,"%x"]`, quote(subscription), filter, payload)
}

// NegCloseMessage returns the NEG-CLOSE that ends a sync.
func NegCloseMessage(subscription string) []byte {
	return []byte(`["NEG-CLOSE",` + quote(subscription) + `]`)
}

func quote(text string) string {
	quoted, _ := json.Marshal(text) // every string has an encoding
	return string(quoted)
}
