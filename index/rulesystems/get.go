package rulesystems

import (
	"gamerelay/index/keyspace"
	"gamerelay/protocol/sashite"
	"gamerelay/relay/store"
	"gamerelay/relay/store/kv"
	"gamerelay/relay/wire"
)

// RuleSystem is a conforming kind 3417 event, with what the relay knows of it.
type RuleSystem struct {
	Event      wire.Packed `json:"rule_system"`
	Game       string      `json:"game"`
	ABI        string      `json:"abi"`
	Digest     string      `json:"digest" doc:"The module's SHA-256."`
	ModuleHeld bool        `json:"module_held" doc:"Whether this relay serves the module, at /<digest>."`
	SpecDigest string      `json:"spec_digest,omitzero" doc:"The SHA-256 of the specification, if the event names one."`
	SpecHeld   bool        `json:"spec_held" doc:"Whether this relay serves the specification, at /<spec_digest>."`
	Usage      Usage       `json:"usage"`
}

// Held reports whether the relay hosts the file with this SHA-256.
type Held func(digest [32]byte) bool

func (held Held) hasHex(text string) bool {
	digest, ok := wire.ParseID(text)
	return ok && held(digest)
}

// Get returns the rule system with this id. It finds none if the event is of another kind, or does not conform.
func Get(view *store.View, id wire.ID, held Held) (system RuleSystem, found bool, err error) {
	record, found, err := view.Event(id)
	if !found || record.Kind() != sashite.KindRuleSystem {
		return RuleSystem{}, false, err
	}
	return describe(view, record.Packed, held)
}

func describe(keys kv.Reader, event wire.Packed, held Held) (system RuleSystem, conforms bool, err error) {
	rules, err := sashite.ParseRuleSystem(&event.Unpack().Event)
	if err != nil {
		return RuleSystem{}, false, nil //nolint:nilerr // a rule system that does not conform is ignored
	}
	usage, err := loadUsage(keys, usageKey(event.ID(), rules.Game))
	if err != nil {
		return RuleSystem{}, false, err
	}
	return RuleSystem{
		Event: event, Game: rules.Game, ABI: rules.ABI, Usage: usage,
		Digest: rules.Digest, ModuleHeld: held.hasHex(rules.Digest),
		SpecDigest: rules.SpecDigest, SpecHeld: held.hasHex(rules.SpecDigest),
	}, true, nil
}

// IsNamed reports whether any rule system has this SHA-256 as its module's or its specification's.
func IsNamed(view *store.View, digest [32]byte) (named bool, err error) {
	for _, field := range []byte{byDigest, bySpec} {
		err = view.Scan(kv.Range{Prefix: listKey(keyspace.TermOf(field, wire.ID(digest).String()), nil)}, func(_, _ []byte) bool {
			named = true
			return false
		})
		if named || err != nil {
			break
		}
	}
	return named, err
}
