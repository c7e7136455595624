package scenario

import (
	"fmt"
	"slices"

	"github.com/nbd-wtf/go-nostr"

	"gamerelay/bench/traffic"
)

// gamesPerGM is how many games share a GM's key. Every game has players of its own.
const gamesPerGM = 16

// cast plays n games of the cheap shape, with no status events and no heads in mid-game unless asked.
func (t *trial) cast(n int, options traffic.GameOptions) []traffic.Game {
	options.Plaintext, options.NoStatus = true, true
	if options.HeadEvery == 0 {
		options.HeadEvery = options.Rounds
	}
	var games []traffic.Game
	for len(games) < n {
		options.GM = t.traffic.Key()
		games = append(games, t.traffic.Games(min(gamesPerGM, n-len(games)), options)...)
	}
	return games
}

// freshSeconds dates a game at the last moment, since some relays refuse an ephemeral event after a minute.
const freshSeconds = 1

// pick returns, for each game, the events that keep accepts. It leaves out the announcement, which games share.
func pick(games []traffic.Game, keep func(*nostr.Event) bool) [][]*nostr.Event {
	picked := make([][]*nostr.Event, len(games))
	for i, game := range games {
		for _, event := range game.Events[1:] {
			if keep(event) {
				picked[i] = append(picked[i], event)
			}
		}
	}
	return picked
}

func isStored(event *nostr.Event) bool { return !event.IsEphemeral() }

// open publishes, off the clock, what the games store before their first move.
func (t *trial) open(games ...traffic.Game) error {
	l, err := t.connectOne()
	if err != nil {
		return err
	}
	openings := slices.Clone(games)
	for i, game := range games {
		openings[i].Events = game.Events[:slices.Index(game.Events, game.Rounds[0].Moves[0])]
	}
	return l.publish(newBatch(deal(pick(openings, isStored), 1)[0]), pipelineDepth)
}

func moves(game traffic.Game) (events []*nostr.Event) {
	for _, round := range game.Rounds {
		events = append(events, round.Moves...)
	}
	return events
}

func deltas(game traffic.Game) (events []*nostr.Event) {
	for _, round := range game.Rounds {
		events = append(events, round.Delta)
	}
	return events
}

// stateFilter is how a player or spectator follows a game.
func stateFilter(gameID string) string {
	return fmt.Sprintf(`{"kinds":[2601,21601],"#e":[%q]}`, gameID)
}

// moveFilter is how a GM hears one game's moves.
func moveFilter(gameID string) string { return fmt.Sprintf(`{"kinds":[2600,21600],"#e":[%q]}`, gameID) }
