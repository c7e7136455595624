package sashite_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/nbd-wtf/go-nostr"

	s "gamerelay/protocol/sample"
	"gamerelay/protocol/sashite"
)

func errorOf[T any](parser func(*nostr.Event) (T, error)) func(*nostr.Event) error {
	return func(event *nostr.Event) error {
		_, err := parser(event)
		return err
	}
}

func letters(n int) string { return strings.Repeat("a", n) }

// A case's name starts with the number of the constraint in its kind's specification.

func TestRuleSystemConstraints(t *testing.T) {
	r := s.RuleSystem
	s.Run(t, errorOf(sashite.ParseRuleSystem),
		s.Accept("every tag", r.Add("m|application/wasm", "size|100")),
		s.Refuse("another kind", r.As(3418), "kind 3417"),
		s.Accept("1 longest game", r.Set("game|"+letters(32))),
		s.Refuse("1 long game", r.Set("game|"+letters(33)), "game tag"),
		s.Refuse("1 no game", r.Drop("game"), "game tag"),
		s.Refuse("1 two games", r.Add("game|sanki"), "game tag"),
		s.Accept("2 digest", r.Set("x|"+s.GameID)),
		s.Refuse("2 uppercase digest", r.Set("x|"+strings.ToUpper(s.GameID)), "x tag"),
		s.Refuse("2 no digest", r.Drop("x"), "x tag"),
		s.Refuse("2 two digests", r.Add("x|"+s.GameID), "x tag"),
		s.Accept("3 longest abi", r.Set("abi|!~"+letters(62))),
		s.Refuse("3 long abi", r.Set("abi|"+letters(65)), "abi tag"),
		s.Refuse("3 space", r.Set("abi|a b"), "abi tag"),
		s.Refuse("3 control", r.Set("abi|a\x7f"), "abi tag"),
		s.Refuse("3 not ASCII", r.Set("abi|é"), "abi tag"),
		s.Refuse("3 no abi", r.Drop("abi"), "abi tag"),
		s.Refuse("3 two abis", r.Add("abi|b"), "abi tag"),
		s.Accept("4 no url", r.Drop("url")),
		s.Accept("4 two urls", r.Add("url|https://b.example")),
		s.Refuse("4 empty url", r.Add("url|"), "url tag"),
		s.Refuse("4 valueless url", r.Add("url"), "url tag"),
		s.Accept("5 no spec", r.Drop("spec")),
		s.Accept("5 spec without hint", r.Set("spec|"+s.GameID)),
		s.Refuse("5 spec without digest", r.Set("spec|https://a.example"), "spec tag"),
		s.Refuse("5 two specs", r.Add("spec|"+s.GameID), "spec tag"),
		s.Accept("6 no source", r.Drop("source")),
		s.Refuse("6 no commit", r.Set("source|https://a.example"), "source tag"),
		s.Refuse("6 no URL", r.Set("source||v1"), "source tag"),
		s.Refuse("6 two sources", r.Add("source|https://a.example|v2"), "source tag"),
		s.Accept("7 target zero", r.Set("nonce|0|0").WithID(s.OtherID)),
		s.Refuse("7 no nonce", r.Drop("nonce"), "nonce tag is required"),
		s.Refuse("7 no target", r.Set("nonce|1"), "one nonce tag"),
		s.Refuse("7 two nonces", r.Add("nonce|1|0"), "one nonce tag"),
		s.Refuse("7 missed target", r.Set("nonce|1|17"), "fewer leading zero bits"),
		s.Accept("8 a look-alike tag", r.Add("expiration_x|1")),
		s.Refuse("8 expiration", r.Add("expiration|1900000000"), "expiration"),
		s.Accept("9 any label", r.Saying("Sanki\n"+letters(5000))),
	)
}

func stipulating(objective, moves string) s.Draft {
	return s.Composition.Set("objective|"+objective, "moves|"+moves,
		"l|sanki|ns", "l|sanki:"+objective+"|ns", "l|sanki:"+objective+":"+moves+"|ns")
}

