package cluster

import (
	"bytes"
	"context"
	"crypto/ed25519"
	"crypto/rand"
	"crypto/x509"
	"encoding/pem"
	"fmt"
	"log/slog"
	"math/big"
	"net"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/nats-io/jwt/v2"
	"github.com/nats-io/nats-server/v2/server"
	"github.com/nats-io/nkeys"

	"gamerelay/relay/cluster/natstest"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func configFor(t *testing.T, url string) Config {
	return Config{URLs: url, Name: "test", Timeout: time.Minute, EventBytes: 1 << 20, Now: time.Now, Log: slog.New(slog.NewTextHandler(t.Output(), nil))}
}

func connect(t *testing.T, config Config) *Link {
	t.Helper()
	link, err := Connect(t.Context(), config)
	must(t, err)
	t.Cleanup(link.Close)
	return link
}

func TestAPasswordIsUsedAndNeverShown(t *testing.T) {
	servers := natstest.Start(t, 1, func(o *server.Options) { o.Username, o.Password = "relay", "hunter2" })
	as := func(user string) string { return strings.Replace(servers.URL(0), "//", "//"+user+"@", 1) }
	connect(t, configFor(t, as("relay:hunter2"))).Close()
	refused := func(ctx context.Context, url, want string) {
		var log bytes.Buffer
		config := configFor(t, url)
		config.Log = slog.New(slog.NewTextHandler(&log, nil))
		_, err := Connect(ctx, config)
		if shown := fmt.Sprint(err, log.String()); !strings.Contains(shown, want) || strings.Contains(shown, "hunter") {
			t.Errorf("%s: got %s, want %s", url, shown, want)
		}
	}
	refused(t.Context(), as("relay:hunter3"), "Authorization Violation")
	refused(t.Context(), as("relay:hunter%zz"), "URL 1 of --nats")
	refused(t.Context(), as("relay:hunter/2"), "URL 1 of --nats")
	refused(t.Context(), servers.URL(0)+",hunter2", "URL 2 of --nats")
	servers.Stop(0)
	ended, cancel := context.WithCancel(t.Context())
	cancel()
	refused(ended, as("relay:hunter2"), "waiting for a NATS server")
}

func TestTheDefaultPayloadLimitIsRefused(t *testing.T) {
	servers := natstest.Start(t, 1, func(o *server.Options) { o.MaxPayload = 0 })
	if _, err := Connect(t.Context(), configFor(t, servers.URL(0))); err == nil || !strings.Contains(err.Error(), "max_payload") {
		t.Errorf("got %v", err)
	}
}

func fileOf(t *testing.T, content []byte) string {
	path := filepath.Join(t.TempDir(), "file")
	must(t, os.WriteFile(path, content, 0o600))
	return path
}

func TestTLSInBothDirections(t *testing.T) {
	public, private, err := ed25519.GenerateKey(nil)
	must(t, err)
	template := &x509.Certificate{
		SerialNumber: big.NewInt(1), NotAfter: time.Now().Add(time.Hour), IPAddresses: []net.IP{{127, 0, 0, 1}},
		IsCA: true, BasicConstraintsValid: true,
	}
	certificate, err := x509.CreateCertificate(rand.Reader, template, template, public, private)
	must(t, err)
	key, err := x509.MarshalPKCS8PrivateKey(private)
	must(t, err)
	certFile := fileOf(t, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: certificate}))
	keyFile := fileOf(t, pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: key}))
	servers := natstest.Start(t, 1, func(o *server.Options) {
		o.TLSConfig, err = server.GenTLSConfig(&server.TLSConfigOpts{CertFile: certFile, KeyFile: keyFile, CaFile: certFile, Verify: true})
		o.TLSTimeout = time.Minute.Seconds()
		must(t, err)
	})
	config := configFor(t, servers.URL(0))
	config.CertFile, config.KeyFile = certFile, keyFile
	if _, err := Connect(t.Context(), config); err == nil || !strings.Contains(err.Error(), "certificate") {
		t.Errorf("with an unknown authority: got %v", err)
	}
	config.CAFile = certFile
	connect(t, config)
}

func TestACredentialsFile(t *testing.T) {
	newKey := func(prefix nkeys.PrefixByte) (nkeys.KeyPair, string) {
		pair, err := nkeys.CreatePair(prefix)
		must(t, err)
		public, err := pair.PublicKey()
		must(t, err)
		return pair, public
	}
	operator, operatorID := newKey(nkeys.PrefixByteOperator)
	account, accountID := newKey(nkeys.PrefixByteAccount)
	user, userID := newKey(nkeys.PrefixByteUser)
	accountToken, err := jwt.NewAccountClaims(accountID).Encode(operator)
	must(t, err)
	userToken, err := jwt.NewUserClaims(userID).Encode(account)
	must(t, err)
	seed, err := user.Seed()
	must(t, err)
	credentials, err := jwt.FormatUserConfig(userToken, seed)
	must(t, err)
	accounts := new(server.MemAccResolver)
	must(t, accounts.Store(accountID, accountToken))
	servers := natstest.Start(t, 1, func(o *server.Options) {
		o.TrustedKeys, o.AccountResolver, o.JetStream = []string{operatorID}, accounts, false
	})
	config := configFor(t, servers.URL(0))
	if _, err := Connect(t.Context(), config); err == nil {
		t.Error("the server asks for no credentials")
	}
	config.CredentialsFile = fileOf(t, credentials)
	connect(t, config)
}
