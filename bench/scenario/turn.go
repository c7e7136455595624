package scenario

import (
	"slices"
	"time"

	"github.com/nbd-wtf/go-nostr"

	"gamerelay/bench/traffic"
)

const sampledTurns = 3000

func verifiedTurn(t *trial) error {
	return t.measureTurns(1, traffic.GameOptions{Rounds: t.size(sampledTurns)})
}

func casualTurn(t *trial) error {
	return t.measureTurns(1, traffic.GameOptions{Rounds: t.size(sampledTurns), Casual: true, Seconds: freshSeconds})
}

func manyGames(t *trial) error {
	return t.measureTurns(t.crowd(200), traffic.GameOptions{Rounds: t.size(100)})
}

func (t *trial) measureTurns(games int, options traffic.GameOptions) error {
	matches, err := t.seat(t.cast(games, options))
	if err != nil {
		return err
	}
	return t.measureMatches(matches)
}

// measureMatches plays the matches at once, each with no thinking time.
func (t *trial) measureMatches(matches []*match) error {
	turns, err := t.timeTurns(matches, len(matches), func(i int) error { return matches[i].play() })
	if err != nil {
		return err
	}
	t.reportCost("turn", turns)
	return nil
}

// timeTurns runs n workers on the clock, who play the matches between them. It checks the matches,
// reports how long their turns took, and returns the number of those.
func (t *trial) timeTurns(matches []*match, n int, work func(i int) error) (turns int, err error) {
	if err := t.timed(func() error { return t.together(n, work) }); err != nil {
		return 0, err
	}
	delays, err := t.checkMatches(matches)
	if err != nil {
		return 0, err
	}
	t.reportLatency("turn", delays)
	return len(delays), nil
}

// match is a game with one connection for its GM and one for its players.
type match struct {
	gm, players   *link
	moves, deltas batch
	delays        []time.Duration // of the turns played
}

// seat opens the games on the relay and subscribes both sides of each.
func (t *trial) seat(games []traffic.Game) ([]*match, error) {
	if err := t.open(games...); err != nil {
		return nil, err
	}
	matches := make([]*match, len(games))
	for i, game := range games {
		links, err := t.connect(2, busyBufferBytes)
		if err != nil {
			return nil, err
		}
		m := &match{gm: links[0], players: links[1], moves: newBatch(moves(game)), deltas: newBatch(deltas(game))}
		if err := m.gm.subscribe("moves", moveFilter(game.ID)); err != nil {
			return nil, err
		}
		if err := m.players.subscribe("state", stateFilter(game.ID)); err != nil {
			return nil, err
		}
		matches[i] = m
	}
	return matches, nil
}

func (m *match) play() error { return m.playUntil(budgetSpent()) }

func (m *match) playUntil(over func() bool) (err error) {
	m.delays, err = sampleUntil(over, len(m.moves.events), m.playTurn)
	return err
}

// playTurn acts both sides in one goroutine, so that a turn includes no hand-off inside the tool.
func (m *match) playTurn(turn int) error {
	if err := pass(m.moves, turn, m.players, m.gm); err != nil {
		return err
	}
	return pass(m.deltas, turn, m.gm, m.players)
}

// pass sends event i of the batch on one link and waits for it on the other.
func pass(b batch, i int, from, to *link) error {
	to.expect(b.events[i : i+1])
	if err := from.send(b, i, i+1); err != nil {
		return err
	}
	return to.awaitLive(i + 1)
}

// checkMatches accounts for every event of the turns played, and returns how long the turns took.
func (t *trial) checkMatches(matches []*match) ([]time.Duration, error) {
	var delays []time.Duration
	var played [][]*nostr.Event
	for _, m := range matches {
		if err := t.settle(m.gm, m.players); err != nil {
			return nil, err
		}
		delays = append(delays, m.delays...)
		played = append(played, m.gm.due, m.players.due)
	}
	return delays, t.checkStored(slices.Concat(played...))
}
