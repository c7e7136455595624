package cluster

import (
	"context"
	"encoding/binary"
	"fmt"

	"github.com/cespare/xxhash/v2"

	"gamerelay/relay/store"
)

// batch is one message of the log.
type batch struct {
	header
	entries  []entry
	checksum uint64
}

// apply commits the messages that follow the position, in as few commits as it may.
// Where one commit ends must not matter to any outcome, since nodes differ in that.
func (l *Log) apply(ctx context.Context, messages [][]byte) error {
	var ready []batch
	commitReady := func() error {
		defer func() { ready = nil }()
		return l.commit(ready)
	}
	for _, message := range messages {
		b, err := decodeBatch(message)
		if err != nil {
			return fmt.Errorf("entry %d: %w", l.at.seq+uint64(len(ready))+1, err)
		}
		if !l.hasDelivered(b.header) {
			// The ephemeral event that comes first may itself be waiting for these.
			if err := commitReady(); err != nil {
				return err
			}
			l.awaitEphemeral(ctx, b.header)
		}
		if ready = append(ready, b); len(b.entries) == 0 || b.entries[0].name == "" {
			continue
		}
		if command := b.entries[0]; command.name == moduleCommand {
			if err := l.persist(ctx, "waiting for a module", func() error { return l.fetchModule(ctx, command.data) }); err != nil {
				return err
			}
		}
		// A command is put into force after its commit, and must be before the next write.
		if err := commitReady(); err != nil {
			return err
		}
	}
	return commitReady()
}

func decodeBatch(message []byte) (batch, error) {
	head, body, err := decodeHeader(message)
	if err != nil {
		return batch{}, err
	}
	entries, err := decodeEntries(body)
	return batch{head, entries, xxhash.Sum64(message)}, err
}

func (l *Log) commit(batches []batch) error {
	if len(batches) == 0 {
		return nil
	}
	next := l.at
	var writes []*store.Write
	for _, b := range batches {
		next.seq, next.checksum = next.seq+1, b.checksum
		if own := l.takePending(b.header); own != nil {
			defer close(own.answered)
			writes = append(writes, own.writes...)
			continue
		}
		for _, e := range b.entries {
			w, err := l.writeFor(e)
			if err != nil {
				err = fmt.Errorf("entry %d: %w", next.seq, err)
				l.options.Store.Fail(writes, err)
				return err
			}
			w.Received, writes = e.received, append(writes, w)
		}
	}
	l.applying.Store(next.seq)
	if err := l.options.Store.Replay(writes, func(tx *store.Tx) { tx.Set(keyOf(positionTable), next.encode()) }); err != nil {
		return fmt.Errorf("apply entry %d: %w", l.at.seq+1, err)
	}
	l.at = next
	l.releaseEphemeral(next.seq)
	l.applied.raise(next.seq)
	return nil
}

func (l *Log) writeFor(e entry) (*store.Write, error) {
	switch e.name {
	case "":
		if len(e.data) == 0 {
			return new(store.Write), nil
		}
		event, err := unpack(e.data)
		return &store.Write{Event: event}, err
	case store.SweepCommand:
		return store.Sweep(), nil
	case moduleCommand:
		return announceModule(e.data), nil
	case claimCommand:
		after, _ := binary.Varint(e.data) // a malformed one reads as zero on every node
		return claim(after, new(bool)), nil
	}
	if decode := l.options.Commands[e.name]; decode != nil {
		return decode(e.data)
	}
	return nil, fmt.Errorf("the command %q needs a newer gamerelay", e.name)
}
