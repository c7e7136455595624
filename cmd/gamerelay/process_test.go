package main

import (
	"bufio"
	"os"
	"os/exec"
	"strings"
	"testing"

	"gamerelay/cmd/gamerelay/node/nodetest"
	"gamerelay/relay/client"
)

// asProgram makes the test binary act as gamerelay, for tests of signals and exit statuses.
const asProgram = "RUN_AS_GAMERELAY"

func TestMain(m *testing.M) {
	if os.Getenv(asProgram) != "" {
		main()
	}
	if data := os.Getenv(asUpgrade); data != "" {
		os.Exit(upgradeProgram(data))
	}
	os.Exit(m.Run())
}

func program(t *testing.T, args ...string) *exec.Cmd {
	command := exec.CommandContext(t.Context(), os.Args[0], args...)
	command.Env = append(os.Environ(), asProgram+"=1", "GORACE=atexit_sleep_ms=0")
	return command
}

// process is `gamerelay serve`, running by itself.
type process struct {
	*exec.Cmd
	url    string
	output *bufio.Scanner // both streams
	t      *testing.T
}

func startProcess(t *testing.T, data string, args ...string) *process {
	t.Helper()
	p := &process{t: t, Cmd: program(t, append([]string{"serve", "--data", data, "--listen=127.0.0.1:0", "--metrics-listen="}, args...)...)}
	stdout, err := p.StdoutPipe()
	if p.Stderr = p.Stdout; err == nil {
		err = p.Start()
	}
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = p.Wait() }) // killed by the end of the test's context, if not before
	p.output = bufio.NewScanner(stdout)
	p.url = strings.Fields(p.await("ws://"))[1]
	p.await(data)
	return p
}

// await returns the next line of output that holds the text.
func (p *process) await(text string) string {
	p.t.Helper()
	var skipped []string
	for p.output.Scan() {
		if strings.Contains(p.output.Text(), text) {
			return p.output.Text()
		}
		skipped = append(skipped, p.output.Text())
	}
	p.t.Fatalf("the relay ended without printing %q, after %q", text, skipped)
	return ""
}

func (p *process) signal(signal os.Signal) {
	p.t.Helper()
	if err := p.Process.Signal(signal); err != nil {
		p.t.Fatal(err)
	}
}

func (p *process) connect() *nodetest.Client {
	c := nodetest.Dial(p.t, client.Dialer{}, p.url)
	c.Challenge = c.Hear().Challenge
	return c
}
