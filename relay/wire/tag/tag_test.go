package tag_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/nbd-wtf/go-nostr"

	"gamerelay/protocol/sample"
	"gamerelay/relay/wire/tag"
)

func TestLookupsMatchWholeNamesAndSurviveShortTags(t *testing.T) {
	tags := nostr.Tags{nil, {}, {"dd", "x"}, {"d"}, {"d", "game10"}, {"seq", "1"}, {"seq", "1"}, {"x", "y"}}
	for name, c := range map[string]struct{ got, want string }{
		"a valueless first tag counts": {tag.First(tags, "d"), ""},
		"first":                        {tag.First(tags, "seq"), "1"},
		"a prefix of a name":           {tag.First(tags, "se"), ""},
		"only":                         {tag.Only(tags, "x"), "y"},
		"only, repeated":               {tag.Only(tags, "seq"), ""},
		"agreed, repeated":             {tag.Agreed(tags, "seq"), "1"},
		"agreed, differing":            {tag.Agreed(append(tags, nostr.Tag{"x", "z"}), "x"), ""},
	} {
		if c.got != c.want {
			t.Errorf("%s: got %q, want %q", name, c.got, c.want)
		}
	}
	if tag.HasValue(tags, "d", "game1") || !tag.HasValue(tags, "d", "game10") || tag.Has(tags, "") {
		t.Error("names and values must match whole")
	}
	if got := tag.Values(tags, "d"); !slices.Equal(got, []string{"", "game10"}) {
		t.Errorf("Values = %q", got)
	}
}

func TestIsHex32ChecksEveryByteAtEveryPosition(t *testing.T) {
	for position := range 64 {
		for c := range 256 {
			s := []byte(sample.GM)
			s[position] = byte(c)
			if got, want := tag.IsHex32(string(s)), nostr.IsValid32ByteHex(string(s)); got != want {
				t.Fatalf("IsHex32(%q) = %v", s, got)
			}
		}
	}
	if tag.IsHex32(sample.GM[1:]) || tag.IsHex32(sample.GM+"0") {
		t.Error("accepted a wrong length")
	}
}

func TestDecimal(t *testing.T) {
	for s, want := range map[string]int64{"0": 0, "007": 7, "9223372036854775807": 1<<63 - 1} {
		if got, ok := tag.Decimal(s); !ok || got != want {
			t.Errorf("Decimal(%q) = %d, %v", s, got, ok)
		}
	}
	for _, s := range []string{"", "+1", "-1", "1.0", "1e3", " 1", "1_0", "0x1", "٣", "9223372036854775808"} {
		if got, ok := tag.Decimal(s); ok {
			t.Errorf("Decimal(%q) = %d", s, got)
		}
	}
}

func TestParseAddress(t *testing.T) {
	for _, s := range []string{"32601:" + sample.GM + ":a:b", "0:" + sample.GM + ":"} {
		if address, ok := tag.ParseAddress(s); !ok || address.String() != s || address.PubKey != sample.GM {
			t.Errorf("ParseAddress(%q) = %v, %v", s, address, ok)
		}
	}
	for _, s := range []string{
		"", "naddr1qq", "32601:" + sample.GM, ":" + sample.GM + ":a", "65536:" + sample.GM + ":a",
		"32601:" + strings.ToUpper(sample.GM) + ":a",
	} {
		if _, ok := tag.ParseAddress(s); ok {
			t.Errorf("accepted %q", s)
		}
	}
}
