// Package cluster makes several nodes one relay. Their writes go through one
// JetStream stream, which each node replays into its own store; ephemeral events
// go over core NATS; snapshots and modules lie in object stores.
//
// Connect comes first, then Link.Join for the data folder, then New and Log.Run.
package cluster

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net"
	"net/url"
	"regexp"
	"strings"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
)

const (
	// attemptTime bounds one request. NATS leaves many unanswered while it changes leaders.
	attemptTime = 2 * time.Second
	// framing is room enough for what a message holds beside one event.
	framing = 4 << 10
)

// Config says how to reach the cluster. The files are optional.
type Config struct {
	// URLs may hold credentials, and so appears in no error and no log line.
	URLs string
	// Name is the stream's, and starts every subject and bucket.
	Name                                       string
	CredentialsFile, CAFile, CertFile, KeyFile string
	// Timeout is how long a write or a read waits before it is refused.
	Timeout time.Duration
	// EventBytes is the size of the largest event, which the servers must take.
	EventBytes int
	Now        func() time.Time
	Log        *slog.Logger
}

// Link is a connection to NATS, which mends itself until Close.
type Link struct {
	Config
	nats *nats.Conn
	js   jetstream.JetStream
	// Join sets these.
	stream   jetstream.Stream
	identity identity
}

var validName = regexp.MustCompile(`^[A-Za-z0-9_-]{1,64}$`)

// Connect waits for a server to answer, until ctx ends. It gives up at once on
// what waiting cannot mend, such as a wrong password.
func Connect(ctx context.Context, config Config) (*Link, error) {
	if err := config.check(); err != nil {
		return nil, err
	}
	l := &Link{Config: config}
	err := l.persist(ctx, "waiting for a NATS server", func() (err error) {
		l.nats, err = nats.Connect(config.URLs, config.options()...)
		_, isNetwork := errors.AsType[*net.OpError](err)
		if err == nil || isNetwork || errors.Is(err, nats.ErrNoServers) || errors.Is(err, io.EOF) {
			return err
		}
		return fatal{err}
	})
	if err != nil {
		return nil, fmt.Errorf("connect to NATS: %w", err)
	}
	if most := l.nats.MaxPayload(); most < int64(config.EventBytes+framing) {
		l.Close()
		return nil, fmt.Errorf("NATS takes messages of at most %d bytes; set its max_payload to %d or more, or lower --max-message-size",
			most, config.EventBytes+framing)
	}
	if l.js, err = jetstream.New(l.nats); err != nil {
		l.Close()
		return nil, err
	}
	return l, nil
}

// check finds a malformed URL before the client does, whose error would quote it.
func (c Config) check() error {
	for i, text := range strings.Split(c.URLs, ",") {
		address, err := url.Parse(strings.TrimSpace(text))
		if err != nil || address.Scheme != "nats" && address.Scheme != "tls" || address.Hostname() == "" ||
			strings.Trim(address.Path, "/")+address.RawQuery+address.Fragment != "" {
			return fmt.Errorf("URL %d of --nats is not like nats://host:4222 or tls://user:password@host:4222; percent-encode any punctuation in a password", i+1)
		}
	}
	if !validName.MatchString(c.Name) {
		return errors.New("--nats-name must be 1 to 64 letters, digits, hyphens and underscores")
	}
	return nil
}

func (c Config) options() []nats.Option {
	options := []nats.Option{
		nats.Name(c.Name), nats.NoEcho(), nats.NoCallbacksAfterClientClose(),
		nats.MaxReconnects(-1), nats.IgnoreAuthErrorAbort(), nats.ReconnectWait(250 * time.Millisecond),
		// A message that cannot be sent now must fail, not turn up after its refusal.
		nats.ReconnectBufSize(-1),
		// A server whose host has died is left within the default timeout.
		nats.PingInterval(2 * time.Second), nats.MaxPingsOutstanding(2),
		nats.DisconnectErrHandler(func(_ *nats.Conn, err error) { c.Log.Warn("lost the NATS server", "error", err) }),
		nats.ReconnectHandler(func(conn *nats.Conn) { c.Log.Info("connected to NATS again", "server", conn.ConnectedAddr()) }),
		nats.ErrorHandler(func(_ *nats.Conn, _ *nats.Subscription, err error) { c.Log.Warn("NATS reports trouble", "error", err) }),
	}
	if c.CredentialsFile != "" {
		options = append(options, nats.UserCredentials(c.CredentialsFile))
	}
	if c.CAFile != "" {
		options = append(options, nats.RootCAs(c.CAFile))
	}
	if c.CertFile != "" {
		options = append(options, nats.ClientCert(c.CertFile, c.KeyFile))
	}
	return options
}

// Close ends the connection. Log.Run must have returned.
func (l *Link) Close() { l.nats.Close() }
