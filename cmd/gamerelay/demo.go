package main

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"

	"github.com/alecthomas/kong"

	"gamerelay/cmd/gamerelay/demo"
	"gamerelay/cmd/gamerelay/node"
	"gamerelay/cmd/gamerelay/settings"
)

type demoCommand struct {
	Listen string `default:"127.0.0.1:7447" env:"-" help:"Address for the WebSocket and HTTP."`
}

func (d *demoCommand) Run(ctx context.Context, c *console) (err error) {
	folder, err := os.MkdirTemp("", "gamerelay-demo-")
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(folder)) }()
	club := demo.NewClub()
	s, err := d.settings(folder, club)
	if err != nil {
		return err
	}
	listeners, err := node.Listen(s)
	if err != nil {
		return err
	}
	n, err := node.Open(ctx, s, c.environment(s.LogFormat, slog.LevelWarn))
	if err != nil {
		return errors.Join(err, listeners.Public.Close())
	}
	address := listeners.Public.Addr().String()
	return serveWhile(ctx, n, listeners, func() error {
		return club.Run(ctx, "ws://"+address, n.Clock, func() error { return printInvitation(c, address, folder) })
	})
}

// settings starts from the defaults alone: no variable or file may point the demo at real data.
func (d *demoCommand) settings(folder string, club *demo.Club) (*settings.Settings, error) {
	s := new(settings.Settings)
	parser, err := kong.New(s)
	if err != nil {
		return nil, err
	}
	_, err = parser.Parse(append(club.Flags(),
		"--data", folder, "--listen", d.Listen, "--metrics-listen=",
		"--name", "gamerelay demo", "--description", "A throwaway relay on which bots play. Nothing here is kept.",
	))
	return s, err
}

func printInvitation(c *console, address, folder string) error {
	_, err := fmt.Fprintf(c.stdout, `Bots are playing on a throwaway relay.
  open     http://%[1]s
  relay    ws://%[1]s
  try      curl 'http://%[1]s/api/v1/puzzles?label=sanki:mate:2'
Ctrl-C stops it and removes %[2]s.
`, address, folder)
	return err
}
