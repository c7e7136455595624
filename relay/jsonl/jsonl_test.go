package jsonl_test

import (
	"bytes"
	"compress/gzip"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"runtime"
	"slices"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/nbd-wtf/go-nostr"
	"golang.org/x/text/encoding/unicode"

	"gamerelay/relay/jsonl"
)

var limits = jsonl.Limits{Bytes: 4096, Tags: 10}

// line returns an event whose content starts with the name, and goes on with all that could mislead a splitter.
func line(name string) string {
	event := nostr.Event{
		PubKey: strings.Repeat("a", 64), Sig: strings.Repeat("b", 128), CreatedAt: 1700000000, Kind: 1,
		Tags: nostr.Tags{{"EVENT", "]"}}, Content: name + " é}]\n{\"event\":\\",
	}
	event.ID = event.GetID()
	return event.String()
}

func pretty(text string) string {
	var out bytes.Buffer
	if err := json.Indent(&out, []byte(text), "", "  "); err != nil {
		panic(err)
	}
	return out.String()
}

func gzipped(t *testing.T, text string) string {
	var out bytes.Buffer
	w := gzip.NewWriter(&out)
	_, err := io.WriteString(w, text)
	if err := errors.Join(err, w.Close()); err != nil {
		t.Fatal(err)
	}
	return out.String()
}

// read returns each event's name, each bad entry's place and cause, and the final error.
func read(file io.Reader) (got []string) {
	for entry, err := range jsonl.Read(file, limits) {
		switch {
		case err != nil:
			got = append(got, "failed: "+err.Error())
		case entry.Bad != nil:
			got = append(got, fmt.Sprintf("%s: %v", entry.Place, entry.Bad))
		default:
			name, _, _ := strings.Cut(entry.Event.Content, " ")
			got = append(got, name)
		}
	}
	return got
}

func expect(t *testing.T, file string, want ...string) {
	t.Helper()
	for _, reader := range []io.Reader{strings.NewReader(file), iotest.OneByteReader(strings.NewReader(file))} {
		if got := read(reader); !slices.EqualFunc(got, want, strings.HasPrefix) {
			t.Fatalf("got %q, want %q", got, want)
		}
	}
}

func TestEveryFormGivesTheSameEvents(t *testing.T) {
	a, b := line("A"), line("B")
	utf16, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(a + "\r\n" + b)
	if err != nil {
		t.Fatal(err)
	}
	for name, file := range map[string]string{
		"lines":           a + "\n" + b + "\n",
		"CRLF and blanks": "\r\n" + a + "\r\n \t\r\n" + b,
		"byte order mark": "\ufeff" + a + "\n\ufeff" + b,
		"UTF-16":          utf16,
		"gzip":            gzipped(t, "\ufeff"+a+"\n") + gzipped(t, b),
		"no line break":   a + b,
		"array":           "[" + a + "," + b + "]",
		"pretty array":    pretty("[" + a + "," + b + "]"),
		"pretty objects":  pretty(a) + "\n" + pretty(b),
		"several arrays":  "[" + a + "]\n[]\n[" + b + "]",
		"frames":          `["EVENT","s",` + a + "]\n" + `["EOSE","s"]` + "\n" + `["EVENT",` + b + "]",
		"array of frames": pretty(`[["EVENT","s",` + a + `],["EVENT",` + b + "]]"),
		"a game's log":    `{"event":` + a + `,"received_at":1.5}` + "\n" + pretty(`{"received_at":"x","event":`+b+"}"),
	} {
		t.Run(name, func(t *testing.T) { expect(t, file, "A", "B") })
	}
	expect(t, "")
}

