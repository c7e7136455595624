package cluster

import (
	"context"
	"errors"
	"io"
	"time"

	"github.com/nats-io/nats.go/jetstream"
)

// uploadWindow is how many pieces of an object, of up to 128 KiB, may be on their way.
const uploadWindow = 32

// uploadSnapshot puts an object into the snapshots' bucket at the pace of NATS. The client alone sends
// all it can read, gives up once 4,000 pieces are unanswered, and waits until its deadline for a lost answer.
func (l *Link) uploadSnapshot(ctx context.Context, bucket jetstream.ObjectStore, name string, content io.Reader) error {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	source := &pacedSource{content: content, stalled: time.AfterFunc(stallTime, func() { cancel(errStalled) })}
	defer source.stalled.Stop()
	source.drain = func() error {
		ctx, cancel := context.WithTimeout(ctx, stallTime)
		defer cancel()
		// An empty piece of no object is answered after those sent before it. The next trim takes it.
		_, err := l.js.Publish(ctx, "$O."+l.bucketName(snapshotBucket)+".C.pace", nil)
		return err
	}
	if _, err := bucket.Put(ctx, jetstream.ObjectMeta{Name: name}, source); err != nil {
		return errors.Join(err, context.Cause(ctx))
	}
	return nil
}

// pacedSource relies on the client sending one piece for each Read.
type pacedSource struct {
	content io.Reader
	drain   func() error
	pieces  int
	stalled *time.Timer // runs only while the client has its turn
}

func (s *pacedSource) Read(p []byte) (int, error) {
	s.stalled.Stop()
	defer s.stalled.Reset(stallTime)
	if s.pieces++; s.pieces%uploadWindow == 0 {
		if err := s.drain(); err != nil {
			return 0, err
		}
	}
	return s.content.Read(p)
}
