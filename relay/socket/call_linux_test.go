package socket

import (
	"errors"
	"syscall"
	"testing"
	"testing/synctest"
	"time"
)

func TestCallsAreWatchedAndReportErrors(t *testing.T) {
	pair, err := syscall.Socketpair(syscall.AF_UNIX, syscall.SOCK_STREAM|syscall.SOCK_NONBLOCK, 0)
	if err != nil {
		t.Fatal(err)
	}
	defer syscall.Close(pair[0])
	defer syscall.Close(pair[1])
	synctest.Test(t, func(t *testing.T) {
		var w watch
		buffer := make([]byte, 8)
		for _, way := range []string{"ordinary", "raw"} {
			if _, err := w.read(uintptr(pair[0]), buffer); !errors.Is(err, syscall.EAGAIN) || !w.armed.Load() {
				t.Errorf("%s read of nothing: error %v, and the timer is set: %t", way, err, w.armed.Load())
			}
		}
		if n, err := w.write(uintptr(pair[1]), []byte("move")); n != 4 || err != nil {
			t.Errorf("wrote %d bytes: %v", n, err)
		}
		if n, err := w.read(uintptr(pair[0]), buffer); string(buffer[:n]) != "move" || err != nil {
			t.Errorf("read %q: %v", buffer[:n], err)
		}
		time.Sleep(watchPeriod)
	})
}
