package main

import (
	"context"
	"fmt"
	"io"
	"log/slog"

	"gamerelay/cmd/gamerelay/node"
	"gamerelay/cmd/gamerelay/settings"
	"gamerelay/migrations"
	"gamerelay/relay/backup"
)

type restoreCommand struct {
	settings.Storage
	File string `arg:"" help:"File that backup wrote, or - for standard input."`
}

func (r *restoreCommand) Run(ctx context.Context, c *console) error {
	s, err := storageSettings(r.Storage)
	if err != nil {
		return err
	}
	file, err := c.openInput(r.File)
	if err != nil {
		return err
	}
	defer file.Close()
	meter := &byteMeter{progress: c.progress(), doing: "restoring"}
	contents, err := backup.Restore(ctx, io.TeeReader(file, meter), backup.Target{
		Dir: s.Data, Plan: migrations.Released(), Log: c.environment(s.LogFormat, slog.LevelWarn).Log, Finish: node.Restored,
	})
	meter.clear()
	if err != nil {
		return fmt.Errorf("cannot restore %s into %s: %w", r.File, s.Data, err)
	}
	_, err = fmt.Fprintf(c.stdout, "restored %d keys and %d modules into %s\n", contents.Keys, contents.Modules, s.Data)
	return err
}
