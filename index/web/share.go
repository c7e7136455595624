package web

import (
	"html/template"

	"github.com/nbd-wtf/go-nostr/nip19"

	"gamerelay/relay/wire"
)

// maxShareField is the most that a field of a NIP-19 code can hold.
const maxShareField = 255

// share is a NIP-19 code with this relay as its hint. It is empty if there can be none.
type share string

// Link returns the NIP-21 link that opens the code in a Nostr client.
func (s share) Link() template.URL {
	return template.URL("nostr:" + s) // bech32 has only letters and digits
}

// Prefix returns the sort of code: naddr or nevent.
func (s share) Prefix() string {
	if s[1] == 'a' {
		return "naddr"
	}
	return "nevent"
}

func (v *visit) relayHints() []string {
	if v.address == "" || len(v.address) > maxShareField {
		return nil
	}
	return []string{v.address}
}

func (v *visit) shareEvent(id wire.ID, author wire.Key) share {
	code, _ := nip19.EncodeEvent(id.String(), v.relayHints(), author.String()) // fails only for text that is not hex
	return share(code)
}

func (v *visit) shareAddress(address wire.Address) share {
	if len(address.D) > maxShareField {
		return ""
	}
	code, _ := nip19.EncodeEntity(address.Author.String(), address.Kind, address.D, v.relayHints()) // likewise
	return share(code)
}
