package main

import (
	"context"
	"fmt"
	"net/url"
	"strconv"

	"gamerelay/cmd/gamerelay/node"
	"gamerelay/cmd/gamerelay/settings"
)

type checkCommand struct {
	settings.Storage
	Repair bool `env:"-" help:"Rebuild every index from the events. Followers of the puzzle feed must start again."`
}

func (k *checkCommand) Run(ctx context.Context, c *console) error {
	var result node.CheckReport
	progress := c.progress()
	err := c.withExistingFolder(ctx, k.Storage, func(f folder) error {
		return f.stream(ctx, node.CheckPath, url.Values{"repair": {strconv.FormatBool(k.Repair)}}, nil, eachReport(func(report node.CheckReport) {
			result = report
			progress.show("checking: %d of %d events", report.Read, report.Events)
		}))
	})
	progress.clear()
	if err != nil {
		return err
	}
	for _, d := range result.Damage {
		fmt.Fprintf(c.stdout, "%s: %d missing, %d stray, %d wrong (first key %s)\n", d.Part, d.Missing, d.Stray, d.Wrong, d.FirstKey)
	}
	switch {
	case result.Repaired:
		fmt.Fprintf(c.stdout, "checked %d events and rebuilt every index\n", result.Events)
	case len(result.Damage) == 0:
		fmt.Fprintf(c.stdout, "checked %d events: every index agrees with them\n", result.Events)
	default:
		fmt.Fprintf(c.stdout, "checked %d events and found damage; `gamerelay check --repair` rebuilds the indexes\n", result.Events)
		return exitStatus(1)
	}
	return nil
}
