package web

import (
	"cmp"
	"strings"
	"unicode"

	"github.com/nbd-wtf/go-nostr/nip19"

	"gamerelay/relay/wire"
)

const (
	kindProfile = 0
	// maxProfileSize is far above any honest profile's, and keeps a page of names cheap.
	maxProfileSize = 16 << 10
	// hues is how many colours the style sheet has for avatars.
	hues = 8
)

// person is a key as pages show it. Anyone can take any name, so the key goes with it.
type person struct {
	Key     wire.Key
	Name    string // the profile's, or else Handle
	Handle  string // the npub, abbreviated
	Initial string
	Hue     byte
}

// HasName reports whether a profile names the person.
func (p person) HasName() bool { return p.Name != p.Handle }

func (v *visit) person(key wire.Key) person {
	if known, ok := v.people[key]; ok {
		return known
	}
	npub, _ := nip19.EncodePublicKey(key.String()) // fails only for text that is not hex
	p := person{Key: key, Handle: npub[:9] + "…" + npub[len(npub)-4:], Hue: key[len(key)-1] % hues}
	name := v.profileName(key)
	p.Name = cmp.Or(name, p.Handle)
	p.Initial = strings.ToUpper(string([]rune(cmp.Or(name, npub[6:]))[0]))
	v.people[key] = p
	return p
}

// maxPeople bounds the profiles that one page reads. Further people are shown by their keys.
const maxPeople = 200

func (v *visit) profileName(key wire.Key) string {
	if len(v.people) >= maxPeople {
		return ""
	}
	record, found, err := v.view.Current(wire.Address{Kind: kindProfile, Author: key})
	if v.err = cmp.Or(v.err, err); !found || len(record.Packed) > maxProfileSize {
		return ""
	}
	profile := decode[struct {
		Name        string `json:"name"`
		DisplayName string `json:"display_name"`
	}](record.Unpack().Content)
	return cmp.Or(visibleName(profile.DisplayName), visibleName(profile.Name))
}

// visibleName returns "" for a name that shows as nothing, and would leave its link with nothing to click.
func visibleName(name string) string {
	return clip(strings.TrimLeftFunc(name, func(r rune) bool {
		return unicode.In(r, unicode.Z, unicode.Cc, unicode.Cf, unicode.M, unicode.Other_Default_Ignorable_Code_Point)
	}), maxNameLength)
}

// group is the first of some people, and how many more there are.
type group struct {
	People []person
	More   int
}

func (v *visit) group(keys []wire.Key, most int) group {
	shown := keys[:min(len(keys), most)]
	return group{each(shown, v.person), len(keys) - len(shown)}
}
