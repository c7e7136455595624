package demo

import (
	"context"
	"crypto/sha256"
	"encoding/base64"
	"fmt"
	"net/http"
	"strings"

	"github.com/nbd-wtf/go-nostr"

	"gamerelay/bench/traffic"
	"gamerelay/protocol/sashite"
	"gamerelay/relay/relayurl"
)

// emptyModule is the smallest valid WebAssembly module: the magic number and the version.
const emptyModule = "\x00asm\x01\x00\x00\x00"

const kindBlossomAuthorization = 24242

// publishRuleSystem names a module and has the relay host it. No puzzle refers to it, as it holds no rules.
func publishRuleSystem(ctx context.Context, publisher *peer) error {
	digest := fmt.Sprintf("%x", sha256.Sum256([]byte(emptyModule)))
	site := relayurl.HTTP(publisher.url)
	err := publisher.publish(ctx, publisher.key.Mine(nostr.Event{
		Kind: sashite.KindRuleSystem, CreatedAt: publisher.now(),
		Tags:    nostr.Tags{{"game", "demo"}, {"x", digest}, {"abi", "example.empty/1"}, {"url", site + "/" + digest + ".wasm"}},
		Content: "A placeholder: the empty WebAssembly module. It shows how a rule system is listed and hosted, and plays no game.",
	}, traffic.DefaultWork))
	if err != nil {
		return err
	}
	token := publisher.key.Sign(nostr.Event{
		Kind: kindBlossomAuthorization, CreatedAt: publisher.now(), Content: "Upload the demo's module",
		Tags: nostr.Tags{{"t", "upload"}, {"x", digest}, {"expiration", fmt.Sprint(publisher.now() + 60)}},
	})
	request, err := http.NewRequestWithContext(ctx, http.MethodPut, site+"/upload", strings.NewReader(emptyModule))
	if err != nil {
		return err
	}
	request.Close = true
	request.Header.Set("Authorization", "Nostr "+base64.StdEncoding.EncodeToString([]byte(token.String())))
	response, err := new(http.Transport).RoundTrip(request) // past any proxy of the environment
	if err != nil {
		return fmt.Errorf("upload the demo's module: %w", err)
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusCreated {
		return fmt.Errorf("the relay refused the demo's module: %s %s", response.Status, response.Header.Get("X-Reason"))
	}
	return nil
}
