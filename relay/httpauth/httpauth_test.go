package httpauth_test

import (
	"encoding/base64"
	"strings"
	"testing"
	"time"

	"github.com/nbd-wtf/go-nostr"

	"gamerelay/bench/traffic"
	"gamerelay/relay/httpauth"
	"gamerelay/relay/verify"
)

var signer = traffic.NamedKey("signer")

func TestEventTakesEveryBase64(t *testing.T) {
	// The content brings out the characters in which the alphabets differ, and each length of padding.
	for _, content := range []string{"???~~~???", "???~~~???a", "???~~~???ab"} {
		event := signer.Sign(nostr.Event{Kind: 24242, Content: content})
		for _, encoding := range []*base64.Encoding{base64.StdEncoding, base64.RawStdEncoding, base64.URLEncoding, base64.RawURLEncoding} {
			got, err := httpauth.Event("nostr  "+encoding.EncodeToString([]byte(event.String())), verify.New(0))
			if err != nil || got.ID != event.ID {
				t.Errorf("got %v, %v", got, err)
			}
		}
	}
}

func TestEventNamesWhatIsWrong(t *testing.T) {
	altered := func(alter func(*nostr.Event)) string {
		event := signer.Sign(nostr.Event{Kind: 24242})
		alter(event)
		return "Nostr " + base64.StdEncoding.EncodeToString([]byte(event.String()))
	}
	for _, c := range []struct{ header, want string }{
		{"", "needs the header"},
		{"Bearer e30", "needs the header"},
		{"Nostr", "malformed"},
		{"Nostr !", "not base64"},
		{"Nostr e30=", "malformed"},
		{altered(func(e *nostr.Event) { e.Content = "other" }), "malformed"},
		{altered(func(e *nostr.Event) { e.Content = "other"; e.ID = e.GetID() }), "signature"},
	} {
		if _, err := httpauth.Event(c.header, verify.New(0)); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%q: got %v, want %q", c.header, err, c.want)
		}
	}
}

func TestCheck(t *testing.T) {
	const url = "https://relay.example"
	now, body := time.Unix(1_800_000_000, 0), []byte("{}")
	for _, c := range []struct {
		signed    httpauth.Request
		url, want string
	}{
		{httpauth.Request{Method: "POST", Body: body, Time: now.Add(-time.Minute)}, url, ""},
		{httpauth.Request{Method: "post", Body: body, Time: now.Add(time.Minute)}, url, ""},
		{httpauth.Request{Method: "POST", Body: body, Time: now.Add(-61 * time.Second)}, url, "61 s"},
		{httpauth.Request{Method: "POST", Body: body, Time: now.Add(61 * time.Second)}, url, "61 s"},
		{httpauth.Request{Method: "POST", Body: body, Time: now}, "https://other.example", "u tag"},
		{httpauth.Request{Method: "GET", Body: body, Time: now}, url, "method tag"},
		{httpauth.Request{Method: "POST", Time: now}, url, "payload tag"},
	} {
		header, err := c.signed.Sign(c.url, signer.Secret())
		if err != nil {
			t.Fatal(err)
		}
		event, err := httpauth.Event(header, verify.New(0))
		if err != nil {
			t.Fatal(err)
		}
		received, isOwn := httpauth.Request{Method: "POST", Body: body, Time: now}, func(u string) bool { return u == url }
		if err := received.Check(event, isOwn); (err == nil) != (c.want == "") || err != nil && !strings.Contains(err.Error(), c.want) {
			t.Errorf("%+v: got %v, want %q", c.signed, err, c.want)
		}
		event.Kind = 24242
		if received.Check(event, isOwn) == nil {
			t.Error("an event of another kind passed")
		}
	}
}
