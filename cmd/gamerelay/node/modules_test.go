package node_test

import (
	"crypto/sha256"
	"encoding/base64"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/nbd-wtf/go-nostr"

	"gamerelay/bench/traffic"
	"gamerelay/cmd/gamerelay/node/nodetest"
)

func moduleDigest(content string) string { return fmt.Sprintf("%x", sha256.Sum256([]byte(content))) }

func wantUpload(t *testing.T, r *nodetest.Relay, key traffic.Key, content string, status int, text string) {
	t.Helper()
	token := key.Sign(nostr.Event{Kind: 24242, CreatedAt: r.Traffic.Now(), Tags: nostr.Tags{
		{"t", "upload"}, {"x", moduleDigest(content)}, {"expiration", fmt.Sprint(int64(r.Traffic.Now()) + 60)}, {"server", "localhost"},
	}})
	got := nodetest.Do(t, http.MethodPut, r.HTTPURL+"/upload", strings.NewReader(content),
		"Authorization", "Nostr "+base64.RawURLEncoding.EncodeToString([]byte(token.String())))
	if got.Status != status || !strings.Contains(got.Body, text) {
		t.Fatalf("got %d %s, want %d with %s", got.Status, got.Body, status, text)
	}
}

func TestModuleHosting(t *testing.T) {
	const module, spec = "\x00asm\x01\x00\x00\x00", "# The rules"
	publisher := traffic.NamedKey("publisher")
	r := nodetest.Start(t)
	wantUpload(t, r, publisher, module, http.StatusForbidden, "--publisher")

	r = r.Restart("--publisher", publisher.Public, "--module-quota", "18B")
	wantUpload(t, r, publisher, module, http.StatusForbidden, "3417")
	rules := publisher.Mine(nostr.Event{Kind: 3417, CreatedAt: r.Traffic.Now(), Tags: nostr.Tags{
		{"game", "sanki"}, {"x", moduleDigest(module)}, {"abi", "example/1"}, {"spec", moduleDigest(spec)},
	}}, traffic.DefaultWork)
	r.Connect().Accepts(rules)
	wantUpload(t, r, traffic.NamedKey("stranger"), module, http.StatusForbidden, "--publisher")
	wantUpload(t, r, publisher, module, http.StatusCreated, r.HTTPURL+"/"+moduleDigest(module)+".wasm")
	wantUpload(t, r, publisher, spec, http.StatusTooManyRequests, "quota")

	r = r.Restart()
	if got := r.Get("/" + moduleDigest(module) + ".wasm"); got.Body != module {
		t.Errorf("after a restart: %+v", got)
	}
	wantHeld := func(module, spec bool) {
		t.Helper()
		body := r.Get("/api/v1/rule-systems/" + rules.ID).Body
		if !strings.Contains(body, fmt.Sprintf(`"module_held":%t`, module)) || !strings.Contains(body, fmt.Sprintf(`"spec_held":%t`, spec)) {
			t.Errorf("got %s, want module %t and spec %t", body, module, spec)
		}
	}
	wantHeld(true, false)

	if err := os.Remove(filepath.Join(r.Settings().Data, "modules", moduleDigest(module))); err != nil {
		t.Fatal(err)
	}
	wantUpload(t, r, publisher, spec, http.StatusCreated, moduleDigest(spec))
	wantHeld(false, true)
	for _, path := range []string{"/" + moduleDigest(module), "/no-such-page"} {
		if got := r.Get(path); got.Status != http.StatusNotFound {
			t.Errorf("%s: %+v", path, got)
		}
	}
}
