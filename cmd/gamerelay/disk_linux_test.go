package main

import (
	"errors"
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/nbd-wtf/go-nostr"

	"gamerelay/bench/traffic"
	"gamerelay/cmd/gamerelay/node/nodetest"
)

var (
	diskReserve = flag.Int64("disk.reserve", 256, "--disk-reserve of the disk tests, in MiB")
	diskRoom    = flag.Int64("disk.room", 4, "MiB that publishing can fill before it reaches the reserve")
)

const nearlyFull, full = "error: the relay's disk is nearly full", "error: the relay's disk is full"

// smallDisk is a relay on a file system of its own, with one running game.
type smallDisk struct {
	t           *testing.T
	mount, data string
	relay       *process
	client      *nodetest.Client
	game        traffic.Game
	noise       *rand.ChaCha8
	accepted    history
}

func newSmallDisk(t *testing.T) *smallDisk {
	d := &smallDisk{t: t, mount: t.TempDir(), noise: rand.NewChaCha8([32]byte{})}
	if err := syscall.Mount("tmpfs", d.mount, "tmpfs", 0, ""); err != nil {
		t.Skipf("mounting is not permitted here: %v", err)
	}
	t.Cleanup(func() { check(t, syscall.Unmount(d.mount, syscall.MNT_DETACH)) })
	d.resize(*diskReserve + *diskRoom)
	d.data = filepath.Join(d.mount, "data")
	d.game = traffic.New(1, past).Game(traffic.GameOptions{Plaintext: true, Unfinished: true})
	d.accepted = d.game.Stored()
	d.start()
	d.client.Accepts(d.accepted...)
	return d
}

func (d *smallDisk) resize(mebibytes int64) {
	check(d.t, syscall.Mount("tmpfs", d.mount, "tmpfs", syscall.MS_REMOUNT, fmt.Sprintf("size=%dm", mebibytes)))
}

func (d *smallDisk) start() {
	d.relay = startProcess(d.t, d.data, "--no-rate-limits", fmt.Sprintf("--disk-reserve=%dMiB", *diskReserve))
	d.client = d.relay.connect()
}

func (d *smallDisk) stop() error {
	_ = d.client.Close() // spares the relay its wait for a goodbye
	d.relay.signal(syscall.SIGTERM)
	return d.relay.Wait()
}

func (d *smallDisk) free() int64 {
	var stat syscall.Statfs_t
	check(d.t, syscall.Statfs(d.mount, &stat))
	return int64(stat.Bavail) * stat.Bsize
}

func (d *smallDisk) comment(size int) *nostr.Event {
	return traffic.NamedKey("alice").Sign(nostr.Event{Kind: 1111, CreatedAt: 1, Content: incompressible(d.noise, size)})
}

func (d *smallDisk) move(size int) *nostr.Event {
	move := *d.game.Rounds[0].Moves[0]
	move.Content = incompressible(d.noise, size)
	return d.game.Players[0].Sign(move)
}

// try returns the reason for which the event is refused, or nothing.
func (d *smallDisk) try(event *nostr.Event) string {
	ok := d.client.Try(event)
	if ok.Accepted {
		d.accepted = append(d.accepted, event)
	}
	return ok.Reason
}

// publishUntil requires the first refusal to have the prefix. The disk's size bounds it.
func (d *smallDisk) publishUntil(prefix string, next func(size int) *nostr.Event) {
	d.t.Helper()
	var reason string
	for reason == "" {
		reason = d.try(next(64 << 10))
	}
	if !strings.HasPrefix(reason, prefix) {
		d.t.Fatalf("with %d bytes free: %q, want %q", d.free(), reason, prefix)
	}
}

// expect requires an answer with the prefix, or acceptance, once the relay has read the free space again.
func (d *smallDisk) expect(event *nostr.Event, prefix string) {
	d.t.Helper()
	time.Sleep(30 * time.Millisecond)
	if reason := d.try(event); !strings.HasPrefix(reason, prefix) || prefix == "" && reason != "" {
		d.t.Fatalf("with %d bytes free: %q, want %q", d.free(), reason, prefix)
	}
}

func (d *smallDisk) requireReads() {
	d.t.Helper()
	last := d.accepted[len(d.accepted)-1].ID
	if held := d.client.Stored(`{"ids":["` + d.game.ID + `","` + last + `"]}`); len(held) != 2 {
		d.t.Fatalf("a read gave %v", held)
	}
}

// leave sizes another program's file so that this many bytes are free.
func (d *smallDisk) leave(bytes int64) {
	file, err := os.Create(filepath.Join(d.mount, "outside"))
	check(d.t, err)
	if size := d.free() - bytes; size > 0 {
		err = syscall.Fallocate(int(file.Fd()), 0, 0, size)
	}
	check(d.t, errors.Join(err, file.Close()))
}

// requireRecovery gives the disk room for a check's second copy, and requires writes to go on with nothing lost.
func (d *smallDisk) requireRecovery() {
	d.t.Helper()
	d.resize(1024 + 4*(*diskReserve+*diskRoom))
	d.expect(d.comment(100), "")
	requireKept(d.t, d.data, whole(d.accepted))
}

func TestPublishingCannotFillTheDisk(t *testing.T) {
	d := newSmallDisk(t)
	d.publishUntil(nearlyFull, d.comment)
	d.publishUntil(full, d.move)
	d.requireReads()
	check(t, d.stop())
	d.start()
	d.requireReads()
	d.requireRecovery()
}

func TestAnotherProgramFillsTheDisk(t *testing.T) {
	d, reserve := newSmallDisk(t), *diskReserve<<20
	d.leave(reserve * 3 / 4)
	d.expect(d.comment(100), nearlyFull)
	d.expect(d.move(100), "")
	d.leave(0)
	d.expect(d.move(100), full)
	d.requireReads()
	d.leave(reserve + 1<<20)
	d.expect(d.comment(100), "")

	// With no byte left, the relay can neither write its tables nor start. That must cost no event.
	d.leave(0)
	if err := d.stop(); err == nil || !strings.Contains(err.Error(), "exit status 1") {
		t.Errorf("stopping on a full disk: %v", err)
	}
	d.leave(0)
	if status, output := tryToServe(t, d.data); status != 1 || !strings.Contains(output, "the disk is full") {
		t.Errorf("starting on a full disk: status %d: %.200s", status, output)
	}
	d.leave(reserve)
	d.start()
	d.requireRecovery()
}
