package main

import (
	"bufio"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"github.com/nbd-wtf/go-nostr"

	"gamerelay/bench/traffic"
)

// A kill leaves the page cache in place, so only a trace shows that an OK would survive a power cut.
func TestTheJournalIsSyncedBeforeTheOK(t *testing.T) {
	if _, err := exec.LookPath("strace"); err != nil {
		t.Skip("strace is not installed")
	}
	relay, file := startProcess(t, t.TempDir()), filepath.Join(t.TempDir(), "trace")
	tracer := exec.CommandContext(t.Context(), "strace", "-f", "-y", "-s", "2048", "-o", file,
		"-e", "trace=pwrite64,fdatasync,write,writev,sendto,sendmsg", "-e", "signal=none", "-p", strconv.Itoa(relay.Process.Pid))
	notes, err := tracer.StderrPipe()
	check(t, err)
	check(t, tracer.Start())
	if first, _ := bufio.NewReader(notes).ReadString('\n'); !strings.Contains(first, " attached") {
		t.Skipf("strace may not trace here: %s (%v)", first, tracer.Wait())
	}
	var events []*nostr.Event
	for i := range 20 {
		events = append(events, traffic.NamedKey("alice").Sign(nostr.Event{Kind: 7, CreatedAt: 1, Content: fmt.Sprintf("marker %d.", i)}))
	}
	relay.connect().Accepts(events...)
	relay.signal(syscall.SIGKILL)
	check(t, tracer.Wait())
	trace, err := os.ReadFile(file)
	check(t, err)
	for _, event := range events {
		before, _, answered := strings.Cut(string(trace), `[\"OK\",\"`+event.ID)
		// strace splits a call in two lines if another thread makes one meanwhile.
		synced := regexp.MustCompile(`pwrite64\(\d+<.*\.journal>.*` + regexp.QuoteMeta(event.Content) +
			`(?s:.*)fdatasync\(\d+<.*\.journal>(\)| <unfinished(?s:.*)fdatasync resumed>\)) += 0\n`)
		if !answered || !synced.MatchString(before) {
			t.Fatalf("%q: no write and finished sync of the journal before its OK:\n%s", event.Content, before[max(0, len(before)-4000):])
		}
	}
}
