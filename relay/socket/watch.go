package socket

import (
	"sync/atomic"
	"time"
)

// watchPeriod is the time for which the runtime lets a goroutine run anyway.
const watchPeriod = 10 * time.Millisecond

// watch tells when a call that cannot block may go to the kernel behind the runtime's back.
//
// An ordinary system call wakes the runtime's monitor thread, which sleeps whenever the
// relay is idle. That is a tenth of the cost of a small query. But the monitor must not
// sleep for long, since it preempts whatever work follows the call. It never sleeps past a
// timer that it has seen, so one ordinary call shows it a timer, which covers the next calls.
type watch struct {
	armed atomic.Bool
}

// covers reports whether the monitor will wake soon by itself. If not, the caller must make an ordinary call.
func (w *watch) covers() bool {
	if w.armed.Load() || w.armed.Swap(true) {
		return true
	}
	time.AfterFunc(watchPeriod, func() { w.armed.Store(false) })
	return false
}
