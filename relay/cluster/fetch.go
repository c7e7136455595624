package cluster

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"sync"
	"time"

	"github.com/cespare/xxhash/v2"
	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
)

const (
	// fetchWidth is how many missed messages are asked for at once.
	fetchWidth = 32
	// commitBytes is about the most that one commit takes from the live messages.
	commitBytes = 1 << 20
)

// follow applies the stream's messages in order, until it cannot.
func (l *Log) follow(ctx context.Context, committed <-chan *nats.Msg) error {
	var checked uint64 // the connection, counted from one, on which the position was last checked
	idle := time.NewTicker(heartbeat)
	defer idle.Stop()
	for {
		messages, err := l.awaitNext(ctx, committed, idle.C)
		if err != nil {
			return err
		}
		err = l.persist(ctx, "waiting to read the stream", func() (err error) {
			if connection := l.nats.Stats().Reconnects + 1; l.doubted.Swap(false) || connection != checked {
				checked = 0
				if err := l.checkPosition(ctx); err != nil {
					return err
				}
				checked = connection
			}
			if len(messages) == 0 && l.known.load() > l.at.seq {
				messages, err = l.fetchMissed(ctx)
			}
			return err
		})
		if err == nil {
			err = l.apply(ctx, messages)
		}
		if err != nil {
			return err
		}
	}
}

// awaitNext returns the messages that follow the position, as the leader has announced
// them. It returns none if some were missed, or none came for a while.
func (l *Log) awaitNext(ctx context.Context, committed <-chan *nats.Msg, idle <-chan time.Time) (messages [][]byte, err error) {
	var size int
	take := func(message *nats.Msg) {
		seq, err := strconv.ParseUint(message.Header.Get(jetstream.SequenceHeader), 10, 64)
		if err != nil {
			return // not from the stream
		}
		if l.known.raise(seq); seq == l.at.seq+uint64(len(messages))+1 {
			messages, size = append(messages, message.Data), size+len(message.Data)
		}
	}
	if known, grown := l.known.watch(); known <= l.at.seq {
		select {
		case <-ctx.Done():
		case <-idle:
		case <-grown:
		case message := <-committed:
			take(message)
		}
	}
	for len(committed) > 0 && size < commitBytes {
		take(<-committed)
	}
	return messages, ctx.Err()
}

// fetchMissed asks the leader for the messages after the position.
func (l *Log) fetchMissed(ctx context.Context) ([][]byte, error) {
	count := min(l.known.load()-l.at.seq, fetchWidth)
	messages, failures := make([][]byte, count), make([]error, count)
	var asking sync.WaitGroup
	for i := range count {
		asking.Go(func() { messages[i], failures[i] = l.fetch(ctx, l.at.seq+1+i) })
	}
	asking.Wait()
	switch failed := slices.IndexFunc(failures, func(err error) bool { return err != nil }); {
	case failed < 0:
		return messages, nil
	case failed > 0:
		return messages[:failed], nil
	case errors.Is(failures[0], jetstream.ErrMsgNotFound):
		return nil, errors.Join(failures[0], l.checkPosition(ctx))
	}
	return nil, failures[0]
}

func (l *Log) fetch(ctx context.Context, seq uint64) ([]byte, error) {
	ctx, cancel := context.WithTimeout(ctx, 2*attemptTime)
	defer cancel()
	message, err := l.stream.GetMsg(ctx, seq)
	if err != nil {
		return nil, err
	}
	if message.Subject != l.subject(logSubject) {
		return nil, l.recreated()
	}
	return message.Data, nil
}

// checkPosition makes sure that the stream still goes on from what this node has applied.
func (l *Log) checkPosition(ctx context.Context) error {
	state, err := l.state(ctx)
	rewound := fatal{fmt.Errorf("the stream %s has lost entries that this node has applied, as when NATS runs without sync_interval: always. %s", l.Name, startAnew)}
	switch {
	case err != nil:
		return err
	case state.FirstSeq > l.at.seq+1:
		return fatal{fmt.Errorf("the stream starts at entry %d, and this node has reached only %d; restart it, and it takes the newest snapshot", state.FirstSeq, l.at.seq)}
	case state.LastSeq < l.at.seq:
		return rewound
	case l.at.seq == 0 || state.FirstSeq > l.at.seq:
		return nil
	}
	last, err := l.fetch(ctx, l.at.seq)
	if err == nil && xxhash.Sum64(last) != l.at.checksum {
		return rewound
	}
	return err
}
