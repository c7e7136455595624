package rulesystems

import (
	"gamerelay/index/fields"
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
	rules, err := sashite.ParseRuleSystem(&record.Unpack().Event)
	if err != nil {
		return RuleSystem{}, false, nil //nolint:nilerr // a rule system that does not conform is ignored
	}
	system = summarize(record.Packed, rules)
	err = system.complete(view.Get, held)
	return system, err == nil, err
}

// summarize returns what the event itself says.
func summarize(event wire.Packed, rules sashite.RuleSystem) RuleSystem {
	return RuleSystem{Event: event, Game: rules.Game, ABI: rules.ABI, Digest: rules.Digest, SpecDigest: rules.SpecDigest}
}

func (s RuleSystem) appendSummary(dst []byte) []byte {
	return fields.AppendTexts(fields.AppendBytes(dst, s.Event), s.Game, s.ABI, s.Digest, s.SpecDigest)
}

func readSummary(f fields.Reader) RuleSystem {
	return RuleSystem{Event: f.Bytes(), Game: f.Text(), ABI: f.Text(), Digest: f.Text(), SpecDigest: f.Text()}
}

// complete adds to a summary what can change.
func (s *RuleSystem) complete(get func(key []byte) ([]byte, error), held Held) error {
	usage, err := get(usageKey(s.Event.ID(), s.Game))
	s.Usage, s.ModuleHeld, s.SpecHeld = decodeUsage(usage), held.hasHex(s.Digest), held.hasHex(s.SpecDigest)
	return err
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
