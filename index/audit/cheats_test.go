package audit_test

import (
	"strings"
	"testing"

	"github.com/nbd-wtf/go-nostr"

	"gamerelay/index/audit"
)

func TestCheatsWithTheChainAndTheSeedFail(t *testing.T) {
	runScenes(t, audit.Fail, map[string]scene{
		"two deltas at one seq":  {func(g *table, _ string) { g.seq--; g.delta("") }, finds(audit.ForkedChain)},
		"tag and content differ": {func(g *table, _ string) { g.deltaOf(`{"seq":1}`) }, finds(audit.SeqMismatch)},
		"another seed":           {func(g *table, _ string) { g.state("end", strings.Replace(honestEnd, seed, "decade", 1)) }, finds(audit.SeedMismatch)},
		"another salt in an abort": {func(g *table, _ string) {
			g.state("abort", strings.Replace(honestEnd, salt, "00", 1))
		}, finds(audit.SeedMismatch, audit.Aborted)},
		"two results": {func(g *table, _ string) {
			g.state("end", honestEnd)
			g.state("end", strings.Replace(honestEnd, "[]", `["`+g.ann+`"]`, 1))
		}, finds(audit.ConflictingResults)},
		"a cheat behind a gap": {func(g *table, _ string) {
			g.seq++
			g.delta(cite(g.move(g.ann, one), "", other))
		}, finds(audit.MissingDeltas, audit.PlaintextMismatch, audit.StaleMove)},
	})
}

func TestCheatsWithMovesFail(t *testing.T) {
	runScenes(t, audit.Fail, map[string]scene{
		"altered sealed move": {func(g *table, k string) { g.delta(cite(g.sealed(g.ann, k, one), k, other)) }, finds(audit.PlaintextMismatch)},
		"altered open move":   {func(g *table, _ string) { g.delta(cite(g.move(g.ann, one), "", `"type":"fold","data":1`)) }, finds(audit.PlaintextMismatch)},
		"altered superseded move": {func(g *table, k string) {
			g.delta(cite(g.sealed(g.ann, k, `"rev":1,`+one), k, one), cite(g.sealed(g.ann, k, one), k, other))
		}, finds(audit.PlaintextMismatch)},
		"altered move, revealed at the end": {func(g *table, k string) {
			id := g.sealed(g.ann, k, one)
			g.delta(cite(id, "", other))
			g.endRevealing(id, k)
		}, finds(audit.PlaintextMismatch)},
		"wrong key":        {func(g *table, k string) { g.delta(cite(g.sealed(g.ann, k, one), otherKey, one)) }, finds(audit.WrongKey)},
		"malformed key":    {func(g *table, k string) { g.delta(cite(g.sealed(g.ann, k, one), "zz", one)) }, finds(audit.WrongKey)},
		"the key and more": {func(g *table, k string) { g.delta(cite(g.sealed(g.ann, k, one), k+"00", one)) }, finds(audit.WrongKey)},
		"wrong key at the end": {func(g *table, k string) {
			id := g.sealed(g.ann, k, one)
			g.delta(bare(id))
			g.endRevealing(id, otherKey)
		}, finds(audit.WrongKey)},
		"move from another game": {func(g *table, _ string) {
			g.delta(bare(g.emit(g.ann, 2600, g.text(one), nostr.Tags{{"action", "move"}, {"e", g.ID(), "", "root"}})))
		}, finds(audit.ForeignMove)},
	})
}

func TestCheatsWithRevisionsFail(t *testing.T) {
	runScenes(t, audit.Fail, map[string]scene{
		"lower revision": {func(g *table, k string) {
			g.delta(cite(g.sealed(g.ann, k, one), k, one), cite(g.sealed(g.ann, k, `"rev":1e0,`+other), k, other))
		}, finds(audit.WrongRevision)},
		"higher revision cited without its key": {func(g *table, k string) {
			g.delta(cite(g.sealed(g.ann, k, one), k, one), bare(g.sealed(g.ann, k, `"rev":1,`+other)))
		}, finds(audit.WrongRevision)},
		"tie to the higher id": {func(g *table, _ string) {
			x, y := g.move(g.ann, one), g.move(g.ann, other)
			g.delta(bare(max(x, y)), bare(min(x, y)))
		}, finds(audit.WrongRevision, audit.Equivocation)},
	})
}

