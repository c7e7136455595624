package wire_test

import (
	"encoding/json"
	"reflect"
	"regexp"
	"strings"
	"testing"

	"github.com/nbd-wtf/go-nostr"

	"gamerelay/relay/wire"
	"gamerelay/relay/wire/wiretest"
)

var limits = wire.Limits{Tags: 10, Filters: 3, FilterValues: 5}

func sample() *nostr.Event {
	return wiretest.New(1).Event(func(e *nostr.Event) {
		e.Kind, e.CreatedAt, e.Tags, e.Content = 7, 1234, nostr.Tags{{"t", "x"}}, "a/é<\u2028"
	})
}

func compact(event *nostr.Event) string {
	packed, _ := wire.FromNostr(event)
	return string(packed.Packed.AppendJSON(nil))
}

func TestEventsSurviveEveryForm(t *testing.T) {
	random := wiretest.New(2)
	for range 2000 {
		want := random.Event()
		got, err := wire.DecodeEvent([]byte(want.String()), 10)
		if err != nil {
			t.Fatalf("%v: %s", err, want)
		}
		var reread nostr.Event
		if err := json.Unmarshal(got.Packed.AppendJSON(nil), &reread); err != nil {
			t.Fatal(err)
		}
		if got.String() != want.String() || reread.String() != want.String() || compact(want) != compact(&reread) {
			t.Fatalf("decoded %s\nreread %s\nwant %s", got, reread, want)
		}
		if size := len(got.Packed.AppendJSON(nil)); size != got.Packed.JSONSize() {
			t.Fatalf("JSONSize is %d for %d bytes", got.Packed.JSONSize(), size)
		}
	}
}

func TestOtherSpellingsGiveTheSameBytes(t *testing.T) {
	text := compact(sample())
	for name, spelling := range map[string]string{
		"escapes":      strings.NewReplacer("a/é<", `\u0061\/\u00E9\u003c`, `"kind"`, `"k\u0069nd"`).Replace(text),
		"white space":  strings.NewReplacer(",", " ,\r\n", ":", "\t: ").Replace(text),
		"extra fields": strings.Replace(text, "{", `{"Content":"resign","seen":[[{"id":1}]],`, 1),
	} {
		event, err := wire.DecodeEvent([]byte(spelling), 10)
		if err != nil || string(event.Packed.AppendJSON(nil)) != text {
			t.Errorf("%s: got %v, %v", name, event, err)
		}
	}
}

func TestAnEscapeIsFoundAmongBackslashesOfTheText(t *testing.T) {
	text := compact(wiretest.New(1).Event(func(e *nostr.Event) { e.Content = `\u\/\Z\\/` }))
	for _, spelling := range []string{text, strings.Replace(text, `\\Z`, `\\\u005a`, 1), strings.Replace(text, `\/"`, `\\/"`, 1)} {
		event, err := wire.DecodeEvent([]byte(spelling), 1000)
		if err != nil || string(event.Packed.AppendJSON(nil)) != text {
			t.Errorf("%s: got %v, %v", spelling, event, err)
		}
	}
}

func TestMalformedEventsAreRefusedUnderTheirID(t *testing.T) {
	event := sample()
	clientCues := regexp.MustCompile(`pow|difficulty|timestamp|created_at`)
	for _, c := range []struct{ old, new, want string }{
		{`"content":`, `"c\u006fntent":"resign","content":`, "twice"},
		{event.PubKey, strings.Repeat("A", 64), "pubkey must"},
		{event.Sig, event.Sig[2:], "sig must"},
		{`"kind":7`, `"kind":-1`, "kind must"},
		{`"kind":7`, `"kind":70000`, "kind must"},
		{`"kind":7`, `"kind":7.0`, "kind must"},
		{`"kind":7`, `"kind":"7"`, "kind must"},
		{`"kind":7`, `"kind":07`, "not valid JSON"},
		{`"kind":7,`, ``, "missing: kind"},
		{`"kind":7`, `"kind":8`, "not the hash"},
		{`:1234`, `:-1`, "creation time"},
		{`:1234`, `:1800000000000`, "creation time"},
		{`[["t","x"]]`, `null`, "tags must"},
		{`[["t","x"]]`, `[[]]`, "tags must"},
		{`[["t","x"]]`, `[["t",null]]`, "tags must"},
		{`[["t","x"]]`, `[["t"]` + strings.Repeat(`,["t"]`, 10) + `]`, "at most 10 tags"},
		{`"a/`, "\"\xff", "UTF-8"},
		{`"a/`, `"\ud800`, "UTF-8"},
		{`"a/`, "\"\n", "not valid JSON"},
		{`"sig"`, `"x":` + strings.Repeat("[", 200_000) + `"sig"`, "not valid JSON"},
		{`"}]`, `"},1]`, "too many elements"},
		{`"}]`, `"}]x`, "not valid JSON"},
		{`"}]`, `"}`, "not valid JSON"},
	} {
		m := wire.DecodeMessage([]byte(strings.Replace(`["EVENT",`+compact(event)+`]`, c.old, c.new, 1)), limits)
		if m.Event != nil || m.Claimed.ID != event.ID || !strings.HasPrefix(m.Refusal, "invalid: ") ||
			!strings.Contains(m.Refusal, c.want) || clientCues.MatchString(m.Refusal) {
			t.Errorf("%.40q: got %q for id %q, want %q", c.new, m.Refusal, m.Claimed.ID, c.want)
		}
	}
}

