package target

import (
	"crypto/rand"
	"os"
	"path/filepath"
	"runtime"
	"testing"
)

// The rule is tested where it is decided, so that a fault in it cannot open a connection.
func TestOnlyLoopbackHostsPass(t *testing.T) {
	for url, want := range map[string]bool{
		"ws://127.0.0.1:7447":            true,
		"wss://localhost/relay":          true,
		"ws://[::1]:7447":                true,
		"ws://192.0.2.1:7447":            false,
		"ws://0.0.0.0:7447":              false,
		"ws://:7447":                     false,
		"wss://relay.invalid":            false,
		"ws://127.0.0.1.relay.invalid":   false,
		"ws://127.0.0.1:1@relay.invalid": false,
		"http://127.0.0.1:7447":          false,
		"127.0.0.1:7447":                 false,
	} {
		if err := (Relay{URL: url}).Check(); (err == nil) != want {
			t.Errorf("%s: %v", url, err)
		}
	}
}

func TestDiskCountsWhatSparseFilesHold(t *testing.T) {
	const held = 1 << 20
	dir, data := t.TempDir(), make([]byte, held)
	rand.Read(data)
	path := filepath.Join(dir, "log")
	if err := os.WriteFile(path, data, 0o600); err != nil {
		t.Fatal(err)
	}
	if err := os.Truncate(path, 64*held); err != nil {
		t.Fatal(err)
	}
	if got, err := (Relay{DataDir: dir}).Footprint(); err != nil || got.DiskBytes < held || got.DiskBytes > 2*held {
		t.Errorf("got %+v, %v", got, err)
	}
	if _, err := (Relay{DataDir: filepath.Join(dir, "absent")}).Footprint(); err == nil {
		t.Error("a missing folder was measured")
	}
}

func TestProcAgreesWithTheProcessItself(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("needs /proc")
	}
	self := Relay{PID: os.Getpid()}
	ballast := make([]byte, 32<<20)
	own, err := OwnCPU()
	for ; err == nil && own < 10*CPUTick; own, err = OwnCPU() {
		rand.Read(ballast)
	}
	if err != nil {
		t.Fatal(err)
	}
	if got, err := self.CPU(); err != nil || (got-own).Abs() > 3*CPUTick {
		t.Errorf("/proc says %s (%v), getrusage %s", got, err, own)
	}
	rand.Read(ballast)
	if got, err := self.Footprint(); err != nil || got.MemoryBytes < int64(len(ballast)) {
		t.Errorf("got %+v, %v", got, err)
	}
	runtime.KeepAlive(ballast)
}
