package main

import (
	"context"
	"io"
	"net/url"

	"gamerelay/cmd/gamerelay/node"
	"gamerelay/cmd/gamerelay/settings"
)

type exportCommand struct {
	settings.Storage
	Filter *string `placeholder:"JSON" xor:"which" env:"-" help:"Only the events that match this NIP-01 filter."`
	Game   *string `placeholder:"ID" xor:"which" env:"-" help:"Only one game, whole and in play order."`
}

func (e *exportCommand) Run(ctx context.Context, c *console) error {
	// An empty value, as from an unset shell variable, must fail rather than export everything.
	query := url.Values{}
	if e.Filter != nil {
		query.Set("filter", *e.Filter)
	}
	if e.Game != nil {
		query.Set("game", *e.Game)
	}
	meter := &byteMeter{progress: c.progress(), doing: "exporting"}
	if isTerminal(c.stdout) {
		meter.progress = &progress{}
	}
	defer meter.clear()
	return c.withExistingFolder(ctx, e.Storage, func(f folder) error {
		return f.stream(ctx, node.ExportPath, query, nil, func(events io.Reader) error {
			_, err := io.Copy(io.MultiWriter(c.stdout, meter), events)
			return err
		})
	})
}
