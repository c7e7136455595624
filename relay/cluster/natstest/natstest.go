// Package natstest runs real NATS servers inside a test, on 127.0.0.1.
package natstest

import (
	"fmt"
	"net"
	"os"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/nats-io/nats-server/v2/server"
	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
)

// patience only turns a hang into a failure.
const patience = 2 * time.Minute

// Servers is one server, or a cluster of them, with JetStream. Each keeps its ports and its folder across a restart.
type Servers struct {
	options []*server.Options
	running []*server.Server
}

// Start runs servers until the test ends. Each adjust may change a server's options.
func Start(t testing.TB, count int, adjust ...func(*server.Options)) *Servers {
	t.Helper()
	ports, err := FreePorts(2 * count)
	must(t, err)
	s, dir := &Servers{running: make([]*server.Server, count)}, t.TempDir()
	t.Cleanup(func() {
		for i := range count {
			s.Stop(i)
		}
	})
	var routes []string
	for _, port := range ports[count:] {
		routes = append(routes, fmt.Sprintf("nats://127.0.0.1:%d", port))
	}
	for i := range count {
		options := &server.Options{
			ServerName: fmt.Sprint("nats-", i), Host: "127.0.0.1", Port: ports[i], NoLog: true, NoSigs: true,
			JetStream: true, StoreDir: fmt.Sprint(dir, "/", i), SyncAlways: true, MaxPayload: 2 << 20,
		}
		if count > 1 {
			options.Cluster = server.ClusterOpts{Name: "test", Host: "127.0.0.1", Port: ports[count+i]}
			options.Routes = server.RoutesFromStr(strings.Join(routes, ","))
		}
		for _, change := range adjust {
			change(options)
		}
		s.options = append(s.options, options)
		must(t, s.start(i))
	}
	return s
}

// portsTried keeps a port from being offered twice, or probed while its server is down.
var portsTried atomic.Int64

// FreePorts returns ports of 127.0.0.1 that nothing listens on. They lie below the range
// from which systems give out ports, so no connection takes one while its server is down.
func FreePorts(count int) (ports []int, err error) {
	const first, span = 10_000, 20_000
	start := os.Getpid() % 100 * (span / 100) // keeps the tests of other packages apart
	for i := 0; len(ports) < count; i++ {
		port := first + (start+int(portsTried.Add(1)))%span
		listener, err := net.Listen("tcp", fmt.Sprint("127.0.0.1:", port))
		if err == nil {
			defer listener.Close()
			ports = append(ports, port)
		} else if i >= span {
			return nil, err
		}
	}
	return ports, nil
}

func (s *Servers) start(i int) (err error) {
	if s.running[i], err = server.NewServer(s.options[i].Clone()); err != nil {
		return err
	}
	if s.running[i].Start(); !s.running[i].ReadyForConnections(patience) {
		return fmt.Errorf("NATS server %d did not start", i)
	}
	return nil
}

// URL is the address of one server. A client learns of the others from it.
func (s *Servers) URL(i int) string {
	return fmt.Sprint("nats://127.0.0.1:", s.options[i%len(s.options)].Port)
}

// Dir is the folder of one server.
func (s *Servers) Dir(i int) string { return s.options[i].StoreDir }

// Stop shuts a server down, if it is running.
func (s *Servers) Stop(i int) {
	if s.running[i] != nil {
		s.running[i].Shutdown()
		s.running[i].WaitForShutdown()
		s.running[i] = nil
	}
}

// Restart runs a stopped server again.
func (s *Servers) Restart(t testing.TB, i int) {
	t.Helper()
	must(t, s.start(i))
}

// Leader waits for the stream to have a leader, and returns which server that is.
func (s *Servers) Leader(t testing.TB, stream string) (leader int) {
	t.Helper()
	Eventually(t, "the stream has a leader", func() bool {
		leader = slices.IndexFunc(s.running, func(running *server.Server) bool {
			return running != nil && running.JetStreamIsStreamLeader(server.DEFAULT_GLOBAL_ACCOUNT, stream)
		})
		return leader >= 0
	})
	return leader
}

// Client connects to the first server until the test ends.
func (s *Servers) Client(t testing.TB) jetstream.JetStream {
	t.Helper()
	conn, err := nats.Connect(s.URL(0))
	must(t, err)
	t.Cleanup(conn.Close)
	js, err := jetstream.New(conn)
	must(t, err)
	return js
}

// Eventually waits for a condition that depends on NATS's own timers, which no test can move.
func Eventually(t testing.TB, what string, holds func() bool) {
	t.Helper()
	for deadline := time.Now().Add(patience); !holds(); time.Sleep(10 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("waited in vain until %s", what)
		}
	}
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
