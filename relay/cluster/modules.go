package cluster

import (
	"context"
	"fmt"
	"time"

	"github.com/nats-io/nats.go/jetstream"

	"gamerelay/relay/blobs"
	"gamerelay/relay/store"
)

const (
	moduleBucket  = "modules"
	moduleCommand = "module"
	moduleTime    = 30 * time.Second
)

// ShareModule puts a module of this node's folder into the object store, and then names it
// in the log. Every node fetches it before it goes past that entry.
func (l *Log) ShareModule(ctx context.Context, digest blobs.Digest) error {
	ctx, cancel := context.WithTimeout(ctx, moduleTime)
	defer cancel()
	bucket, err := l.bucket(ctx, moduleBucket)
	if err != nil {
		return err
	}
	content, err := l.options.Modules.Open(digest)
	if err != nil {
		return err
	}
	defer content.Close()
	if _, err := bucket.Put(ctx, jetstream.ObjectMeta{Name: digest.String()}, content); err != nil {
		return fmt.Errorf("share the module: %w", err)
	}
	return l.options.Store.Await(ctx, announceModule([]byte(digest.String())))
}

func announceModule(name []byte) *store.Write {
	return &store.Write{Command: &store.Command{Name: moduleCommand, Data: name}, Update: func(*store.Tx) error { return nil }}
}

func (l *Log) fetchModule(ctx context.Context, name []byte) error {
	digest, ok := blobs.ParseDigest(string(name))
	if !ok {
		return fatal{fmt.Errorf("the name of a module: %w", errUnreadable)}
	}
	if l.options.Modules.Has(digest) {
		return nil
	}
	ctx, cancel := context.WithTimeout(ctx, moduleTime)
	defer cancel()
	bucket, err := l.bucket(ctx, moduleBucket)
	if err != nil {
		return err
	}
	content, err := openDownload(ctx, bucket, digest.String())
	if err != nil {
		return fmt.Errorf("fetch the module %s: %w", digest, err)
	}
	defer content.Close()
	return l.options.Modules.Add(digest, content)
}