func TestABadLineIsNamedAndTheRestIsRead(t *testing.T) {
	a := line("A")
	for bad, cause := range map[string]string{
		"connecting to relay":             "not a JSON object",
		"[INFO] connected":                "not a JSON object",
		"]":                               "not a JSON object",
		`["HELLO"]`:                       "an array must be",
		`["EVENT","s",5]`:                 "an event must be a JSON object",
		`{"event":{"id":1}}`:              "id must be",
		strings.Replace(a, "A ", "X ", 1): "id is not the hash",
		strings.Replace(a, "1700000", "1700 000", 1): "not valid JSON",
		strings.Replace(a, "é", "\xe9", 1):           "not valid JSON",
		line(strings.Repeat("x", 100_000)):           "larger than the limit of 4096",
		`{"deep":` + strings.Repeat("[", 100_000):    "larger than the limit",
	} {
		expect(t, a+"\n\n"+bad+"\n"+line("B"), "A", "line 3: "+cause, "B")
	}
}

func TestALineCutAnywhereCostsOnlyItself(t *testing.T) {
	frame := func(event string) string { return `["EVENT","s",` + event + "]" }
	for _, form := range []func(string) string{strings.Clone, frame, pretty} {
		whole := form(line("A"))
		for end := 2; end < len(whole); end++ {
			expect(t, whole[:end]+"\n"+form(line("B")), "line 1: the JSON is cut short", "B")
		}
	}
}

func TestArraysNameTheirItems(t *testing.T) {
	a, b := line("A"), line("B")
	expect(t, "["+a+",null,{},"+b+"]", "A", "line 1, item 2: not a JSON", "line 1, item 3: a field is missing", "B")
	expect(t, "\n["+a+",\n"+b+",\n", "A", "B", "line 2: the array that starts here never ends")
	expect(t, strings.Replace(pretty("["+a+","+b+"]"), `aaa",`, "aaa,", 1), "line 2, item 1: the JSON is cut", "B")
}

func TestABrokenStreamIsAnError(t *testing.T) {
	file := gzipped(t, line("A")+"\n")
	expect(t, file[:len(file)-4], "A", "failed: cannot read past line 2: unexpected EOF")
	expect(t, file[:4], "failed: unexpected EOF")
	got := read(io.MultiReader(strings.NewReader(line("A")+"\n{"), iotest.ErrReader(errors.New("unplugged"))))
	if want := []string{"A", "failed: cannot read past line 2: unplugged"}; !slices.Equal(got, want) {
		t.Fatalf("got %q", got)
	}
}

func TestAHugeLineTakesLittleMemory(t *testing.T) {
	file := `{"content":"` + strings.Repeat("x", 16<<20) + "\"}\n" + line("B")
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	got := read(strings.NewReader(file))
	runtime.ReadMemStats(&after)
	if used := after.TotalAlloc - before.TotalAlloc; len(got) != 2 || got[1] != "B" || used > 1<<20 {
		t.Fatalf("got %q with %d bytes", got, used)
	}
}

// FuzzRead checks that no line, however broken, hides the event on the next one.
func FuzzRead(f *testing.F) {
	for _, seed := range []string{line("A"), pretty(line("A")), "[" + line("A"), `["EVENT",`, "[", `{"event":`, `{"a":"\`} {
		f.Add(seed)
	}
	last := line("LAST")
	f.Fuzz(func(t *testing.T, text string) {
		if got := read(strings.NewReader("\n" + text + "\n" + last)); !slices.Contains(got, "LAST") {
			t.Fatalf("got %q", got)
		}
	})
}

func TestLogLinesKeepTheirReceipts(t *testing.T) {
	logged := `{"event":` + line("a") + `,"received_at":1700000005,"arrival":7}`
	foreign := `{"event":` + line("b") + `,"received_at":"yesterday","arrival":7}`
	var got []string
	for entry, err := range jsonl.Read(strings.NewReader(gzipped(t, logged+"\n"+pretty("["+logged+"]")+"\n"+foreign+"\n"+line("c"))), limits) {
		if err = errors.Join(err, entry.Bad); err != nil {
			t.Fatal(err)
		}
		got = append(got, fmt.Sprint(max(entry.Received.Unix(), 0), entry.Arrival))
	}
	if want := []string{"1700000005 7", "1700000005 7", "0 0", "0 0"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}
