package wire

import (
	"errors"
	"fmt"
)

const maxKind = 65535

// These texts go into OK messages, which clients search for words such as
// "created_at". So they avoid that name and never quote the input.
var (
	errJSON      = errors.New("not valid JSON in UTF-8")
	errNotObject = errors.New("an event must be a JSON object")
	errID        = errors.New("id must be 64 lowercase hex digits")
	errPubKey    = errors.New("pubkey must be 64 lowercase hex digits")
	errSig       = errors.New("sig must be 128 lowercase hex digits")
	errCreatedAt = errors.New("the creation time must be whole Unix seconds, not milliseconds")
	errKind      = errors.New("kind must be a whole number from 0 to 65535")
	errTags      = errors.New("tags must be a list of lists, each of one or more strings")
	errContent   = errors.New("content must be a string")
	errRepeated  = errors.New("a field of the event is given twice")
	errWrongID   = errors.New("id is not the hash of the event")
)

type eventField int

const (
	fieldID eventField = iota
	fieldPubKey
	fieldSig
	fieldCreatedAt
	fieldKind
	fieldTags
	fieldContent
	fieldUnknown
)

// fieldErrors says what each field must be, whether it is wrong or missing.
var fieldErrors = [fieldUnknown]error{errID, errPubKey, errSig, errCreatedAt, errKind, errTags, errContent}

func eventFieldNamed(name []byte) eventField {
	switch string(name) {
	case "id":
		return fieldID
	case "pubkey":
		return fieldPubKey
	case "sig":
		return fieldSig
	case "created_at":
		return fieldCreatedAt
	case "kind":
		return fieldKind
	case "tags":
		return fieldTags
	case "content":
		return fieldContent
	}
	return fieldUnknown
}

// DecodeEvent reads one event object and checks its id, but not its signature.
// Fields beyond the seven are unsigned, and are dropped.
func DecodeEvent(text []byte, maxTags int) (*Event, error) {
	d := newDecoder(text, strictJSON)
	defer d.release()
	event, err := d.event(maxTags)
	if d.broken || err == nil && !d.atEnd() {
		return nil, errJSON
	}
	return event, err
}

func (d *decoder) event(maxTags int) (*Event, error) {
	if !d.take('{') {
		return nil, errNotObject
	}
	var (
		h             header
		created, kind int64
		tagCount      int
		seen          [fieldUnknown]bool
	)
	for !d.take('}') {
		name, ok := d.text()
		if !ok {
			return nil, errJSON
		}
		field := eventFieldNamed(name)
		if field == fieldUnknown {
			d.skip()
			continue
		}
		if seen[field] {
			return nil, errRepeated
		}
		switch field {
		case fieldID:
			ok = d.hex(h[:authorAt])
		case fieldPubKey:
			ok = d.hex(h[authorAt:sigAt])
		case fieldSig:
			ok = d.hex(h[sigAt:createdAt])
		case fieldCreatedAt:
			created, ok = d.integer()
			ok = ok && created >= 0 && created <= MaxTime
		case fieldKind:
			kind, ok = d.integer()
			ok = ok && kind >= 0 && kind <= maxKind
		case fieldTags:
			if tagCount, ok = d.readTags(maxTags); tagCount > maxTags {
				return nil, fmt.Errorf("an event may have at most %d tags", maxTags)
			}
		default:
			d.content, ok = d.appendCanonical(d.content[:0])
		}
		if seen[field] = ok; !ok {
			return nil, fieldErrors[field]
		}
	}
	for field, present := range seen {
		if !present {
			return nil, fmt.Errorf("a field is missing: %w", fieldErrors[field])
		}
	}
	packed := h.pack(created, int(kind), d.tags, d.content)
	if !packed.HasOwnID() {
		return nil, errWrongID
	}
	return packed.Unpack(), nil
}

// readTags leaves the canonical JSON of the tags in d.tags. It gives up at the
// first tag beyond limit.
func (d *decoder) readTags(limit int) (count int, ok bool) {
	if !d.take('[') {
		return 0, false
	}
	d.tags = append(d.tags[:0], '[')
	for !d.take(']') {
		if count++; count > limit || !d.take('[') {
			return count, false
		}
		d.tags = append(separate(d.tags), '[')
		for more := true; more; more = !d.take(']') {
			if d.tags, ok = d.appendCanonical(separate(d.tags)); !ok {
				return count, false
			}
		}
		d.tags = append(d.tags, ']')
	}
	d.tags = append(d.tags, ']')
	return count, true
}
