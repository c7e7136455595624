package wire

import (
	"bytes"
	"encoding/json/jsontext"
	"errors"
	"sync"

	"github.com/nbd-wtf/go-nostr"
)

// texts collects the strings of one event, so that they share one allocation.
type texts struct {
	joined  []byte
	ends    []int // where each string ends in joined
	tagEnds []int // where each tag ends in ends
}

var textsPool = sync.Pool{New: func() any { return new(texts) }}

// add takes a valid JSON string without its quotes.
func (t *texts) add(escaped []byte) {
	t.joined = appendUnescaped(t.joined, escaped)
	t.ends = append(t.ends, len(t.joined))
}

// appendUnescaped undoes the few escapes of canonical JSON.
func appendUnescaped(dst, escaped []byte) []byte {
	for {
		at := bytes.IndexByte(escaped, '\\')
		if at < 0 {
			return append(dst, escaped...)
		}
		char, width := escaped[at+1], 2
		switch char {
		case 'b':
			char = '\b'
		case 'f':
			char = '\f'
		case 'n':
			char = '\n'
		case 'r':
			char = '\r'
		case 't':
			char = '\t'
		case 'u':
			char, width = lowerHex[escaped[at+4]]<<4|lowerHex[escaped[at+5]], 6
		}
		dst = append(append(dst, escaped[:at]...), char)
		escaped = escaped[at+width:]
	}
}

// Unpack returns the event in both forms. The result keeps p, so clone a p that is only lent.
func (p Packed) Unpack() *Event {
	t := textsPool.Get().(*texts)
	defer textsPool.Put(t)
	t.joined, t.ends, t.tagEnds = appendHex(t.joined[:0], p[:createdAt]), t.ends[:0], t.tagEnds[:0]
	for position, text := range p.elements() {
		if position == 0 {
			t.tagEnds = append(t.tagEnds, 0)
		}
		t.add(text)
		t.tagEnds[len(t.tagEnds)-1] = len(t.ends)
	}
	content := p.contentJSON()
	t.joined = appendUnescaped(t.joined, content[1:len(content)-1])
	all := string(t.joined)

	elements, start := make([]string, len(t.ends)), 2*createdAt
	for i, end := range t.ends {
		elements[i], start = all[start:end], end
	}
	tags, first := make(nostr.Tags, len(t.tagEnds)), 0
	for i, end := range t.tagEnds {
		tags[i], first = elements[first:end:end], end
	}
	return &Event{Packed: p, Event: nostr.Event{
		ID: all[:2*authorAt], PubKey: all[2*authorAt : 2*sigAt], Sig: all[2*sigAt : 2*createdAt],
		CreatedAt: nostr.Timestamp(p.CreatedAt()), Kind: p.Kind(), Tags: tags, Content: all[start:],
	}}
}

// FromNostr packs one of go-nostr's events. It checks the shape, and neither
// the id's hash nor the signature.
func FromNostr(event *nostr.Event) (*Event, error) {
	var h header
	switch {
	case !decodeHex(h[:authorAt], event.ID):
		return nil, errID
	case !decodeHex(h[authorAt:sigAt], event.PubKey):
		return nil, errPubKey
	case !decodeHex(h[sigAt:createdAt], event.Sig):
		return nil, errSig
	case event.CreatedAt < 0 || event.CreatedAt > MaxTime:
		return nil, errCreatedAt
	case event.Kind < 0 || event.Kind > maxKind:
		return nil, errKind
	}
	var invalid error
	quote := func(dst []byte, text string) []byte {
		dst, err := jsontext.AppendQuote(dst, text)
		invalid = errors.Join(invalid, err)
		return dst
	}
	tags := []byte{'['}
	for _, tag := range event.Tags {
		if len(tag) == 0 {
			return nil, errTags
		}
		tags = append(separate(tags), '[')
		for _, text := range tag {
			tags = quote(separate(tags), text)
		}
		tags = append(tags, ']')
	}
	content := quote(nil, event.Content)
	if invalid != nil {
		return nil, errJSON
	}
	return h.pack(int64(event.CreatedAt), event.Kind, append(tags, ']'), content).Unpack(), nil
}

// separate appends the comma that goes before any element of a list but the first.
func separate(list []byte) []byte {
	if list[len(list)-1] == '[' {
		return list
	}
	return append(list, ',')
}
