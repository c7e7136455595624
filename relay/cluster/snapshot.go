package cluster

import (
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/nats-io/nats.go/jetstream"

	"gamerelay/relay/backup"
	"gamerelay/relay/store"
	"gamerelay/relay/store/kv"
)

const (
	snapshotBucket = "snapshots"
	// verified is the description of a snapshot that has been read back whole.
	verified = "verified"
	// transferTime bounds the transfer of a snapshot. Without a deadline the client would set one of seconds.
	transferTime = 6 * time.Hour
	claimCommand = "snapshot"
)

// snapshot is a backup in the object store, named by the stream's id and a position that it includes.
type snapshot struct {
	name string
	seq  uint64
}

// newestSnapshot returns nil if the stream has no verified snapshot.
func (l *Link) newestSnapshot(ctx context.Context) (bucket jetstream.ObjectStore, newest *snapshot, err error) {
	if bucket, err = l.bucket(ctx, snapshotBucket); err != nil {
		return nil, nil, err
	}
	ctx, cancel := context.WithTimeout(ctx, 3*attemptTime)
	defer cancel()
	objects, err := bucket.List(ctx)
	if err != nil && !errors.Is(err, jetstream.ErrNoObjectsFound) {
		return nil, nil, err
	}
	for _, object := range objects {
		number, isOurs := strings.CutPrefix(object.Name, l.identity.id+".")
		seq, err := strconv.ParseUint(number, 10, 64)
		if isOurs && err == nil && object.Description == verified && (newest == nil || seq > newest.seq) {
			newest = &snapshot{object.Name, seq}
		}
	}
	return bucket, newest, nil
}

// saveSnapshot uploads the store, which has reached at least seq, and reads it back.
func (l *Link) saveSnapshot(ctx context.Context, db *kv.DB, dataFormat int, seq uint64) error {
	ctx, cancel := context.WithTimeout(ctx, transferTime)
	defer cancel()
	bucket, err := l.bucket(ctx, snapshotBucket)
	if err != nil {
		return err
	}
	object := jetstream.ObjectMeta{Name: fmt.Sprintf("%s.%d", l.identity.id, seq)}
	content, file := io.Pipe()
	var writing sync.WaitGroup
	writing.Go(func() { file.CloseWithError(backup.Write(file, db, dataFormat)) })
	err = l.uploadSnapshot(ctx, bucket, object.Name, content)
	content.CloseWithError(err)
	writing.Wait()
	if err != nil {
		return fmt.Errorf("upload a snapshot: %w", err)
	}
	// The replica that answers may not have the upload yet.
	const tries = 5
	for try := 1; ; try++ {
		if err = verifySnapshot(ctx, bucket, object.Name); err == nil {
			err = bucket.UpdateMeta(ctx, object.Name, jetstream.ObjectMeta{Name: object.Name, Description: verified})
		}
		if err == nil || try == tries || !pause(ctx, retryPause) {
			return err
		}
	}
}

func verifySnapshot(ctx context.Context, bucket jetstream.ObjectStore, name string) error {
	content, err := openDownload(ctx, bucket, name)
	if err == nil {
		defer content.Close()
		_, err = backup.Verify(content)
	}
	if err != nil {
		return fmt.Errorf("verify the snapshot %s: %w", name, err)
	}
	return nil
}

// keepSnapshots has one node take a snapshot in each interval: the one whose claim is first in the log.
func (l *Log) keepSnapshots(ctx context.Context) {
	for pause(ctx, heartbeat) {
		won, err := l.claimIfDue()
		if won {
			err = l.snapshotAndTrim(ctx)
		}
		if err != nil && ctx.Err() == nil && !errors.Is(err, store.ErrUnavailable) {
			l.Log.Error("no snapshot was taken, so the stream stays untrimmed until the next", "error", err)
			l.snapshotFailures.Add(1)
		}
	}
}

func (l *Log) claimIfDue() (won bool, err error) {
	keys := l.options.DB.Snapshot()
	last, err := lastClaim(keys)
	keys.Release()
	if err != nil || l.Now().Sub(time.Unix(max(last, l.identity.founded.Unix()), 0)) < l.options.SnapshotInterval {
		return false, err
	}
	write := claim(last, &won)
	l.options.Store.Apply(write)
	return won && write.Err == nil, write.Err
}

func lastClaim(keys kv.Reader) (int64, error) {
	value, err := keys.Get(keyOf(claimTable))
	last, _ := binary.Varint(value) // zero if there is none
	return last, err
}

// claim succeeds if no other has since the one made at the time given.
func claim(after int64, won *bool) *store.Write {
	return &store.Write{
		Command: &store.Command{Name: claimCommand, Data: binary.AppendVarint(nil, after)},
		Update: func(tx *store.Tx) error {
			last, err := lastClaim(tx)
			if *won = err == nil && last == after; *won {
				tx.Set(keyOf(claimTable), binary.AppendVarint(nil, tx.Now().Unix()))
			}
			return err
		},
	}
}

// snapshotAndTrim trims the stream only up to the snapshot before the new one,
// so that a node may be away for a whole interval and still go on from its own data.
func (l *Log) snapshotAndTrim(ctx context.Context) error {
	_, previous, err := l.newestSnapshot(ctx)
	if err != nil {
		return err
	}
	objects, err := l.js.Stream(ctx, "OBJ_"+l.bucketName(snapshotBucket))
	if err != nil {
		return err
	}
	seq := l.applied.load()
	if err := l.saveSnapshot(ctx, l.options.DB, l.options.DataFormat, seq); err != nil {
		return err
	}
	l.Log.Info("took a snapshot", "position", seq)
	if _, err := l.state(ctx); err != nil {
		return err
	}
	if previous != nil {
		err = purgeBefore(ctx, l.stream, min(previous.seq, seq))
	}
	// This takes the older snapshots, and also the pieces of uploads that broke off.
	return errors.Join(err, purgeBefore(ctx, objects, objects.CachedInfo().State.LastSeq+1))
}

func purgeBefore(ctx context.Context, stream jetstream.Stream, seq uint64) error {
	if seq <= 1 {
		return nil // NATS would take these to mean everything
	}
	return stream.Purge(ctx, jetstream.WithPurgeSequence(seq))
}
