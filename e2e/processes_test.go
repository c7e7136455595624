package e2e

import (
	"context"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/nats-io/nats-server/v2/server"
	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"gamerelay/relay/cluster/natstest"
)

// asNATS makes the test binary a NATS server with the configuration file that it names.
const asNATS = "E2E_NATS_CONFIG"

func serveNATS(config string) error {
	options, err := server.ProcessConfigFile(config)
	if err != nil {
		return err
	}
	s, err := server.NewServer(options)
	if err != nil {
		return err
	}
	s.Start()
	s.WaitForShutdown()
	return nil
}

// processes is a rig of the real program and of NATS servers with the shipped configuration. Stopping is SIGKILL.
type processes struct {
	t              testing.TB
	dir            string
	ports          []int // three each for nodes, NATS clients and NATS peers
	nodes, servers [3]*exec.Cmd
	clustered      bool
}

// startProcesses runs a cluster or, given one node, a relay without NATS.
func startProcesses(t testing.TB, nodes int) *processes {
	ports, err := natstest.FreePorts(9)
	must(t, err)
	p := &processes{t: t, dir: t.TempDir(), ports: ports, clustered: nodes > 1}
	if output, err := exec.Command("go", "build", "-o", p.dir, "gamerelay/cmd/gamerelay").CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, output)
	}
	for i := 0; p.clustered && i < 3; i++ {
		p.startServer(i)
	}
	for i := range nodes {
		p.startNode(i)
	}
	return p
}

func (p *processes) address(i int) string { return fmt.Sprint("127.0.0.1:", p.ports[i]) }
func (p *processes) folder(i int) string  { return filepath.Join(p.dir, fmt.Sprint("node", i)) }
func (p *processes) stopNode(i int)       { kill(p.nodes[i]) }
func (p *processes) stopServer(i int)     { kill(p.servers[i]) }

func (p *processes) natsURLs() string {
	return fmt.Sprintf("nats://%s,nats://%s,nats://%s", p.address(3), p.address(4), p.address(5))
}

func (p *processes) startNode(i int) {
	args := []string{"serve", "--data", p.folder(i), "--listen", p.address(i), "--metrics-listen=", "--no-rate-limits", "--log-level=warn"}
	if p.clustered {
		args = append(args, "--nats", p.natsURLs())
	}
	p.nodes[i] = p.run(exec.Command(filepath.Join(p.dir, "gamerelay"), args...))
	natstest.Eventually(p.t, "the node listens", func() bool {
		conn, err := net.Dial("tcp", p.address(i))
		return err == nil && conn.Close() == nil
	})
	natstest.Eventually(p.t, "the node is ready", func() bool { return readiness(p.t, p, i) == 200 })
}

func (p *processes) startServer(i int) {
	command := exec.Command(os.Args[0])
	command.Env = append(os.Environ(), asNATS+"=../deploy/nats/nats.conf", fmt.Sprint("NATS_NAME=nats-", i),
		fmt.Sprintf("NATS_CLIENTS=%q", p.address(3+i)), fmt.Sprintf("NATS_PEERS=%q", p.address(6+i)),
		fmt.Sprintf("NATS_DATA=%q", filepath.Join(p.dir, fmt.Sprint("nats", i))),
		fmt.Sprintf(`NATS_ROUTES=["nats://%s", "nats://%s", "nats://%s"]`, p.address(6), p.address(7), p.address(8)))
	p.servers[i] = p.run(command)
}

func (p *processes) run(command *exec.Cmd) *exec.Cmd {
	command.Stderr = os.Stderr
	must(p.t, command.Start())
	p.t.Cleanup(func() { kill(command) })
	return command
}

// kill drops the errors, which only say that the process was killed, or had been.
func kill(command *exec.Cmd) {
	_ = command.Process.Kill()
	_ = command.Wait()
}

func (p *processes) leader() (leader int) {
	conn, err := nats.Connect(p.natsURLs())
	must(p.t, err)
	defer conn.Close()
	js, err := jetstream.New(conn)
	must(p.t, err)
	natstest.Eventually(p.t, "the stream has a leader", func() bool {
		ctx, cancel := context.WithTimeout(p.t.Context(), time.Second)
		defer cancel()
		stream, err := js.Stream(ctx, "gamerelay")
		if err == nil {
			leader, err = strconv.Atoi(strings.TrimPrefix(stream.CachedInfo().Cluster.Leader, "nats-"))
		}
		return err == nil
	})
	return leader
}
