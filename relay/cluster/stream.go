package cluster

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"time"

	"github.com/nats-io/nats.go/jetstream"
)

// identity is what a stream's founder wrote in its metadata.
type identity struct {
	// id is part of every subject, so no node can write to a stream that has replaced its own.
	id      string
	founded time.Time
	// seeded means that the log starts from a snapshot of the founder's data.
	seeded bool
}

const (
	idField      = "gamerelay.id"
	foundedField = "gamerelay.founded"
	seededField  = "gamerelay.seeded"
)

// The subjects, each between the name and the id.
const (
	logSubject       = "log"
	committedSubject = "committed"
	ephemeralSubject = "ephemeral"
)

const startAnew = "To join the cluster as it is now, empty the folder. " +
	"To keep this data instead, back the folder up, restore it into a new one, and start a cluster from that under another --nats-name"

func (l *Link) subject(kind string) string { return l.Name + "." + kind + "." + l.identity.id }

func (l *Link) replicas() int {
	if l.nats.ConnectedClusterName() == "" {
		return 1
	}
	return 3
}

func (l *Link) createStream(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, 3*attemptTime)
	defer cancel()
	_, err := l.js.CreateStream(ctx, jetstream.StreamConfig{
		Name: l.Name, Subjects: []string{l.subject(logSubject)},
		Storage: jetstream.FileStorage, Replicas: l.replicas(),
		// A full stream must refuse the newest entry, never drop the oldest.
		Discard: jetstream.DiscardNew, DenyDelete: true,
		// No append is repeated for longer than the longest timeout.
		Duplicates: 2 * time.Minute,
		// Nodes hear of entries from the leader itself, with no consumer that could be lost with its server.
		RePublish: &jetstream.RePublish{Source: l.subject(logSubject), Destination: l.subject(committedSubject)},
		Metadata: map[string]string{
			idField: l.identity.id, foundedField: l.identity.founded.UTC().Format(time.RFC3339),
			seededField: strconv.FormatBool(l.identity.seeded),
		},
	})
	return err
}

// askLeader returns the stream as its leader sees it.
func (l *Link) askLeader(ctx context.Context) (jetstream.Stream, error) {
	ctx, cancel := context.WithTimeout(ctx, attemptTime)
	defer cancel()
	stream, err := l.js.Stream(ctx, l.Name)
	if err != nil {
		return nil, err
	}
	if info := stream.CachedInfo(); info.Config.Replicas > 1 && !isFromLeader(info.Cluster) {
		return nil, errors.New("the stream's leader has not answered")
	}
	return stream, nil
}

// isFromLeader is needed because a replica may answer too, however far behind it is: any while it
// knows no leader, and the preferred one of a new stream. Whoever answers lists only the others.
func isFromLeader(group *jetstream.ClusterInfo) bool {
	return group != nil && group.Leader != "" &&
		!slices.ContainsFunc(group.Replicas, func(other *jetstream.PeerInfo) bool { return other.Name == group.Leader })
}

func identify(stream jetstream.Stream) (identity, error) {
	config := stream.CachedInfo().Config
	founded, err := time.Parse(time.RFC3339, config.Metadata[foundedField])
	if err != nil || config.Metadata[idField] == "" {
		return identity{}, fatal{fmt.Errorf("the stream %s was not made by gamerelay; choose another --nats-name", config.Name)}
	}
	return identity{id: config.Metadata[idField], founded: founded, seeded: config.Metadata[seededField] == "true"}, nil
}

// state returns the extent of the stream that was joined.
func (l *Link) state(ctx context.Context) (jetstream.StreamState, error) {
	stream, err := l.askLeader(ctx)
	if err != nil {
		return jetstream.StreamState{}, err
	}
	if stream.CachedInfo().Config.Metadata[idField] != l.identity.id {
		return jetstream.StreamState{}, l.recreated()
	}
	return stream.CachedInfo().State, nil
}

func (l *Link) recreated() error {
	return fatal{fmt.Errorf("the stream %s is not the one that this data folder has followed: it was deleted and made again, or is another cluster's. %s", l.Name, startAnew)}
}

// bucket returns one of the object stores, which the first to need it creates.
func (l *Link) bucket(ctx context.Context, name string) (jetstream.ObjectStore, error) {
	ctx, cancel := context.WithTimeout(ctx, 3*attemptTime)
	defer cancel()
	bucket, err := l.js.ObjectStore(ctx, l.bucketName(name))
	if errors.Is(err, jetstream.ErrBucketNotFound) {
		return l.js.CreateObjectStore(ctx, jetstream.ObjectStoreConfig{Bucket: l.bucketName(name), Replicas: l.replicas()})
	}
	return bucket, err
}

func (l *Link) bucketName(name string) string { return l.Name + "-" + name }
