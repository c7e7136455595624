package cluster

import (
	"context"
	"errors"
	"time"

	"github.com/nats-io/nats.go/jetstream"
)

// stallTime is how long a transfer may make no progress. It outlasts an election.
const stallTime = 30 * time.Second

var errStalled = errors.New("the transfer has stalled")

// download is an object on its way from NATS. The client alone would wait until
// its deadline for pieces that have been purged, even after a cancellation.
type download struct {
	object   jetstream.ObjectResult
	ctx      context.Context
	cancel   context.CancelCauseFunc
	patience time.Duration
	stalled  *time.Timer // runs only while NATS is waited for
}

// openDownload returns a reader that fails once ctx has ended, or nothing has come for stallTime.
func openDownload(ctx context.Context, bucket jetstream.ObjectStore, name string) (_ *download, err error) {
	d := &download{patience: stallTime}
	d.ctx, d.cancel = context.WithCancelCause(ctx)
	d.stalled = time.AfterFunc(stallTime, func() { d.cancel(errStalled) })
	defer d.stalled.Stop()
	if d.object, err = bucket.Get(nearDeadline{d.ctx}, name); err != nil {
		defer d.cancel(nil)
		return nil, d.explain(err)
	}
	return d, nil
}

func (d *download) Read(p []byte) (n int, err error) {
	d.stalled.Reset(d.patience)
	defer d.stalled.Stop()
	for n == 0 && err == nil && len(p) > 0 {
		n, err = d.object.Read(p)
	}
	return n, d.explain(err)
}

func (d *download) explain(err error) error {
	if errors.Is(err, context.Canceled) && d.ctx.Err() != nil {
		return context.Cause(d.ctx)
	}
	return err
}

func (d *download) Close() error {
	defer d.cancel(nil)
	return d.object.Close()
}

// nearDeadline always has a deadline a moment away. The client's Read waits for
// that and not for Done, and returns nothing and no error if the context is still alive.
type nearDeadline struct{ context.Context }

func (nearDeadline) Deadline() (time.Time, bool) { return time.Now().Add(heartbeat), true }
