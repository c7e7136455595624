package policies_test

import (
	"encoding/json"
	"slices"
	"strings"
	"testing"

	"gamerelay/policies"
	s "gamerelay/protocol/sample"
)

func mustParseKinds(tb testing.TB, list string) policies.KindSet {
	tb.Helper()
	set, err := policies.ParseKinds(list)
	if err != nil {
		tb.Fatal(err)
	}
	return set
}

func TestDefaultKinds(t *testing.T) {
	listed := []int{
		2600, 2601, 21600, 21601, 21602, 32600, 32601, 32602, 30420, 30422,
		30, 64, 0, 3, 5, 7, 1111, 1059, 21059, 24133, 1984, 1985, 10000, 10002, 10063,
	}
	set := mustParseKinds(t, "default")
	for kind := -1; kind <= 65536; kind++ {
		if want := slices.Contains(listed, kind) || 3410 <= kind && kind <= 3441; set.Contains(kind) != want {
			t.Errorf("Contains(%d) = %v", kind, !want)
		}
	}
	wantAnswer(t, policies.OnlyKinds(set), s.Move, "")
	wantAnswer(t, policies.OnlyKinds(set), s.New(1), "blocked: kind 1 ")
	wantAnswer(t, policies.OnlyKinds(mustParseKinds(t, "default,1")), s.New(1), "")
	wantAnswer(t, policies.OnlyKinds(policies.KindSet{}), s.New(0), "blocked: ")
}

func TestParseKinds(t *testing.T) {
	for list, want := range map[string]string{
		"all":                    "0-65535",
		"default,all":            "0-65535",
		"7 , 30000 - 30010,1, ,": "1,7,30000-30010",
		"1-10,2-3,11,13,13":      "1-11,13",
	} {
		if got := mustParseKinds(t, list).String(); got != want {
			t.Errorf("%q = %q, want %q", list, got, want)
		}
	}
	for list, want := range map[string]string{
		"": "no kinds", " , ": "no kinds", "1,chess": `"chess"`, "-1": `"-1"`, "1-": `"1-"`, "1 2": `"1 2"`,
		"1-2-3": `"1-2-3"`, "65536": "highest kind", "9-1": "write 1-9",
	} {
		if _, err := policies.ParseKinds(list); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want an error with %s", list, err, want)
		}
	}
}

func TestKindSetAsText(t *testing.T) {
	var set policies.KindSet
	if err := json.Unmarshal([]byte(`"3, 1-2, 9"`), &set); err != nil {
		t.Fatal(err)
	}
	if err := set.UnmarshalText([]byte("4,x")); err == nil {
		t.Error("accepted a bad list")
	}
	if text, err := json.Marshal(set); err != nil || string(text) != `"1-3,9"` {
		t.Errorf("got %s, %v", text, err)
	}
}

func TestAmendedKinds(t *testing.T) {
	for _, c := range []struct {
		kinds    string
		admitted map[int]bool
		want     string
	}{
		{"1-3,7", nil, "1-3,7"},
		{"1-3,5-7", map[int]bool{4: true, 9: false}, "1-7"},
		{"1-5", map[int]bool{1: false, 3: false, 4: true, 65535: true}, "2,4-5,65535"},
		{"all", map[int]bool{0: false, 65535: false}, "1-65534"},
		{"7", map[int]bool{7: false}, ""},
	} {
		kinds, err := policies.ParseKinds(c.kinds)
		if got := kinds.Amend(c.admitted).String(); err != nil || got != c.want {
			t.Errorf("%s with %v: got %q, %v; want %q", c.kinds, c.admitted, got, err, c.want)
		}
	}
}
