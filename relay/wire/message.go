package wire

import (
	"errors"
	"fmt"
	"unicode/utf8"
)

// MaxSubscriptionID is NIP-01's limit on a subscription id, in characters.
const MaxSubscriptionID = 64

// Label is the first element of a client's message.
type Label string

// The messages a client can send.
const (
	LabelEvent    Label = "EVENT"
	LabelReq      Label = "REQ"
	LabelClose    Label = "CLOSE"
	LabelAuth     Label = "AUTH"
	LabelCount    Label = "COUNT"
	LabelNegOpen  Label = "NEG-OPEN"
	LabelNegMsg   Label = "NEG-MSG"
	LabelNegClose Label = "NEG-CLOSE"
)

var labels = [...]Label{LabelEvent, LabelReq, LabelClose, LabelAuth, LabelCount, LabelNegOpen, LabelNegMsg, LabelNegClose}

// Limits bounds what one message may hold.
type Limits struct {
	Tags         int // in an event
	Filters      int // in a REQ
	FilterValues int // in all the lists of a filter
}

// Message is a client's message. When Refusal is set it was malformed, and the
// other fields hold what could be told of it, so that the reply can be addressed.
type Message struct {
	Label        Label
	Event        *Event
	Subscription string
	// HasSubscription tells an empty id from none.
	HasSubscription bool
	Filters         []Filter
	// Negentropy is the NIP-77 payload, decoded from hex.
	Negentropy []byte

	// Refusal is a reason with its NIP-01 prefix.
	Refusal string
	// Claimed is what a malformed event says of itself.
	Claimed Claim
}

// NamesEvent reports whether there is an id to address an OK to.
func (m *Message) NamesEvent() bool { return m.Event != nil || m.Claimed.ID != "" }

// Claim is the id and kind that a malformed event gives, where it gives them.
type Claim struct {
	ID   string
	Kind int
}

// DecodeMessage reads one client message. The result does not keep text.
func DecodeMessage(text []byte, limits Limits) Message {
	d := newDecoder(text, strictJSON)
	defer d.release()
	var m Message
	err := d.message(&m, limits)
	if err == nil && !d.take(']') {
		err = fmt.Errorf("too many elements in the %s message", m.Label)
	}
	if d.broken || err == nil && !d.atEnd() {
		err = errJSON
	}
	if err == nil {
		return m
	}
	m.Event, m.Filters, m.Refusal = nil, nil, "invalid: "+err.Error()
	if errors.Is(err, errUnsupported) {
		m.Refusal = err.Error()
	}
	if m.Label == LabelEvent || m.Label == LabelAuth {
		m.Claimed = readClaim(text)
	}
	return m
}

func (d *decoder) message(m *Message, limits Limits) (err error) {
	if !d.take('[') {
		return errors.New("a message must be a JSON array")
	}
	name, ok := d.text()
	if !ok {
		return errors.New(`a message must start with its type, such as "EVENT" or "REQ"`)
	}
	for _, label := range labels {
		if string(name) == string(label) {
			m.Label = label
		}
	}
	switch m.Label {
	case LabelEvent, LabelAuth:
		m.Event, err = d.event(limits.Tags)
	case LabelClose, LabelNegClose:
		err = d.subscription(m)
	case LabelReq, LabelCount:
		if err = d.subscription(m); err == nil {
			m.Filters, err = d.filters(limits)
		}
	case LabelNegOpen, LabelNegMsg:
		if err = d.subscription(m); err == nil {
			err = d.negentropy(m, limits)
		}
	default:
		err = fmt.Errorf("%w: this relay knows no message of type %.20q", errUnsupported, string(name))
	}
	return err
}

// subscription keeps an id that is somewhat too long, so that its CLOSED reaches the right place.
func (d *decoder) subscription(m *Message) error {
	id, ok := d.text()
	length := utf8.RuneCount(id)
	if ok && length <= 16*MaxSubscriptionID {
		m.Subscription, m.HasSubscription = string(id), true
	}
	if !ok || length == 0 || length > MaxSubscriptionID {
		return fmt.Errorf("a subscription id must be a string of 1 to %d characters", MaxSubscriptionID)
	}
	return nil
}

func (d *decoder) filters(limits Limits) ([]Filter, error) {
	var filters []Filter
	for d.peek() != ']' {
		if len(filters) == limits.Filters {
			return nil, fmt.Errorf("a request may have at most %d filters", limits.Filters)
		}
		filter, err := d.filter(limits.FilterValues)
		if err != nil {
			return nil, err
		}
		filters = append(filters, filter)
	}
	if filters == nil {
		return nil, errors.New("a request needs at least one filter")
	}
	return filters, nil
}

func (d *decoder) negentropy(m *Message, limits Limits) error {
	if m.Label == LabelNegOpen {
		filter, err := d.filter(limits.FilterValues)
		if m.Filters = []Filter{filter}; err != nil {
			return err
		}
	}
	text, ok := d.text()
	if m.Negentropy = make([]byte, len(text)/2); !ok || !decodeHex(m.Negentropy, text) {
		return errors.New("a negentropy message must be a string of lowercase hex")
	}
	return nil
}

// readClaim goes through a malformed EVENT again, as far as it is JSON at all.
func readClaim(text []byte) (claim Claim) {
	d := newDecoder(text, strictJSON, lenientUTF8)
	defer d.release()
	d.take('[')
	d.skip()
	for inside := d.take('{'); inside; {
		var name []byte
		name, inside = d.text()
		switch field := eventFieldNamed(name); {
		case field == fieldID && d.peek() == '"' && claim.ID == "":
			if id, _ := d.text(); len(id) <= 256 {
				claim.ID = string(id)
			}
		case field == fieldKind && d.peek() == '0':
			kind, _ := d.integer()
			claim.Kind = int(kind)
		default:
			d.skip()
		}
	}
	return claim
}
