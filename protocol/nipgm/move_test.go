package nipgm_test

import (
	"strings"
	"testing"

	"gamerelay/protocol/nipgm"
)

func meaningOf(t *testing.T, data string) nipgm.Fingerprint {
	t.Helper()
	move, err := nipgm.ParseMove([]byte(`{"type":"go","data": ` + data + ` }`))
	if err != nil {
		t.Fatalf("%.60s: %v", data, err)
	}
	return move.Play.Fingerprint()
}

func TestPlaysCompareAsInJavaScript(t *testing.T) {
	zeros := strings.Repeat("0", 200_000)
	// The spellings on one line are equal, and differ from all others.
	classes := [][]string{
		{`1`, `1e0`, `1.0`, `10E-1`, `1.00000000000000000001`, "0." + zeros + "1e200001", "1" + zeros + "e-200000"},
		{`-1`, "-1" + zeros + "E-200000"},
		{`0`, `-0`, `1e-999`, "0." + zeros, "1e-9" + zeros},
		{`9007199254740992`, `9007199254740993`, "9007199254740993" + zeros[:900] + "e-900"},
		{`null`, `1e999`, `-1e999`, "1" + zeros},
		{`true`}, {`false`}, {`"1"`}, {`""`}, {`[]`, `[ ]`}, {`{}`}, {`[[]]`}, {`[1,2]`, "[1 ,\n2]"}, {`[2,1]`}, {`[[1],2]`}, {`["a","b"]`}, {`["ab"]`},
		{`"é/\n😀"`, `"\u00e9\/\u000A\ud83d\ude00"`},
		{`"\ud800"`, `"\uD800"`}, {`"\ud801"`},
		{`"\ufffd"`, "\"\xff\"", "\"\xe2\x82\""},
		{`{"a":1,"b":[true,null]}`, `{"b":[true,null],"a":1}`, `{"a":{"x":2},"b":[true,null],"\u0061":1}`},
		{`{"a":null}`}, {`{"A":null}`},
		{`{"\ud800":3,"\ud801":2}`, `{"\ud800":1,"\ud801":2,"\ud800":3}`},
		{strings.Repeat(`{"a":`, 9000) + "1" + strings.Repeat("}", 9000)},
	}
	seen := map[nipgm.Fingerprint]string{}
	for _, class := range classes {
		want := meaningOf(t, class[0])
		if other, taken := seen[want]; taken {
			t.Errorf("%.60s equals %.60s", class[0], other)
		}
		seen[want] = class[0]
		for _, spelling := range class[1:] {
			if meaningOf(t, spelling) != want {
				t.Errorf("%.60s differs from %.60s", spelling, class[0])
			}
		}
	}
}

func TestMoveEnvelopes(t *testing.T) {
	for text, want := range map[string]nipgm.Move{
		`{"seq":3,"prev":"a","rev":2}`:     {Seq: 3, Rev: 2, Prev: "a", Strict: true},
		`{"seq":3e0,"rev":1.0,"Rev":7}`:    {Seq: 3, Rev: 1, Strict: true},
		`{"seq":1,"rev":9,"rev":0}`:        {Seq: 1},
		"\ufeff{\"seq\":1}":                {Seq: 1},
		`{"seq":"1","rev":1e99,"prev":[]}`: {Seq: nipgm.NoNumber, Rev: nipgm.NoNumber, Strict: true},
		`{"seq":-1,"rev":0.5}`:             {Seq: nipgm.NoNumber, Rev: nipgm.NoNumber, Strict: true},
	} {
		got, err := nipgm.ParseMove([]byte(text))
		if err != nil || got.Seq != want.Seq || got.Rev != want.Rev || got.Prev != want.Prev || got.Strict != want.Strict {
			t.Errorf("%s: got %+v, %v; want %+v", text, got, err, want)
		}
	}
	for _, text := range []string{"", "null", "[]", "e2e4", "{", "{} {}", `{"data":` + strings.Repeat("[", 100_000)} {
		if _, err := nipgm.ParseMove([]byte(text)); err == nil {
			t.Errorf("%.20q was read as a move", text)
		}
	}
}
