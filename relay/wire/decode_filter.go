package wire

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
)

// maxFilterFields leaves room for every letter and keeps matching cheap.
const maxFilterFields = 64

// errUnsupported marks a filter that may be right for another relay.
var errUnsupported = errors.New("unsupported")

// DecodeFilter reads one filter object of at most maxValues list values. A
// field that is unknown, repeated or of the wrong type is an error, since
// leaving it out would widen the filter.
func DecodeFilter(text []byte, maxValues int) (Filter, error) {
	d := newDecoder(text, strictJSON)
	defer d.release()
	filter, err := d.filter(maxValues)
	if d.broken || err == nil && !d.atEnd() {
		return Filter{}, errJSON
	}
	return filter, err
}

// filterReader holds a filter's remaining allowance of list values.
type filterReader struct {
	*decoder
	valuesLeft int
}

func (d *decoder) filter(maxValues int) (Filter, error) {
	if !d.take('{') {
		return Filter{}, errors.New("a filter must be a JSON object")
	}
	f, r := Everything(), filterReader{d, maxValues}
	var names []string
	for !d.take('}') {
		text, ok := d.text()
		if !ok {
			return f, errJSON
		}
		name := string(text)
		if slices.Contains(names, name) {
			return f, fmt.Errorf("the filter field %.40q is given twice", name)
		}
		if names = append(names, name); len(names) > maxFilterFields {
			return f, fmt.Errorf("a filter may have at most %d fields", maxFilterFields)
		}
		err := r.field(&f, name)
		if r.valuesLeft < 0 {
			return f, fmt.Errorf("a filter may list at most %d values", maxValues)
		}
		if err != nil {
			return f, err
		}
	}
	if len(f.Tags) > 0 && !f.IsNarrow() && f.Kinds == nil {
		return f, fmt.Errorf("%w: the tag %.40q is not indexed; add kinds, authors or a single-letter tag to the filter",
			errUnsupported, f.Tags[0].Name)
	}
	f.normalize()
	return f, nil
}

func (r *filterReader) field(f *Filter, name string) error {
	const hexList = "a list of values of 64 lowercase hex digits"
	var ok bool
	var want string
	switch {
	case name == "ids":
		f.IDs, ok = readList(r, func() (id ID, ok bool) { ok = r.hex(id[:]); return id, ok })
		want = hexList
	case name == "authors":
		f.Authors, ok = readList(r, func() (key Key, ok bool) { ok = r.hex(key[:]); return key, ok })
		want = hexList
	case name == "kinds":
		f.Kinds, ok = readList(r, r.smallInteger)
		want = "a list of whole numbers"
	case name == "since":
		f.Since, ok = r.integer()
		want = "whole Unix seconds"
	case name == "until":
		f.Until, ok = r.integer()
		want = "whole Unix seconds"
	case name == "limit":
		f.Limit, ok = r.smallInteger()
		ok, want = ok && f.Limit >= 0, "a whole number, 0 or more"
	case strings.HasPrefix(name, "#") && name != "#":
		var tag TagFilter
		tag.Name, _ = escape(name[1:])
		tag.Values, ok = readList(r, r.escaped)
		want = "a list of strings"
		if name == "#e" || name == "#p" {
			ok, want = ok && !slices.ContainsFunc(tag.Values, isNotID), hexList
		}
		f.Tags = append(f.Tags, tag)
	default:
		return fmt.Errorf("%w: this relay knows no filter field %.40q", errUnsupported, name)
	}
	if !ok {
		return fmt.Errorf("%.40q must be %s", name, want)
	}
	return nil
}

func isNotID(text string) bool {
	_, ok := ParseID(text)
	return !ok
}

func (r *filterReader) smallInteger() (int, bool) {
	n, ok := r.integer()
	return int(min(max(n, -1), math.MaxInt32)), ok
}

func (r *filterReader) escaped() (string, bool) {
	var ok bool
	if r.content, ok = r.appendCanonical(r.content[:0]); !ok {
		return "", false
	}
	return string(r.content[1 : len(r.content)-1]), true
}

func readList[T ID | Key | int | string](r *filterReader, read func() (T, bool)) ([]T, bool) {
	if !r.take('[') {
		return nil, false
	}
	values := []T{}
	for !r.take(']') {
		value, ok := read()
		if r.valuesLeft--; !ok || r.valuesLeft < 0 {
			return nil, false
		}
		values = append(values, value)
	}
	return values, true
}
