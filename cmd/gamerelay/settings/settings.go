// Package settings declares each of the relay's settings once. A declaration
// gives the flag, the GAMERELAY_* variable and the key of the TOML file.
package settings

import (
	"errors"
	"fmt"
	"log/slog"
	"time"

	"gamerelay/policies"
)

// Settings is all that a relay is told.
type Settings struct {
	Storage
	Server   `group:"Server"`
	Identity `group:"Identity (NIP-11)"`
	Policy   `group:"Policy"`
	Limits   `group:"Limits"`
	Rates    `group:"Rate limits, for each client address (IPv6: each /64); 0 lifts one"`
	Cluster  `group:"Cluster"`
}

// Storage is the settings that every command on a data folder needs. A setting
// tagged restart cannot be changed by a reload.
type Storage struct {
	Config string `placeholder:"FILE" restart:"" help:"TOML file of settings, named like these flags. Flags and variables override it."`
	Data   string `default:"./data" placeholder:"DIR" restart:"" help:"The data folder."`
}

// Server says where the relay listens and how it logs.
type Server struct {
	Listen        string     `default:"127.0.0.1:7447" restart:"" help:"Address for the WebSocket and HTTP."`
	MetricsListen string     `default:"127.0.0.1:7448" restart:"" help:"Address for /metrics and pprof, which should stay private. Empty turns them off."`
	PublicURL     URL        `name:"public-url" placeholder:"URL" help:"The relay's address as clients know it, such as wss://relay.example. Signed requests must name it. Default: the listening address."`
	TrustedProxy  Networks   `default:"127.0.0.0/8,::1" help:"Proxies whose X-Forwarded-For is believed, as addresses or networks."`
	LogLevel      slog.Level `default:"info" help:"Least severe log line to write: debug, info, warn or error."`
	LogFormat     string     `default:"text" enum:"text,json" restart:"" help:"Format of log lines: text or json."`
}

// Identity is how the relay presents itself.
type Identity struct {
	Name        string `default:"gamerelay" help:"The relay's name."`
	Description string `default:"A Nostr relay for turn-based games." help:"What the relay is for."`
	Icon        string `placeholder:"URL" help:"URL of its icon."`
	Contact     string `placeholder:"URI" help:"How to reach the operator, such as a mailto: address."`
}

// Policy says what is admitted and whom the operator trusts.
type Policy struct {
	Kinds       policies.KindSet `default:"default" help:"Kinds to admit: numbers, ranges, 'default' and 'all', as in default,1,30000-30010."`
	MinPow      int              `default:"10" help:"Bits of NIP-13 proof of work asked of the Sashité kinds that carry a nonce."`
	MinPowKind  BitsByKind       `placeholder:"KIND=BITS" help:"Another minimum for single kinds, as in 3423=8,3440=16."`
	ClockPast   time.Duration    `default:"1s" help:"How old an event of a self-timed Sashité game may be. Their bots need 1s to 5s."`
	ClockFuture time.Duration    `default:"5s" help:"How far ahead such an event may be dated."`
	Validator   Keys             `placeholder:"KEY" help:"Puzzle validators to trust when a request names none."`
	GM          Keys             `name:"gm" placeholder:"KEY" help:"GMs whose events are exempt from rate limits."`
	Admin       Keys             `placeholder:"KEY" help:"Keys that may manage the relay over NIP-86. The first is its NIP-11 pubkey."`
	MembersOnly bool             `help:"Admit events only from allowed keys, admins, listed GMs and those GMs' players."`
	Publisher   Keys             `placeholder:"KEY" help:"Keys that may upload the modules and specifications of rule systems."`
}

// Limits bounds what one client, and all together, can ask.
type Limits struct {
	MaxMessageSize      Size `default:"1MiB" help:"Largest message."`
	MaxTags             int  `default:"5000" help:"Most tags in an event."`
	MaxSubscriptions    int  `default:"512" help:"Most subscriptions on a connection."`
	MaxFilters          int  `default:"32" help:"Most filters in a request."`
	MaxFilterValues     int  `default:"10000" help:"Most values in all the lists of a filter."`
	DefaultLimit        int  `default:"5000" help:"Events sent for a filter that has no limit and names no ids, authors or indexed tag."`
	MaxLimit            int  `default:"100000" help:"Highest limit that is honoured."`
	MaxSyncEvents       int  `default:"1000000" help:"Most events that the filter of one NIP-77 sync may match."`
	ModuleQuota         Size `default:"1GiB" help:"Disk for all uploaded modules together."`
	DiskReserve         Size `default:"512MiB" help:"Below this much free disk, only events of running games are stored; below half of it, none. At least 256MiB."`
	MaxConnections      int  `default:"20000" help:"Most open connections."`
	MaxBacklog          Size `default:"16MiB" help:"Live events that may wait for one reader before it is closed. Its filters may take as much again."`
	MaxConnectionMemory Size `default:"192MiB" help:"Backlogs, filters and unfinished messages of all connections. Past it, the largest holders are closed."`
	SignatureCache      Size `default:"64MiB" restart:"" help:"Memory for tables that speed up the signature checks of busy keys."`
}

