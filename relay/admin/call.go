package admin

import (
	"fmt"
	"slices"
)

// The subjects of the Info topic.
const (
	Name        = "name"
	Description = "description"
	Icon        = "icon"
)

// call is one request being carried out.
type call struct {
	*Server
	// subject and reason are the first and second parameter, or empty.
	subject, reason string
	request         *Request // nil if none was signed
	changed         bool
}

// mistake is an error of the caller's, as against a failure of the store.
type mistake struct{ error }

// Entry is an item of a list. One of its first three fields is set.
type Entry struct {
	PubKey string `json:"pubkey,omitempty"`
	ID     string `json:"id,omitempty"`
	IP     string `json:"ip,omitempty"`
	Reason string `json:"reason,omitempty"`
}

// commit applies the call's change, and returns the result that NIP-86 gives to all such methods.
func (c *call) commit(change Change) (any, error) {
	change.Request = c.request
	if err := c.Apply(change); err != nil {
		return nil, err
	}
	c.changed = true
	return true, nil
}

func ban(topic Topic) func(*call) (any, error) {
	return func(c *call) (any, error) {
		return c.commit(Change{Decide: &Decision{Topic: topic, Subject: c.subject, Banned: true, Text: c.reason}})
	}
}

func allow(topic Topic) func(*call) (any, error) {
	return func(c *call) (any, error) {
		return c.commit(Change{Decide: &Decision{Topic: topic, Subject: c.subject, Text: c.reason}})
	}
}

func unban(topic Topic) func(*call) (any, error) {
	return func(c *call) (any, error) {
		return c.commit(Change{Withdraw: &Decision{Topic: topic, Subject: c.subject, Banned: true}})
	}
}

func describe(field string) func(*call) (any, error) {
	return func(c *call) (any, error) {
		decision := &Decision{Topic: Info, Subject: field, Text: c.subject}
		if decision.Text == "" {
			return c.commit(Change{Withdraw: decision})
		}
		return c.commit(Change{Decide: decision})
	}
}

func (c *call) unallowKey() (any, error) {
	return c.commit(Change{Withdraw: &Decision{Topic: Keys, Subject: c.subject}})
}

func (c *call) resetKind() (any, error) {
	return c.commit(Change{Withdraw: &Decision{Topic: Kinds, Subject: c.subject, Banned: c.Ledger.IsBanned(Kinds, c.subject)}})
}

func (c *call) block() (any, error) {
	network, err := parseNetwork(c.subject)
	if err != nil {
		return nil, err
	}
	return c.commit(Change{Decide: &Decision{Topic: Networks, Subject: network.String(), Banned: true, Text: c.reason}})
}

// unblock will not report success for an address that only a wider block keeps out.
func (c *call) unblock() (any, error) {
	network, err := parseNetwork(c.subject)
	if err != nil {
		return nil, err
	}
	if other, blocked := c.Ledger.Blocking(network.Addr()); blocked && !c.Ledger.IsBanned(Networks, network.String()) {
		return nil, mistake{fmt.Errorf("%s has no block of its own; the block in force is on %s", c.subject, other)}
	}
	return c.commit(Change{Withdraw: &Decision{Topic: Networks, Subject: network.String(), Banned: true}})
}

func listBanned(topic Topic) func(*call) (any, error) {
	return func(c *call) (any, error) { return c.entries(topic, true) }
}

func (c *call) listMembers() (any, error) { return c.entries(Keys, false) }

func (c *call) entries(topic Topic, banned bool) (entries []Entry, err error) {
	entries = []Entry{}
	for _, decision := range c.Ledger.List(topic) {
		if decision.Banned != banned {
			continue
		}
		entry := Entry{Reason: decision.Text}
		switch topic {
		case Keys:
			entry.PubKey = decision.Subject
		case Events:
			entry.ID = decision.Subject
		default:
			if entry.IP, err = normalizeNetwork(decision.Subject); err != nil {
				return nil, err
			}
		}
		entries = append(entries, entry)
	}
	return entries, nil
}

func (c *call) listAllowedKinds() (any, error) { return append([]int{}, c.AdmittedKinds()...), nil }

func (c *call) listDisallowedKinds() (any, error) {
	kinds := []int{}
	for kind, admitted := range c.Ledger.Kinds() {
		if !admitted {
			kinds = append(kinds, kind)
		}
	}
	slices.Sort(kinds)
	return kinds, nil
}

func (c *call) listMethods() (any, error) {
	var names []string
	for _, method := range Methods() {
		if method.Name != "supportedmethods" {
			names = append(names, method.Name)
		}
	}
	return names, nil
}
