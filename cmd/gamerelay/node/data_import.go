package node

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"runtime"
	"time"

	"golang.org/x/sync/errgroup"

	"gamerelay/relay/jsonl"
	"gamerelay/relay/store"
	"gamerelay/relay/wire"
)

// ImportReport tells what became of one batch of a file, once that is on disk.
type ImportReport struct {
	Stored     int `json:"stored"`
	Held       int `json:"held"`
	Superseded int `json:"superseded"`
	Deleted    int `json:"deleted"`
	Ephemeral  int `json:"ephemeral"`
	// Bad has the place and cause of each entry that is no event, or is refused.
	Bad []string `json:"bad"`
}

const (
	// importBatchBytes keeps each commit short, so that live games are not held up.
	importBatchBytes = 1 << 20
	// importPause is how long a batch waits to fill, as when events trickle in through a pipe.
	importPause = 250 * time.Millisecond
)

// importBatch is a stretch of a file on its way to the store.
type importBatch struct {
	entries  []jsonl.Entry
	screened chan []*store.Write // one for each entry that isStorable
}

func isStorable(entry jsonl.Entry) bool {
	return entry.Event != nil && !wire.IsEphemeral(entry.Event.Kind)
}

// importEvents reads, screens and commits at once, on different batches. Commits keep the file's order.
func (n *Node) importEvents(w http.ResponseWriter, r *http.Request) error {
	group, ctx := errgroup.WithContext(r.Context())
	entries := make(chan jsonl.Entry, 16)
	batches := make(chan importBatch, min(runtime.GOMAXPROCS(0), 8))
	var unreadable error // is kept out of the group, so that what was read is still stored
	group.Go(func() error {
		defer close(entries)
		defer context.AfterFunc(ctx, func() {
			_ = http.NewResponseController(w).SetReadDeadline(time.Now()) // fails only if the socket is closed already
		})()
		unreadable = n.readEntries(ctx, r.Body, entries)
		return nil
	})
	group.Go(func() error {
		defer close(batches)
		for more := true; more; {
			batch := importBatch{screened: make(chan []*store.Write, 1)}
			batch.entries, more = takeBatch(entries)
			select {
			case batches <- batch:
			case <-ctx.Done():
				return ctx.Err()
			}
			group.Go(func() error {
				batch.screened <- n.screen(ctx, batch.events())
				return nil
			})
		}
		return nil
	})
	group.Go(func() error {
		for batch := range batches {
			result, err := n.commitBatch(ctx, batch)
			if err := errors.Join(err, report(w, result), ctx.Err()); err != nil {
				return err
			}
		}
		return nil
	})
	if err := group.Wait(); err != nil {
		return err
	}
	return unreadable
}

func (n *Node) readEntries(ctx context.Context, file io.Reader, entries chan<- jsonl.Entry) error {
	s := n.Settings()
	for entry, err := range jsonl.Read(file, jsonl.Limits{Bytes: int(s.MaxMessageSize), Tags: s.MaxTags}) {
		if err != nil {
			return err
		}
		select {
		case entries <- entry:
		case <-ctx.Done():
			return ctx.Err()
		}
	}
	return nil
}

func takeBatch(entries <-chan jsonl.Entry) (batch []jsonl.Entry, more bool) {
	const overhead = 200
	var waited <-chan time.Time
	for size := 0; size < importBatchBytes; {
		select {
		case <-waited:
			return batch, true
		case entry, open := <-entries:
			if !open {
				return batch, false
			}
			if batch, size = append(batch, entry), size+overhead; entry.Event != nil {
				size += len(entry.Event.Packed)
			}
			if waited == nil {
				waited = time.After(importPause)
			}
		}
	}
	return batch, true
}

func (b importBatch) events() (events []*wire.Event) {
	for _, entry := range b.entries {
		if isStorable(entry) {
			events = append(events, entry.Event)
		}
	}
	return events
}

func (n *Node) commitBatch(ctx context.Context, batch importBatch) (result ImportReport, err error) {
	writes := <-batch.screened
	n.admit(ctx, batch.events(), writes)
	for _, entry := range batch.entries {
		switch {
		case entry.Bad != nil:
			result.Bad = append(result.Bad, fmt.Sprintf("%s: %v", entry.Place, entry.Bad))
		case !isStorable(entry):
			result.Ephemeral++
		default:
			if failed := result.count(entry.Place, writes[0]); err == nil {
				err = failed
			}
			writes = writes[1:]
		}
	}
	return result, err
}

func (r *ImportReport) count(place jsonl.Place, w *store.Write) error {
	switch w.Outcome {
	case store.Stored:
		r.Stored++
	case store.Duplicate:
		r.Held++
	case store.Superseded:
		r.Superseded++
	case store.Deleted:
		r.Deleted++
	case store.Refused:
		r.Bad = append(r.Bad, fmt.Sprintf("%s: %s", place, w.Reason))
	default:
		return fmt.Errorf("%s could not be stored: %w", place, w.Err)
	}
	return nil
}
