package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/nbd-wtf/go-nostr/nip19"

	"gamerelay/bench/traffic"
	"gamerelay/cmd/gamerelay/node/nodetest"
	"gamerelay/internal/clock"
)

func TestAdminOnAFolderRunningOrNot(t *testing.T) {
	r := nodetest.Start(t)
	data, key := "--data="+r.Settings().Data, r.Traffic.Key()
	npub, err := nip19.EncodePublicKey(key.Public)
	if err != nil {
		t.Fatal(err)
	}
	requireOutcome(t, 0, "done\n", "admin", "banpubkey", npub, "spam, and \x1b[2J", data)
	r.Connect().Answers(r.Traffic.Composition(traffic.CompositionOptions{Composer: key}), "blocked:")
	r.Stop()
	requireOutcome(t, 0, key.Public+`  spam, and \x1b[2J`+"\n", "admin", data, "listbannedpubkeys")
	requireOutcome(t, 0, "true\n", "admin", data, "--json", "allowpubkey", key.Public)
	requireOutcome(t, 0, `[{"pubkey":"`+key.Public+`"}]`, "admin", data, "--json", "listallowedpubkeys")
	requireOutcome(t, 0, "\n2600\n2601\n", "admin", data, "listallowedkinds")
	requireOutcome(t, 2, "banpubkey KEY [REASON]", "admin", data, "banpubkey")
	requireOutcome(t, 2, "--relay", "admin", data, "--relay=", "banpubkey", key.Public)
	requireOutcome(t, 1, "not a relay's data folder", "admin", "--data", t.TempDir(), "listblockedips")
}

func TestAdminOnARemoteRelay(t *testing.T) {
	key, file := traffic.NamedKey("administrator"), filepath.Join(t.TempDir(), "key")
	r := nodetest.StartAt(t, clock.NewManual(time.Now()), "--admin", key.Public)
	nsec, err := nip19.EncodePrivateKey(key.Secret())
	if err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(file, []byte(nsec+"\r\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	rename := []string{"admin", "--relay", r.URL, "changerelayname", "Chess, mostly"}
	t.Setenv(secretKeyVariable, "")
	requireOutcome(t, 1, secretKeyVariable, rename...)
	t.Setenv(secretKeyVariable, r.Traffic.Key().Secret())
	requireOutcome(t, 1, "not an administrator", rename...)
	requireOutcome(t, 0, "done", append(rename, "--key-file", file)...)
	if name := r.Relay.Info().Name; name != "Chess, mostly" {
		t.Errorf("the name is %q", name)
	}
	if strings.Contains(requireOutcome(t, 1, "not the key itself", append(rename, "--key-file", nsec)...)+
		requireOutcome(t, 2, "secret key", "admin", "--relay", r.URL, "banpubkey", nsec), nsec) {
		t.Error("an error quotes the secret key")
	}
}