func addressing(validators int) s.Draft {
	draft := s.Composition.Drop("p")
	for i := range validators {
		draft = draft.Add(fmt.Sprintf("p|%064x||validator", i))
	}
	return draft
}

func TestCompositionConstraints(t *testing.T) {
	c, session := s.Composition, "e|"+s.GameID+"||game_session"
	s.Run(t, errorOf(sashite.ParseComposition),
		s.Refuse("another kind", c.As(3441), "kind 3440"),
		s.Accept("1 content that is no JSON", c.Saying("[[[")),
		s.Refuse("1 no content", c.Saying(""), "content"),
		s.Accept("2 another game", c.Set("game|go9", "l|go9|ns", "l|go9:mate|ns", "l|go9:mate:2|ns")),
		s.Refuse("2 capital", c.Set("game|Sanki"), "game tag"),
		s.Refuse("2 two games", c.Add("game|sanki"), "game tag"),
		s.Accept("3 own objective", stipulating("sashite.helpmate", "2")),
		s.Accept("3 longest objective", stipulating(letters(32), "2")),
		s.Refuse("3 long objective", stipulating(letters(33), "2"), "objective tag"),
		s.Refuse("3 colon", stipulating("a:b", "2"), "objective tag"),
		s.Refuse("3 two objectives", c.Add("objective|mate"), "objective tag"),
		s.Accept("4 any size", stipulating("mate", strings.Repeat("9", 30))),
		s.Refuse("4 zero", stipulating("mate", "0"), "moves tag"),
		s.Refuse("4 leading zero", stipulating("mate", "02"), "moves tag"),
		s.Refuse("4 sign", stipulating("mate", "+2"), "moves tag"),
		s.Refuse("4 no moves", c.Drop("moves"), "moves tag"),
		s.Refuse("4 two moves", c.Add("moves|2"), "moves tag"),
		s.Accept("5 any order", c.Set("l|sanki:mate:2|ns", "l|sanki|ns", "l|sanki:mate|ns")),
		s.Refuse("5 no namespace", c.Drop("L"), "one L tag"),
		s.Refuse("5 two namespaces", c.Add("L|other"), "one L tag"),
		s.Refuse("5 another namespace", c.Set("L|other"), "three l tags"),
		s.Refuse("5 two labels", c.Set("l|sanki|ns", "l|sanki:mate|ns"), "three l tags"),
		s.Refuse("5 four labels", c.Add("l|sanki|ns"), "three l tags"),
		s.Refuse("5 one label thrice", c.Set("l|sanki|ns", "l|sanki|ns", "l|sanki|ns"), "three l tags"),
		s.Refuse("5 another bound", c.Set("l|sanki|ns", "l|sanki:mate|ns", "l|sanki:mate:20|ns"), "three l tags"),
		s.Refuse("5 a fourth level", c.Set("l|sanki|ns", "l|sanki:mate|ns", "l|sanki:mate:2:|ns"), "three l tags"),
		s.Accept("6 no validator", addressing(0)),
		s.Accept("6 most validators", addressing(32)),
		s.Refuse("6 too many validators", addressing(33), "at most 32"),
		s.Refuse("6 unmarked", c.Add("p|"+s.GM), "p tags must"),
		s.Refuse("6 another role", c.Add("p|"+s.GM+"||timestamper"), "p tags must"),
		s.Refuse("6 npub", c.Add("p|npub1qqq||validator"), "p tags must"),
		s.Refuse("6 repeated", c.Add("p|"+s.Bob+"|wss://a.example|validator"), "once"),
		s.Accept("7 session", c.Add(session)),
		s.Accept("7 rules", c.Add(s.RulesTag)),
		s.Accept("7 both", c.Add(s.RulesTag, session)),
		s.Refuse("7 two sessions", c.Add(session, session), "no other"),
		s.Refuse("7 two rules", c.Add(s.RulesTag, s.RulesTag), "no other"),
		s.Refuse("7 unmarked", c.Add("e|"+s.GameID), "no other"),
		s.Refuse("7 no id", c.Add("e|note1qqq||game_session"), "event ids"),
		s.Accept("8 target just met", c.Set("nonce|1|12")),
		s.Refuse("8 target just missed", c.Set("nonce|1|13"), "fewer leading zero bits"),
		s.Refuse("8 negative target", c.Set("nonce|1|-1"), "one nonce tag"),
		s.Refuse("8 no nonce", c.Drop("nonce"), "nonce tag is required"),
	)
}

