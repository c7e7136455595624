package cluster

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"

	"github.com/nats-io/nats.go/jetstream"

	"gamerelay/migrations"
	"gamerelay/relay/backup"
	"gamerelay/relay/store"
	"gamerelay/relay/store/kv"
)

// Join opens the data folder as a member, from which the log can be followed. If
// there is no stream it makes one, which starts from the folder's data. A folder
// that is too far behind gets the newest snapshot. Join waits for NATS until ctx ends.
func (l *Link) Join(ctx context.Context, dir string, plan migrations.Plan) (*kv.DB, error) {
	j := &joining{Link: l, dir: dir, plan: plan}
	err := l.persist(ctx, "waiting for JetStream", func() error { return j.attempt(ctx) })
	if err != nil {
		return nil, errors.Join(err, j.close())
	}
	return j.db, nil
}

// joining is a folder on its way into the cluster. An attempt may break off at any step.
type joining struct {
	*Link
	dir  string
	plan migrations.Plan

	db      *kv.DB // nil while a restore is unfinished
	at      position
	hasData bool
	seedID  string // the stream for which this folder's snapshot is in place
}

func (j *joining) attempt(ctx context.Context) (err error) {
	if err := j.open(ctx); err != nil {
		return fatal{err}
	}
	if j.stream, err = j.askLeader(ctx); errors.Is(err, jetstream.ErrStreamNotFound) {
		if err = j.found(ctx); err == nil {
			j.stream, err = j.askLeader(ctx)
		}
	}
	if errors.Is(err, jetstream.ErrJetStreamNotEnabled) || errors.Is(err, jetstream.ErrJetStreamNotEnabledForAccount) {
		return fatal{err}
	} else if err != nil {
		return err
	}
	if j.identity, err = identify(j.stream); err != nil {
		return err
	}
	switch {
	case j.at.stream != j.identity.id && j.at.seq > 0:
		return j.recreated()
	case j.at.stream != j.identity.id && j.hasData:
		return fatal{errors.Join(fmt.Errorf("the stream %s exists already, and this folder holds data that it lacks. "+
			"Start this node first under another --nats-name, or join with an empty folder and import an export of this one", j.Name), j.pledge(""))}
	case j.db == nil, !j.hasData && j.identity.seeded, j.stream.CachedInfo().State.FirstSeq > j.at.seq+1:
		return j.restore(ctx)
	}
	return nil
}

// open leaves a folder with an unfinished restore closed.
func (j *joining) open(ctx context.Context) error {
	unfinished, err := migrations.IsRestoring(j.dir)
	if unfinished || j.db != nil || err != nil {
		return err
	}
	if j.db, err = j.plan.Open(ctx, j.dir, j.Log); err != nil {
		return err
	}
	snapshot := j.db.Snapshot()
	defer snapshot.Release()
	j.hasData = snapshot.Version() > 0
	j.at, err = readPosition(j.db)
	return err
}

func (j *joining) close() error {
	db := j.db
	if j.db, j.at, j.hasData = nil, (position{}), false; db == nil {
		return nil
	}
	return db.Close()
}

// found makes the stream. Its snapshot comes first, so a seeded stream is never without one.
func (j *joining) found(ctx context.Context) error {
	switch {
	case j.db == nil:
		return fatal{errors.New("the folder holds an unfinished restore; run that again, or empty the folder")}
	case j.at.seq > 0:
		return fatal{fmt.Errorf("this data folder follows a stream, but NATS has none named %s. Check --nats and --nats-name. %s", j.Name, startAnew)}
	}
	j.identity = identity{id: j.seedID, founded: j.Now(), seeded: j.hasData}
	if j.seedID == "" {
		j.identity.id = rand.Text()
	}
	if j.hasData && j.seedID == "" {
		j.Log.Info("starting a cluster from this folder's data")
		if err := j.pledge(j.identity.id); err != nil {
			return fatal{err}
		}
		if err := j.saveSnapshot(ctx, j.db, j.plan.Version(), 0); err != nil {
			return err
		}
		j.seedID = j.identity.id
	}
	if err := j.createStream(ctx); !errors.Is(err, jetstream.ErrStreamNameAlreadyInUse) {
		return err
	}
	return nil // another node was first
}

// pledge puts the folder at the start of a stream or, given no id, takes that back.
func (j *joining) pledge(id string) error {
	if id == j.at.stream {
		return nil
	}
	batch := j.db.Begin()
	if j.at = (position{stream: id}); id == "" {
		batch.Delete(keyOf(positionTable))
	} else {
		batch.Set(keyOf(positionTable), j.at.encode())
	}
	_, err := j.db.Commit(batch)
	return err
}

// restore replaces the folder's content with the newest snapshot.
func (j *joining) restore(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, transferTime)
	defer cancel()
	bucket, newest, err := j.newestSnapshot(ctx)
	if err != nil {
		return err
	}
	if newest == nil || j.stream.CachedInfo().State.FirstSeq > newest.seq+1 {
		return errors.New("the stream lacks entries that this node needs, and no snapshot covers them")
	}
	j.Log.Info("restoring the cluster's snapshot", "position", newest.seq, "folder_position", j.at.seq)
	if j.hasData {
		// Stale data is given up only for a snapshot that is known to be whole.
		if err := verifySnapshot(ctx, bucket, newest.name); err != nil {
			return err
		}
	}
	// Marked while it is locked, the folder is opened by nobody else until Restore has replaced it.
	if err := errors.Join(migrations.MarkRestoring(j.dir), j.close()); err != nil {
		return fatal{err}
	}
	content, err := openDownload(ctx, bucket, newest.name)
	if err != nil {
		return err
	}
	defer content.Close()
	// The epoch stays as it is: cursors must mean the same on every node.
	if _, err := backup.Restore(ctx, content, backup.Target{Dir: j.dir, Plan: j.plan, Log: j.Log, Finish: func(*store.Tx) {}}); err != nil {
		return err
	}
	if err := j.open(ctx); err != nil {
		return fatal{err}
	}
	return nil
}
