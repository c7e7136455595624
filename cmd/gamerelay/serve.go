package main

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"os/signal"
	"path/filepath"
	"syscall"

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
	// From here on a SIGHUP waits its turn instead of killing the process.
	hangups := make(chan os.Signal, 1)
	signal.Notify(hangups, syscall.SIGHUP)
	defer signal.Stop(hangups)
	level := new(slog.LevelVar)
	level.Set(s.LogLevel)
	env := c.environment(s.LogFormat, level)
	n, err := node.OpenToServe(ctx, &s.Settings, env, listeners)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, n.Close()) }()
	if err := printAddresses(c, s.Data, listeners); err != nil {
		return err
	}
	served := make(chan error, 1)
	go func() { served <- n.Serve(ctx, listeners) }()
	for {
		select {
		case <-hangups:
			c.reload(n, level)
		case err := <-served:
			env.Log.Info("stopping")
			return err
		}
	}
}

// reload reads the settings again, and keeps the old ones if anything is wrong with the new.
func (c *console) reload(n *node.Node, level *slog.LevelVar) {
	parsed, _, err := c.parse()
	if err != nil {
		n.Log.Error("reload failed; the old settings stay", "error", err)
		return
	}
	if ignored := n.Reload(&parsed.Serve.Settings); ignored != nil {
		n.Log.Warn("these settings change only at a restart", "settings", ignored)
	}
	n.Log.Info("settings reloaded")
	level.Set(n.Settings().LogLevel)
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
