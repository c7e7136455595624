package main

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"time"

	"gamerelay/cmd/gamerelay/control"
	"gamerelay/cmd/gamerelay/node"
	"gamerelay/cmd/gamerelay/settings"
	"gamerelay/migrations"
	"gamerelay/relay/store/kv"
)

// folder is a command's way into a data folder: a client for control.URL.
type folder struct {
	*http.Client
	// shared is set when a running relay answers, under its own settings.
	shared bool
}

// storageSettings returns the settings that the file and the environment give for the folder.
func storageSettings(storage settings.Storage) (*settings.Settings, error) {
	return settings.FromArgs("--config="+storage.Config, "--data="+storage.Data)
}

// withExistingFolder is withFolder for a command that would be wrong to create one.
func (c *console) withExistingFolder(ctx context.Context, storage settings.Storage, use func(folder) error) error {
	s, err := storageSettings(storage)
	if err != nil {
		return err
	}
	if !migrations.IsDataFolder(s.Data) {
		return fmt.Errorf("%s is not a relay's data folder; name one with --data", s.Data)
	}
	return c.withFolder(ctx, s, use)
}

// withFolder runs use against the relay that has the folder open. If none has, it
// runs one for the while, without ports, so a command is written once for both cases.
func (c *console) withFolder(ctx context.Context, s *settings.Settings, use func(folder) error) error {
	// The lock's holder has no socket for a moment as it starts or stops.
	const retries, pause = 100, 100 * time.Millisecond
	for attempt := 0; ; attempt++ {
		n, err := node.Open(ctx, s, c.environment(s.LogFormat, slog.LevelWarn))
		if err == nil {
			return serveWhile(ctx, n, node.Listeners{}, func() error { return use(folder{Client: control.Client(s.Data)}) })
		}
		if !errors.Is(err, kv.ErrLocked) || attempt == retries || ctx.Err() != nil {
			return err
		}
		if probe, err := control.Dial(ctx, s.Data); err == nil {
			return errors.Join(probe.Close(), use(folder{Client: control.Client(s.Data), shared: true}))
		}
		time.Sleep(pause)
	}
}

// serveWhile runs the node until work returns, even if ctx ends first, and closes it.
func serveWhile(ctx context.Context, n *node.Node, listeners node.Listeners, work func() error) error {
	ctx, stop := context.WithCancel(context.WithoutCancel(ctx))
	served := make(chan error, 1)
	go func() { served <- n.Serve(ctx, listeners) }()
	err := work()
	stop()
	return errors.Join(err, <-served, n.Close())
}
