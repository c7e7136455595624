package main

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"path/filepath"

	"gamerelay/cmd/gamerelay/node"
	"gamerelay/cmd/gamerelay/settings"
	"gamerelay/internal/clock"
)

type serveCommand struct {
	settings.Settings
}

func (s *serveCommand) Run(ctx context.Context, c *console) (err error) {
	listeners, err := node.Listen(&s.Settings)
	if err != nil {
		return err
	}
	env := c.environment(s.LogFormat, s.LogLevel)
	n, err := node.Open(ctx, &s.Settings, env)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, n.Close()) }()
	if err := printAddresses(c, s.Data, listeners); err != nil {
		return err
	}
	err = n.Serve(ctx, listeners)
	env.Log.Info("stopping")
	return err
}

// environment is what a node gets when it runs for real.
func (c *console) environment(logFormat string, level slog.Leveler) node.Environment {
	options := &slog.HandlerOptions{Level: level}
	var handler slog.Handler = slog.NewTextHandler(c.stderr, options)
	if logFormat == "json" {
		handler = slog.NewJSONHandler(c.stderr, options)
	}
	return node.Environment{Clock: clock.System{}, Log: slog.New(handler), Version: version()}
}

func printAddresses(c *console, data string, listeners node.Listeners) error {
	folder, err := filepath.Abs(data)
	if err != nil {
		return err
	}
	metrics := "off"
	if listeners.Metrics != nil {
		metrics = fmt.Sprintf("http://%s/metrics", listeners.Metrics.Addr())
	}
	_, err = fmt.Fprintf(c.stdout, "gamerelay %s\n  relay    ws://%s\n  api      http://%[2]s/api/v1/openapi.json\n  metrics  %s\n  data     %s\n",
		version(), listeners.Public.Addr(), metrics, folder)
	return err
}