func TestChallengePolicyConstraints(t *testing.T) {
	p := s.ChallengePolicy
	open := p.Drop("max_delta").Set("mode|everyone")
	s.Run(t, errorOf(sashite.ParseChallengePolicy),
		s.Refuse("another kind", p.As(30422), "kind 30420"),
		s.Accept("1 wildcard", p.Set("d|*")),
		s.Refuse("1 variant", p.Set("d|sanki:ogi"), "d tag"),
		s.Refuse("1 no d", p.Drop("d"), "d tag"),
		s.Refuse("1 two d", p.Add("d|*"), "d tag"),
		s.Accept("2 everyone", open),
		s.Accept("2 following", open.Set("mode|following")),
		s.Accept("2 nobody", open.Set("mode|nobody")),
		s.Refuse("2 unknown mode", open.Set("mode|friends"), "mode tag"),
		s.Refuse("2 no mode", open.Drop("mode"), "mode tag"),
		s.Refuse("2 two modes", open.Add("mode|nobody"), "mode tag"),
		s.Accept("3 least", p.Set("max_delta|1")),
		s.Accept("3 most", p.Set("max_delta|1000")),
		s.Refuse("3 zero", p.Set("max_delta|0"), "1 to 1000"),
		s.Refuse("3 too much", p.Set("max_delta|1001"), "1 to 1000"),
		s.Refuse("3 leading zero", p.Set("max_delta|010"), "1 to 1000"),
		s.Refuse("3 missing", p.Drop("max_delta"), "1 to 1000"),
		s.Refuse("3 twice", p.Add("max_delta|200"), "1 to 1000"),
		s.Refuse("3 in another mode", open.Add("max_delta|200"), "rating alone"),
		s.Accept("4 no content", p),
		s.Refuse("4 content", p.Saying(" "), "must be empty"),
	)
}

const (
	themeNamespace = "L|" + sashite.ThemeNamespace
	quietKey       = "l|quiet-key|" + sashite.ThemeNamespace
)

func TestValidationShape(t *testing.T) {
	v := s.Validation
	s.Run(t, errorOf(sashite.ParseValidation),
		s.Accept("valid", v),
		s.Accept("decline", v.Saying("depth_mismatch")),
		s.Accept("other p tags", v.Add("p|"+s.GM)),
		s.Accept("themes", v.Add(themeNamespace, quietKey)),
		s.Accept("foreign labels on a decline", v.Saying("unsupported").Add("L|x", "l|Any Text|x")),
		s.Refuse("another kind", v.As(3440), "kind 3441"),
		s.Refuse("no target", v.Drop("e"), "one e tag"),
		s.Refuse("unmarked target", v.Set("e|"+s.OtherID), "one e tag"),
		s.Refuse("target that is no id", v.Set("e|x||composition"), "one e tag"),
		s.Refuse("a second e", v.Add(s.RulesTag), "one e tag"),
		s.Refuse("no composer", v.Set("p|"+s.Alice), "marked composer"),
		s.Refuse("two composers", v.Add("p|"+s.GM+"||composer"), "marked composer"),
		s.Refuse("no verdict", v.Saying(""), "verdict"),
		s.Refuse("verdict with a newline", v.Saying("valid\n"), "verdict"),
		s.Refuse("themes on a decline", v.Saying("unsupported").Add(themeNamespace, quietKey), "only a valid"),
		s.Refuse("theme without namespace", v.Add(quietKey), "one L tag"),
		s.Refuse("namespace without theme", v.Add(themeNamespace), "one L tag"),
		s.Refuse("namespace twice", v.Add(themeNamespace, themeNamespace, quietKey), "one L tag"),
		s.Refuse("malformed theme", v.Add(themeNamespace, "l|Quiet|"+sashite.ThemeNamespace), "hyphens"),
	)
}
