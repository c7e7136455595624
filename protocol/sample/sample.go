// Package sample builds unsigned events for tests of parsers and policies: one conforming event of
// each shape, and the edits that make a case out of it. A tag is written with | between its elements.
package sample

import (
	"slices"
	"strings"

	"github.com/nbd-wtf/go-nostr"

	"gamerelay/relay/wire/tag"
)

// The keys and ids that the samples use.
const (
	GM       = "a1a1a1a1a1a1a1a1a1a1a1a1a1a1a1a1a1a1a1a1a1a1a1a1a1a1a1a1a1a1a1a1"
	Alice    = "b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2"
	Bob      = "c3c3c3c3c3c3c3c3c3c3c3c3c3c3c3c3c3c3c3c3c3c3c3c3c3c3c3c3c3c3c3c3"
	GameID   = "d4d4d4d4d4d4d4d4d4d4d4d4d4d4d4d4d4d4d4d4d4d4d4d4d4d4d4d4d4d4d4d4"
	OtherID  = "e5e5e5e5e5e5e5e5e5e5e5e5e5e5e5e5e5e5e5e5e5e5e5e5e5e5e5e5e5e5e5e5"
	RulesID  = "0000f6f6f6f6f6f6f6f6f6f6f6f6f6f6f6f6f6f6f6f6f6f6f6f6f6f6f6f6f6f6"
	MinedID  = "0008f7f7f7f7f7f7f7f7f7f7f7f7f7f7f7f7f7f7f7f7f7f7f7f7f7f7f7f7f7f7" // 12 leading zero bits
	Root     = "e|" + GameID + "||root"
	RulesTag = "e|" + RulesID + "||rules"
)

// Now is the created_at of every sample.
const Now = 1_800_000_000

// Draft is an event under edit. Every method returns a copy.
type Draft nostr.Event

// New returns an event by GM with the id MinedID.
func New(kind int, tags ...string) Draft {
	return Draft{ID: MinedID, PubKey: GM, CreatedAt: Now, Kind: kind}.Add(tags...)
}

// Event returns the finished event.
func (d Draft) Event() *nostr.Event { return (*nostr.Event)(&d) }

// Add appends tags.
func (d Draft) Add(tags ...string) Draft {
	d.Tags = slices.Clone(d.Tags)
	for _, t := range tags {
		d.Tags = append(d.Tags, strings.Split(t, "|"))
	}
	return d
}

// Drop removes every tag called name.
func (d Draft) Drop(name string) Draft {
	d.Tags = slices.DeleteFunc(slices.Clone(d.Tags), func(t nostr.Tag) bool { return tag.At(t, 0) == name })
	return d
}

// Set puts tags in place of all those that share a name with one of them.
func (d Draft) Set(tags ...string) Draft {
	for _, t := range tags {
		name, _, _ := strings.Cut(t, "|")
		d = d.Drop(name)
	}
	return d.Add(tags...)
}

// As changes the kind.
func (d Draft) As(kind int) Draft { d.Kind = kind; return d }

// By changes the author.
func (d Draft) By(pubKey string) Draft { d.PubKey = pubKey; return d }

// Saying changes the content.
func (d Draft) Saying(content string) Draft { d.Content = content; return d }

// WithID changes the id.
func (d Draft) WithID(id string) Draft { d.ID = id; return d }

// At changes created_at.
func (d Draft) At(createdAt int64) Draft { d.CreatedAt = nostr.Timestamp(createdAt); return d }
