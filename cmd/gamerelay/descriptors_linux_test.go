package main

import (
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/nbd-wtf/go-nostr"
	"golang.org/x/sys/unix"

	"gamerelay/bench/traffic"
)

// The relay reads its limit once a second, by the real clock, so the test has to wait for it.
func TestClientsCannotUseUpTheFileDescriptors(t *testing.T) {
	t.Parallel()
	const limit, keptForTheStore = 600, 150
	relay := startProcess(t, t.TempDir(), "--no-rate-limits")
	gm, address := relay.connect(), strings.TrimSuffix(strings.TrimPrefix(relay.url, "ws://"), "/")
	events := traffic.New(1, past).Game(traffic.GameOptions{}).Stored()
	setLimit := func(files uint64) {
		check(t, unix.Prlimit(relay.Process.Pid, unix.RLIMIT_NOFILE, &unix.Rlimit{Cur: files, Max: limit}, nil))
	}
	await := func(what string, holds func() bool) {
		for deadline := time.Now().Add(20 * time.Second); !holds(); time.Sleep(20 * time.Millisecond) {
			if time.Now().After(deadline) {
				t.Fatal("the relay never " + what)
			}
		}
	}
	// A connection that gets an answer stays open.
	var held []net.Conn
	admitted := func() bool {
		conn, err := new(net.Dialer).DialContext(t.Context(), "tcp", address)
		check(t, err)
		_, _ = io.WriteString(conn, "GET /healthz HTTP/1.1\r\nHost: relay\r\n\r\n") // the read meets the same error
		status := make([]byte, len("HTTP/1.1 200"))
		if _, err = io.ReadFull(conn, status); err != nil {
			check(t, conn.Close())
			return false
		}
		held = append(held, conn)
		return strings.HasSuffix(string(status), fmt.Sprint(http.StatusOK))
	}
	hangUp := func() (err error) {
		for _, conn := range held {
			err = errors.Join(err, conn.Close())
		}
		held = nil
		return err
	}

	setLimit(keptForTheStore - 1)
	attempt := 0
	await("stopped writing", func() bool {
		attempt++
		return !gm.Try(traffic.NamedKey(fmt.Sprint(attempt)).Sign(nostr.Event{Kind: 1111, CreatedAt: 1})).Accepted
	})
	relay.await("raise the hard limit on open files")
	setLimit(limit)
	await("wrote again", func() bool { return gm.Try(events[0]).Accepted })

	for range limit {
		admitted()
	}
	open, err := os.ReadDir(fmt.Sprintf("/proc/%d/fd", relay.Process.Pid))
	check(t, err)
	if len(held) < 50 || len(open) > limit-2*keptForTheStore {
		t.Errorf("%d clients got in, and %d of %d descriptors are open", len(held), len(open), limit)
	}
	gm.Accepts(events[1:]...)
	check(t, hangUp())
	await("took a client again", admitted)
	check(t, hangUp())
}
