package cluster

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/nats-io/nats.go/jetstream"

	"gamerelay/relay/store"
)

// batchBytes bounds a message of more than one write.
const batchBytes = 512 << 10

var errLocalChange = errors.New("a cluster node's data changes only through the cluster's log; to mend it, stop the node and empty its folder")

// appended is a batch of this node's that is on its way through the log. Whoever
// takes it out of Log.pending answers its writes.
type appended struct {
	writes   []*store.Write
	answered chan struct{}
}

// Append implements store.Log. One batch is under way at a time, so they cannot
// change places, and the next one grows meanwhile.
func (l *Log) Append(writes []*store.Write) {
	room := int(l.nats.MaxPayload()) - framing/2
	for len(writes) > 0 {
		batch := writes[:batchLength(writes, min(room, batchBytes))]
		writes = writes[len(batch):]
		err := l.Ready()
		switch first := batch[0]; {
		case err != nil:
		case first.Update != nil && first.Command == nil:
			err = errLocalChange
		case entryOf(first).size() > room:
			err = errors.New("the event is larger than the max_payload of NATS")
			l.Log.Error("write failed", "error", err)
		default:
			err = l.appendBatch(batch)
		}
		if err != nil {
			l.options.Store.Fail(batch, err)
		}
	}
}

// batchLength leaves an Update by itself, so that every node can end a commit right after it.
func batchLength(writes []*store.Write, room int) int {
	for i, w := range writes {
		if room -= entryOf(w).size(); room < 0 || w.Update != nil {
			return max(i, 1)
		}
	}
	return len(writes)
}

// appendBatch returns nil once the follower has answered the writes. After an error nobody has.
func (l *Log) appendBatch(writes []*store.Write) error {
	head := header{origin: l.origin, number: l.batches.Add(1), after: l.ephemeral.lastSent()}
	data := head.encode()
	for _, w := range writes {
		if w.Received.IsZero() {
			w.Received = l.Now()
		}
		// This node must judge by the very time that the others will read.
		w.Received = time.UnixMicro(w.Received.UnixMicro())
		data = entryOf(w).appendTo(data)
	}
	batch := &appended{writes, make(chan struct{})}
	l.pending.Store(head.number, batch)
	ctx, cancel := context.WithTimeout(l.running, l.Timeout)
	defer cancel()
	err := l.persist(ctx, "waiting for the stream to take a write", func() error { return l.publish(ctx, head, data) })
	if err == nil {
		select {
		case <-batch.answered:
			return nil
		case <-ctx.Done():
			err = errBehind
		}
	}
	if l.takePending(head) == nil {
		<-batch.answered
		return nil
	}
	return l.loseTouch(err)
}

// publish may be repeated: the stream takes each id once.
func (l *Log) publish(ctx context.Context, head header, data []byte) error {
	if _, waiting := l.pending.Load(head.number); !waiting {
		return nil // only the acknowledgement was lost
	}
	ctx, cancel := context.WithTimeout(ctx, attemptTime)
	defer cancel()
	ack, err := l.js.Publish(ctx, l.subject(logSubject), data, jetstream.WithMsgID(fmt.Sprintf("%x.%x", head.origin, head.number)))
	if err == nil {
		l.known.raise(ack.Sequence)
	}
	return err
}

// takePending returns nil unless the batch is this node's, and still waited for.
func (l *Log) takePending(head header) *appended {
	if head.origin != l.origin {
		return nil
	}
	taken, _ := l.pending.LoadAndDelete(head.number)
	batch, _ := taken.(*appended)
	return batch
}
