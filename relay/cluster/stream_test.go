package cluster

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"strings"
	"testing"
	"testing/iotest"
	"time"

	"github.com/nats-io/nats-server/v2/server"
	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"gamerelay/relay/cluster/natstest"
)

func TestOnlyTheLeadersWordOnTheStreamCounts(t *testing.T) {
	link := connect(t, configFor(t, natstest.Start(t, 1, func(o *server.Options) { o.JetStream = false }).URL(0)))
	replica, answers := connect(t, link.Config), make(chan jetstream.ClusterInfo, 1)
	_, err := replica.nats.Subscribe("$JS.API.STREAM.INFO.test", func(request *nats.Msg) {
		answer, err := json.Marshal(jetstream.StreamInfo{Config: jetstream.StreamConfig{Replicas: 3}, Cluster: new(<-answers)})
		if err := errors.Join(err, request.Respond(answer)); err != nil {
			t.Error(err)
		}
	})
	must(t, errors.Join(err, replica.nats.Flush()))
	// Server a answers, and lists the other two.
	for leader, counts := range map[string]bool{"a": true, "b": false, "": false} {
		answers <- jetstream.ClusterInfo{Leader: leader, Replicas: []*jetstream.PeerInfo{{Name: "b"}, {Name: "c"}}}
		if _, err := link.askLeader(t.Context()); (err == nil) != counts {
			t.Errorf("with the leader %q: got %v", leader, err)
		}
	}
}

func TestADownloadOfPurgedPiecesEnds(t *testing.T) {
	link := connect(t, configFor(t, natstest.Start(t, 1).URL(0)))
	bucket, err := link.bucket(t.Context(), snapshotBucket)
	must(t, err)
	_, err = bucket.PutString(t.Context(), "old", "content")
	must(t, err)
	objects, err := link.js.Stream(t.Context(), "OBJ_"+link.bucketName(snapshotBucket))
	must(t, err)
	must(t, objects.Purge(t.Context(), jetstream.WithPurgeKeep(1)))

	ctx, cancel := context.WithTimeout(t.Context(), transferTime)
	defer cancel()
	for want, interrupt := range map[error]func(*download){
		errStalled:       func(d *download) { d.patience = time.Millisecond },
		context.Canceled: func(d *download) { time.AfterFunc(10*time.Millisecond, func() { d.cancel(nil) }) },
	} {
		content, err := openDownload(ctx, bucket, "old")
		must(t, err)
		interrupt(content)
		if _, err := io.ReadAll(content); !errors.Is(err, want) {
			t.Errorf("got %v, want %v", err, want)
		}
		must(t, content.Close())
	}
}

func TestASnapshotIsUploadedNoFasterThanNATSStoresIt(t *testing.T) {
	link := connect(t, configFor(t, natstest.Start(t, 1).URL(0)))
	bucket, err := link.bucket(t.Context(), snapshotBucket)
	must(t, err)
	const pieces = 8 * uploadWindow
	text := strings.Repeat("x", pieces)
	var stored uint64
	atEnd := readerFunc(func([]byte) (int, error) {
		objects, err := link.js.Stream(t.Context(), "OBJ_"+link.bucketName(snapshotBucket))
		must(t, err)
		stored = objects.CachedInfo().State.Msgs
		return 0, io.EOF
	})
	must(t, link.uploadSnapshot(t.Context(), bucket, "new", io.MultiReader(iotest.OneByteReader(strings.NewReader(text)), atEnd)))
	if got, err := bucket.GetString(t.Context(), "new"); got != text || stored < pieces-uploadWindow {
		t.Errorf("got %d bytes and %v, and %d pieces were stored when the last was read", len(got), err, stored)
	}
}

type readerFunc func([]byte) (int, error)

func (f readerFunc) Read(p []byte) (int, error) { return f(p) }

func TestTheShippedNATSFileSyncsAndTakesTheLargestEvent(t *testing.T) {
	// As docker-compose.yml gives them.
	for name, value := range map[string]string{
		"NATS_NAME": "nats-1", "NATS_CLIENTS": `"0.0.0.0:4222"`, "NATS_PEERS": `"0.0.0.0:6222"`, "NATS_DATA": `"/data"`,
		"NATS_ROUTES": `["nats://nats-1:6222", "nats://nats-2:6222", "nats://nats-3:6222"]`,
	} {
		t.Setenv(name, value)
	}
	o, err := server.ProcessConfigFile("../../deploy/nats/nats.conf")
	must(t, err)
	if !o.JetStream || !o.SyncAlways || o.MaxPayload < 1<<20+framing || o.StoreDir != "/data" || o.Cluster.Port != 6222 || len(o.Routes) != 3 {
		t.Errorf("got %+v", o)
	}
}