func TestWhatIsLackingOrUnreadableIsIncomplete(t *testing.T) {
	runScenes(t, audit.Incomplete, map[string]scene{
		"a delta": {func(g *table, _ string) { g.delta(""); g.lose(); g.delta(bare(g.move(g.ann, one))) }, finds(audit.MissingDeltas)},
		"the last delta, by the head": {func(g *table, _ string) {
			g.emit(g.gm, 32602, "{}", nostr.Tags{{"d", g.id}, {"seq", "2"}})
		}, finds(audit.MissingDeltas)},
		"the last delta, by a private state": {func(g *table, _ string) { g.state("private", "", nostr.Tag{"seq", "2"}) }, finds(audit.MissingDeltas)},
		"the applied revision":               {func(g *table, _ string) { g.delta(bare(g.ID()), bare(g.move(g.ann, one))) }, finds(audit.MissingMove)},
		"a revealed move":                    {func(g *table, k string) { g.endRevealing(g.ID(), k) }, finds(audit.MissingMove)},
		"a key":                              {func(g *table, k string) { g.delta(bare(g.sealed(g.ann, k, one))) }, finds(audit.UnopenedMove)},
		"an abort's seed":                    {func(g *table, _ string) { g.state("abort", "") }, finds(audit.Aborted, audit.SeedNotRevealed)},
		"the end that reveals the seed": {func(g *table, _ string) {
			g.state("end", `{"result":{"winners":[]}}`)
			g.state("end", honestEnd)
			g.lose()
		}, finds(audit.SeedNotRevealed)},
		"an end that is no JSON": {func(g *table, _ string) { g.state("end", "over") }, finds(audit.UnreadableState)},
		"data too deep for the delta": {func(g *table, _ string) {
			deep := `"data":` + strings.Repeat("[", 9998) + strings.Repeat("]", 9998)
			g.delta(cite(g.move(g.ann, deep), "", deep))
		}, finds(audit.UnreadableState, audit.UncitedMove)},
		"ciphertext that only a lax decoder reads": {func(g *table, k string) {
			g.delta(cite(g.send(g.ann, "*"+g.seal(g.text(one), k), nostr.Tag{"ephemeral", k}), k, one))
		}, finds(audit.UnopenedMove)},
		"ciphertext of newlines": {func(g *table, k string) {
			g.delta(cite(g.send(g.ann, strings.Repeat("\n", 132), nostr.Tag{"ephemeral", k}), k, one))
		}, finds(audit.UnopenedMove)},
		"ciphertext inside JSON": {func(g *table, k string) {
			g.delta(cite(g.send(g.ann, `{"`+g.seal(g.text(one), k)+`":""}`, nostr.Tag{"ephemeral", k}), k, one))
		}, finds(audit.AmbiguousMove, audit.StaleMove)},
		"rubbish that the end reveals a key for": {func(g *table, k string) { g.endRevealing(g.sealed(g.ann, k, one), otherKey) }, finds(audit.UnopenedMove)},
		"a GM that reads the first of two names": {func(g *table, _ string) {
			g.delta(cite(g.move(g.ann, one+`,"data":2`), "", one))
		}, finds(audit.AmbiguousMove, audit.LooseJSON)},
		"a GM that reads the first of two revs": {func(g *table, _ string) {
			g.delta(bare(g.move(g.ann, `"rev":1,`+one)), bare(g.move(g.ann, `"rev":0,"rev":2,`+other)))
		}, finds(audit.AmbiguousMove, audit.LooseJSON)},
	})
}
