// Package tag reads an event's tags and the general values found in them: ids, keys, numbers and
// addresses. Unlike go-nostr's helpers it matches names exactly and accepts tags of any length.
package tag

import (
	"iter"

	"github.com/nbd-wtf/go-nostr"
)

// At returns element i of t, or "" if t is shorter.
func At(t nostr.Tag, i int) string {
	if i < len(t) {
		return t[i]
	}
	return ""
}

// Value returns the second element of t, or "".
func Value(t nostr.Tag) string { return At(t, 1) }

// Marker returns the fourth element of t, where e and p tags state their role, or "".
func Marker(t nostr.Tag) string { return At(t, 3) }

// Named yields the tags called name, in order.
func Named(tags nostr.Tags, name string) iter.Seq[nostr.Tag] {
	return func(yield func(nostr.Tag) bool) {
		for _, t := range tags {
			if len(t) > 0 && t[0] == name && !yield(t) {
				return
			}
		}
	}
}

// Find returns the first tag called name, or nil, and how many there are.
func Find(tags nostr.Tags, name string) (first nostr.Tag, count int) {
	for t := range Named(tags, name) {
		if count == 0 {
			first = t
		}
		count++
	}
	return first, count
}

// First returns the value of the first tag called name, or "".
func First(tags nostr.Tags, name string) string {
	for t := range Named(tags, name) {
		return Value(t)
	}
	return ""
}

// Only returns the value of the tag called name, or "" unless there is exactly one.
func Only(tags nostr.Tags, name string) string {
	if t, count := Find(tags, name); count == 1 {
		return Value(t)
	}
	return ""
}

// Agreed returns the value that all tags called name share, or "" if there is none or they differ.
func Agreed(tags nostr.Tags, name string) string {
	value := First(tags, name)
	for t := range Named(tags, name) {
		if Value(t) != value {
			return ""
		}
	}
	return value
}

// Has reports whether any tag is called name.
func Has(tags nostr.Tags, name string) bool {
	for range Named(tags, name) {
		return true
	}
	return false
}

// HasValue reports whether any tag is called name and holds value.
func HasValue(tags nostr.Tags, name, value string) bool {
	for t := range Named(tags, name) {
		if Value(t) == value {
			return true
		}
	}
	return false
}

// Values returns a new slice with the value of each tag called name, in order.
func Values(tags nostr.Tags, name string) []string {
	var values []string
	for t := range Named(tags, name) {
		values = append(values, Value(t))
	}
	return values
}

// Marked returns the value of the e or p tags called name that carry marker, or "" if none does.
// If they name different things, the value is "" and ambiguous is true.
func Marked(tags nostr.Tags, name, marker string) (value string, ambiguous bool) {
	found := false
	for t := range Named(tags, name) {
		if Marker(t) != marker {
			continue
		}
		if found && Value(t) != value {
			return "", true
		}
		value, found = Value(t), true
	}
	return value, false
}