func TestMistypedFiltersAreNeverWidened(t *testing.T) {
	for filters, want := range map[string]string{
		`{"author":[]}`:           "unsupported: ",
		`{"search":"x"}`:          "unsupported: ",
		`{"#state":["start"]}`:    "unsupported: ",
		`{"#":["x"]}`:             "unsupported: ",
		`null`:                    "invalid: ",
		`{"ids":null}`:            "invalid: ",
		`{"#e":null}`:             "invalid: ",
		`{"ids":["abc"]}`:         "invalid: ",
		`{"#p":["npub1"]}`:        "invalid: ",
		`{"#t":[1]}`:              "invalid: ",
		`{"kinds":["1"]}`:         "invalid: ",
		`{"since":1.5}`:           "invalid: ",
		`{"limit":-1}`:            "invalid: ",
		`{"limit":0,"limit":5}`:   "invalid: ",
		`{"kinds":[1,2,3,4,5,6]}`: "invalid: a filter may list at most 5",
		`{},{},{},{}`:             "invalid: a request may have at most 3",
	} {
		m := wire.DecodeMessage([]byte(`["REQ","a\"b",`+filters+`]`), limits)
		if !strings.HasPrefix(m.Refusal, want) || m.Filters != nil || m.Subscription != `a"b` {
			t.Errorf("%s: got %+v, want %q", filters, m, want)
		}
	}
}

func TestMalformedFrames(t *testing.T) {
	for _, text := range []string{
		``, `{}`, `[]`, `[1]`, `["NOTREQ","a",{}]`, `["EVENT"]`, `["EVENT",{}]`, `["REQ",1,{}]`, `["REQ","",{}]`, `["REQ","a"]`,
		`["REQ","` + strings.Repeat("é", 65) + `",{}]`, `["CLOSE"]`, `["CLOSE","a","b"]`, `["NEG-MSG","a","6"]`, `["NEG-MSG","a","6A"]`,
	} {
		if m := wire.DecodeMessage([]byte(text), limits); m.Refusal == "" {
			t.Errorf("%s was accepted as %+v", text, m)
		}
	}
	if m := wire.DecodeMessage([]byte(`["NEG-CLOSE","`+strings.Repeat("é", 64)+`"]`), limits); m.Label != wire.LabelNegClose || m.Refusal != "" {
		t.Errorf("got %+v", m)
	}
}

func TestFiltersMatchAsGoNostrsDo(t *testing.T) {
	random, matches := wiretest.New(3), 0
	for range 300 {
		random.Event()
	}
	for range 300 {
		reference := random.Filter()
		filter := wire.FilterFromNostr(reference)
		for _, event := range random.Events {
			packed, _ := wire.FromNostr(event)
			if got := filter.Matches(packed.Packed); got != reference.Matches(event) {
				t.Fatalf("%s on %s: got %v", reference, event, got)
			} else if got {
				matches++
			}
		}
	}
	if matches < 1000 {
		t.Errorf("only %d pairs matched, which proves little", matches)
	}
}

func TestDecodedFilterIsTheConvertedOne(t *testing.T) {
	got, err := wire.DecodeFilter([]byte(`{"kinds":[3,99999,1,3],"#t":["\u0061\n"],"#state":[],"since":-5,"until":99999999999999999999,"limit":0}`), 10)
	want := wire.FilterFromNostr(nostr.Filter{Kinds: []int{1, 3}, Tags: nostr.TagMap{"t": {"a\n"}, "state": {}}, LimitZero: true})
	if err != nil || !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v, %v\nwant %+v", got, err, want)
	}
}

func FuzzDecodeMessage(f *testing.F) {
	f.Add([]byte(`["EVENT",` + compact(sample()) + `]`))
	f.Add([]byte(`["REQ","a",{"kinds":[1],"#t":["\u0061"],"limit":1},{"since":1}]`))
	f.Add([]byte(`["NEG-OPEN","a",{},"6100"]`))
	probe, _ := wire.FromNostr(sample())
	f.Fuzz(func(t *testing.T, text []byte) {
		m := wire.DecodeMessage(text, limits)
		if m.Refusal == "" && !json.Valid(text) {
			t.Fatal("accepted what is not JSON")
		}
		if m.Event != nil && m.Event.GetID() != m.Event.ID {
			t.Fatal("accepted an id that go-nostr computes otherwise")
		}
		for _, filter := range m.Filters {
			filter.Matches(probe.Packed)
			filter.Conditions()
		}
		for _, reply := range [][]byte{wire.OK(m.Claimed.ID, false, m.Refusal), wire.Closed(m.Subscription, m.Refusal)} {
			if !json.Valid(reply) {
				t.Fatalf("the reply %q is not JSON", reply)
			}
		}
	})
}

// FuzzEventText gives the fuzzer a right id, which it could not find by itself.
func FuzzEventText(f *testing.F) {
	f.Add("a\\", "\"],[\"", "\x00\u2028\U0001F600")
	f.Fuzz(func(t *testing.T, name, value, content string) {
		want := sample()
		want.Tags, want.Content = nostr.Tags{{strings.ToValidUTF8(name, ""), strings.ToValidUTF8(value, "")}}, strings.ToValidUTF8(content, "")
		want.ID = want.GetID()
		got, err := wire.DecodeEvent([]byte(want.String()), 1)
		if err != nil || got.Content != want.Content || !reflect.DeepEqual(got.Tags, want.Tags) {
			t.Fatalf("got %v, %v for %s", got, err, want)
		}
	})
}
