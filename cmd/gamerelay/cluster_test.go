package main

import (
	"path/filepath"
	"testing"

	"gamerelay/bench/traffic"
	"gamerelay/cmd/gamerelay/node/nodetest"
	"gamerelay/internal/clock"
	"gamerelay/relay/cluster/natstest"
)

func TestCommandsChangeAClusterNodeOnlyThroughTheLog(t *testing.T) {
	url := natstest.Start(t, 1).URL(0)
	c := nodetest.StartCluster(t, clock.NewManual(nodetest.Epoch), []string{url, url})
	data, other := "--data="+c.Nodes[0].Settings().Data, "--data="+c.Nodes[1].Settings().Data
	game, later := c.Nodes[0].Traffic.Game(traffic.GameOptions{}), c.Nodes[0].Traffic.Game(traffic.GameOptions{})
	requireOutcome(t, 0, " 0 bad", "import", data, fileOf(t, linesOf(game.Stored()...)))
	export := requireOutcome(t, 0, game.End.ID, "export", other)
	requireOutcome(t, 0, "", "check", data)
	requireOutcome(t, 1, "cannot be repaired in place", "check", "--repair", data)
	c.RequireIdentical()

	c.Nodes[0].Stop()
	events, file, copied := fileOf(t, linesOf(later.Start)), filepath.Join(t.TempDir(), "backup"), "--data="+t.TempDir()
	requireOutcome(t, 1, "only while that node is running", "import", data, events)
	requireOutcome(t, 1, "only while that node is running", "admin", data, "banevent", game.End.ID)
	requireOutcome(t, 1, "cannot be repaired in place", "check", "--repair", data)
	requireOutcome(t, 0, export, "export", data)
	requireOutcome(t, 0, "saved", "backup", data, file)
	requireOutcome(t, 0, "restored", "restore", copied, file)
	requireOutcome(t, 0, "1 stored", "import", copied, events)
	c.Nodes[0] = c.Nodes[0].Restart()
	c.RequireIdentical()

	founder := nodetest.Start(t, copied, "--nats", url)
	requireOutcome(t, 0, later.Start.ID, "export", "--data="+founder.Settings().Data)
}