// Rates bounds each client address.
type Rates struct {
	NoRateLimits          bool `help:"Lift all of these, as for a benchmark or a private network."`
	ConnectionsPerAddress int  `default:"512" help:"Most open connections."`
	EventRate             int  `default:"1000" help:"Events a second. Those of running games have as much again, and are never refused."`
	ByteRate              Size `default:"2MiB" help:"Bytes a second."`
	QueryRate             int  `default:"500" help:"Queries a second over the socket. Together they may read 1,000 times as many index entries."`
	RequestRate           int  `default:"200" help:"HTTP requests a second."`
}

// Cluster makes the relay one node of several. Without NATS the rest has no effect.
type Cluster struct {
	NATS                 string        `name:"nats" placeholder:"URL" restart:"" help:"NATS servers with JetStream, with commas between. Nodes that share them are one relay. A URL may carry user:password@ or token@."`
	NATSName             string        `name:"nats-name" default:"gamerelay" restart:"" help:"Name of the stream, and start of every subject and bucket. Relays that share NATS servers each need their own."`
	NATSCredentials      string        `name:"nats-credentials" placeholder:"FILE" restart:"" help:"NATS credentials file, with a user's JWT and seed."`
	NATSCA               string        `name:"nats-ca" placeholder:"FILE" restart:"" help:"PEM certificates to trust for TLS to NATS, in place of the system's."`
	NATSCert             string        `name:"nats-cert" placeholder:"FILE" restart:"" help:"PEM certificate to show to NATS."`
	NATSKey              string        `name:"nats-key" placeholder:"FILE" restart:"" help:"PEM key of that certificate."`
	NATSTimeout          time.Duration `name:"nats-timeout" default:"10s" restart:"" help:"How long a write or a read waits for the cluster before it is refused. NATS takes 4s to 9s to replace a dead leader."`
	NATSSnapshotInterval time.Duration `name:"nats-snapshot-interval" default:"6h" restart:"" help:"Time between snapshots. The stream keeps what was written since the last but one."`
}

// leastDiskReserve leaves Badger, which gets half of it, room to merge its tables and to close.
const leastDiskReserve Size = 256 << 20

// Validate names each setting that is out of range.
func (s *Settings) Validate() error {
	const kib, mib, anyCount = 1 << 10, 1 << 20, 1 << 30
	errs := []error{
		within("min-pow", s.MinPow, 0, 256),
		within("clock-past", s.ClockPast, time.Second, 24*time.Hour),
		within("clock-future", s.ClockFuture, time.Second, 24*time.Hour),
		within("max-message-size", s.MaxMessageSize, kib, 16*mib),
		within("max-tags", s.MaxTags, 1, anyCount),
		within("max-subscriptions", s.MaxSubscriptions, 1, anyCount),
		within("max-filters", s.MaxFilters, 1, anyCount),
		within("max-filter-values", s.MaxFilterValues, 1, anyCount),
		within("max-limit", s.MaxLimit, 1, anyCount),
		within("default-limit", s.DefaultLimit, 1, max(s.MaxLimit, 1)),
		within("max-sync-events", s.MaxSyncEvents, 1, anyCount),
		within("max-connections", s.MaxConnections, 1, anyCount),
		within("max-backlog", s.MaxBacklog, max(s.MaxMessageSize, 256*kib), maxSize),
		within("max-connection-memory", s.MaxConnectionMemory, s.MaxBacklog, maxSize),
		within("connections-per-address", s.ConnectionsPerAddress, 0, anyCount),
		within("event-rate", s.EventRate, 0, anyCount),
		within("query-rate", s.QueryRate, 0, anyCount),
		within("request-rate", s.RequestRate, 0, anyCount),
		within("nats-timeout", s.NATSTimeout, 100*time.Millisecond, time.Minute),
		within("nats-snapshot-interval", s.NATSSnapshotInterval, time.Minute, 30*24*time.Hour),
	}
	if s.DiskReserve < leastDiskReserve {
		errs = append(errs, fmt.Errorf("--disk-reserve must be at least %v, not %v: less can leave no room for a clean stop", leastDiskReserve, s.DiskReserve))
	}
	if (s.NATSCert == "") != (s.NATSKey == "") {
		errs = append(errs, errors.New("--nats-cert and --nats-key must be given together"))
	}
	if s.Data == "" {
		errs = append(errs, errors.New("--data must name a folder"))
	}
	if s.Listen == "" {
		errs = append(errs, errors.New("--listen must name an address, such as 127.0.0.1:7447"))
	}
	return errors.Join(errs...)
}

func within[T int | Size | time.Duration](name string, value, least, most T) error {
	switch {
	case value < least:
		return fmt.Errorf("--%s must be at least %v, not %v", name, least, value)
	case value > most:
		return fmt.Errorf("--%s must be at most %v, not %v", name, most, value)
	}
	return nil
}
