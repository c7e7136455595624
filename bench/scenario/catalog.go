// Package scenario holds the loads that the bench puts on a relay. Each signs its events, starts the
// clock, and fails unless everything arrived once and in order.
//
// A scenario is one file with a function of a trial, and one line in All.
package scenario

// Scenario is one kind of load.
type Scenario struct {
	Name    string
	Summary string // at full size
	// Once marks a measure of growth, which a second round on the same process would understate.
	Once bool
	// OnRequest marks one that asks more of a relay than NIP-01 does, and so runs only when it is named.
	OnRequest bool
	run       func(*trial) error
}

// All returns every scenario in the order to run them, those that measure growth first.
func All() []Scenario {
	return []Scenario{
		{Name: "idle", Once: true, run: idle, Summary: "memory for each of 5,000 idle subscribed connections"},
		{Name: "footprint", Once: true, run: footprint, Summary: "disk and memory after loading an archive of 200,000 events"},
		{Name: "replay", run: replay, Summary: "whole game logs of 1,001 events, from the archive"},
		{Name: "inbox", run: inbox, Summary: "kinds and #p with limit 20, from the archive"},
		{Name: "ingest", run: ingest, Summary: "256 games from 64 connections that pipeline"},
		{Name: "ingest-wait", run: ingestWaiting, Summary: "the same, each connection waiting for OK"},
		{Name: "turn", run: verifiedTurn, Summary: "one verified game: move, GM, delta, player"},
		{Name: "turn-casual", run: casualTurn, Summary: "the same on the ephemeral kinds"},
		{Name: "games", run: manyGames, Summary: "200 verified games with no thinking time"},
		{Name: "fanout", run: fanOutPipelined, Summary: "1,000 spectators, 64 deltas in flight"},
		{Name: "fanout-one", run: fanOutOneByOne, Summary: "the same, one delta at a time, until the last spectator"},
		{Name: "unrelated", run: unrelated, Summary: "ephemeral events beside 10,000 unrelated subscriptions"},
		{Name: "new-keys", run: newKeys, Summary: "pipelined ingest, every event from a new key"},
		{Name: "hot-keys", run: hotKeys, Summary: "pipelined ingest, 4,096 busy keys taking turns"},
		{Name: "many-keys", run: manyKeys, Summary: "the same with 16,384, too many for a cache of tables"},
		{Name: "large-deltas", run: largeDeltas, Summary: "deltas of 140 KB to six players"},
		{Name: "serial-gm", run: serialGM, Summary: "one GM publishing strictly one event at a time"},
		{Name: "churn", run: churn, Summary: "lobbies and heads of 256 games, rewritten over and over"},
		{Name: "broad-query", run: broadQuery, Summary: "turns while another client keeps reading 5,000 events"},
		{Name: "bulk", run: besideBulk, Summary: "turns while 64 connections pipeline 256 other games"},
		{Name: "connections", run: manyConnections, Summary: "turns beside 10,000 connections, then one event to them all"},
		{Name: "api", OnRequest: true, run: apiRoutes, Summary: "each route of the HTTP API, on a library of 200,000 puzzles and 10,000 games"},
		{Name: "pages", OnRequest: true, run: pages, Summary: "each HTML page, on the library"},
		{Name: "join", OnRequest: true, run: join, Summary: "the first 100 validated puzzles of the library, joined by a client over REQs"},
		{Name: "count", OnRequest: true, run: count, Summary: "COUNT of 2 to 200,000 events of the library"},
	}
}

// Rude returns the scenarios in which a game must go on, within the bounds, beside clients that misbehave.
// They are for a gamerelay with its rate limits on, whose process is known.
func Rude(bounds Bounds) []Scenario {
	rude := func(name string, prepare func(*siege) error, summary string) Scenario {
		return Scenario{Name: name, Summary: summary, Once: true, OnRequest: true, run: bounds.beside(prepare)}
	}
	return []Scenario{
		rude("stalled-readers", stalledReaders, "1,000 addresses ask for 4 MB of history and 20 MB of live events, and never read"),
		rude("slow-handshakes", slowHandshakes, "10,000 connections send 30 KB of headers, and never the end of them"),
		rude("fragments", endlessFragments, "1,000 addresses send 1 MB of a message, then empty fragments"),
		rude("huge-frames", hugeFrames, "8 connections of one address keep coming back with a frame of 30 MB"),
		rude("nesting", deepNesting, "8 connections of one address send JSON nested 100,000 deep"),
		rude("crowd", idleCrowd, "10,000 addresses connect and subscribe"),
		rude("req-churn", subscriptionChurn, "64 connections of one address send REQ and CLOSE"),
		rude("costly-filters", costlyFilters, "64 connections of one address scan 20,000 events for nothing"),
		rude("forgeries", forgeriesFromOne, "64 connections of one address send bad signatures"),
		rude("forgers", forgeriesFromMany, "the same from 64 addresses"),
		rude("fresh-keys", freshKeys, "4,000 keys each sign enough to earn a table, from 8 addresses"),
		rude("verdicts", manyVerdicts, "5,000 validators judge one puzzle, while it is read over HTTP"),
		rude("strangers", strangersAhead, "4 games start, each after 5,000 deltas by strangers"),
		rude("same-address", rudeNeighbour, "bad signatures, REQ churn and 5,000 events from the game's own address"),
	}
}
