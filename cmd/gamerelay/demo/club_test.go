package demo

import (
	"context"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"net/http"
	"reflect"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/nbd-wtf/go-nostr"

	"gamerelay/cmd/gamerelay/node/nodetest"
	"gamerelay/internal/clock"
	"gamerelay/protocol/nipgm"
	"gamerelay/relay/wire/tag"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func decode[T any](t *testing.T, text string) (value T) {
	t.Helper()
	if err := json.Unmarshal([]byte(text), &value); err != nil {
		t.Fatalf("%v in %.300s", err, text)
	}
	return value
}

// pace is the bots' clock. It wakes them without moving the date, which therefore never outruns an event on its way.
type pace struct{ *clock.Manual }

func (pace) Now() time.Time { return nodetest.Epoch }

// open runs a club on a new relay with the default policy, and returns a connection that hears every lobby.
func open(t *testing.T, bots *clock.Manual) (*nodetest.Relay, *nodetest.Client) {
	t.Helper()
	club := NewClub()
	relay := nodetest.Start(t, club.Flags()...)
	watcher := relay.Connect()
	watcher.Watch("lobbies", `{"kinds":[32601]}`)
	ctx, stop := context.WithCancel(context.Background())
	done := make(chan struct{})
	go func() {
		defer close(done)
		if err := club.Run(ctx, relay.URL, pace{bots}, func() error { return nil }); err != nil {
			t.Error(err)
			_ = watcher.Close() // ends the test's wait
		}
	}()
	t.Cleanup(func() { stop(); <-done })
	return relay, watcher
}

func awaitLobbies(t *testing.T, watcher *nodetest.Client, n int, wanted func(nipgm.Lobby) bool) {
	t.Helper()
	for n > 0 {
		if message := watcher.Hear(); message.Type == "EVENT" && wanted(must(nipgm.ParseLobby(decode[*nostr.Event](t, string(message.Event))))) {
			n--
		}
	}
}

// awaitWarmUp returns once every table has finished its first games and opened its next lobby.
func awaitWarmUp(t *testing.T, watcher *nodetest.Client) {
	t.Helper()
	awaitLobbies(t, watcher, len(tables)*(warmUpGames+1), func(l nipgm.Lobby) bool {
		return len(l.Seats()) == 1 && !l.Seats()[0].Ready
	})
}

type item struct {
	ID         string
	ModuleHeld bool `json:"module_held"`
}

func list(t *testing.T, relay *nodetest.Relay, path string) []item {
	t.Helper()
	response := relay.Get("/api/v1" + path)
	if response.Status != http.StatusOK {
		t.Fatalf("%s: %d %s", path, response.Status, response.Body)
	}
	return decode[struct{ Items []item }](t, response.Body).Items
}

func TestRelayIsFilledBeforeAnyTimePasses(t *testing.T) {
	relay, watcher := open(t, clock.NewManual(nodetest.Epoch))
	awaitWarmUp(t, watcher)
	for path, want := range map[string]int{
		"/games?status=ended": len(tables) * warmUpGames, "/lobbies?status=open": len(tables),
		"/gms": 1, "/puzzles": len(puzzles) - 1,
	} {
		if got := len(list(t, relay, path)); got != want {
			t.Errorf("%s has %d items, want %d", path, got, want)
		}
	}
	if systems := list(t, relay, "/rule-systems"); len(systems) != 1 || !systems[0].ModuleHeld {
		t.Errorf("rule systems: %+v", systems)
	}
}

// hurry cuts the bots' pauses short until the test ends.
func hurry(t *testing.T, bots *clock.Manual) {
	var hurrying sync.WaitGroup
	hurrying.Go(func() {
		for t.Context().Err() == nil {
			bots.AwaitSleeper(slowest)
			bots.Advance(slowest)
		}
	})
	t.Cleanup(func() {
		bots.After(slowest) // a last sleeper, in case no bot is one
		hurrying.Wait()
	})
}

type auditReport struct {
	Verdict  string
	Findings []json.RawMessage
}

func TestPlayGoesOnAndEveryVerifiedGameHoldsUp(t *testing.T) {
	bots := clock.NewManual(nodetest.Epoch)
	relay, watcher := open(t, bots)
	awaitWarmUp(t, watcher)
	hurry(t, bots)
	awaitLobbies(t, watcher, 3, func(l nipgm.Lobby) bool { return l.Status == nipgm.LobbyClosed })
	reader, replayed := relay.Connect(), 0
	for _, game := range list(t, relay, "/games?status=ended") {
		start := must(reader.Ask(fmt.Sprintf(`{"ids":[%q]}`, game.ID)).Decode())[0]
		states := must(reader.Ask(fmt.Sprintf(`{"kinds":[2601],"#e":[%q]}`, game.ID)).Decode())
		if len(states) > 1 { // a casual game stores only its end
			replay(t, start, states)
			report := relay.Get("/api/v1/games/" + game.ID + "/audit").Body
			if got := decode[auditReport](t, report); got.Verdict != "pass" || len(got.Findings) > 0 {
				t.Errorf("audit: %s", report)
			}
			replayed++
		}
	}
	if replayed == 0 {
		t.Error("no verified game has ended")
	}
}

// replay is the step of NIP-GM's verification that a relay cannot take: running the module again.
func replay(t *testing.T, start *nostr.Event, states []*nostr.Event) {
	t.Helper()
	end, players := decode[closing](t, states[cards].Content), tag.Values(start.Tags, "p")
	game := deal(must(hex.DecodeString(end.Seed)), len(players))
	for _, state := range states[:cards] {
		published := decode[delta](t, state.Content)
		var bids []int
		for _, cited := range published.Applied {
			bids = append(bids, cited.Move.Data.Card)
		}
		if game.play(bids); !reflect.DeepEqual(game.board, published.Patch) {
			t.Fatalf("the seed and bids give %+v, but the GM published %+v", game.board, published.Patch)
		}
	}
	for seat, player := range players {
		score := game.Scores[seat]
		if end.Result.Scores[player] != score || slices.Contains(end.Result.Winners, player) != (score == slices.Max(game.Scores)) {
			t.Errorf("scores %v gave the result %+v", game.Scores, end.Result)
		}
	}
}

func TestHighestUniqueBidTakesThePrize(t *testing.T) {
	for _, c := range []struct {
		bids   []int
		winner int
	}{{[]int{2, 5, 3}, 1}, {[]int{7, 7, 1}, 2}, {[]int{4, 4, 4}, -1}} {
		game := deal([]byte("seed"), 3)
		want := make([]int, 3)
		if c.winner >= 0 {
			want[c.winner] = game.Prize
		}
		if game.play(c.bids); !slices.Equal(game.Scores, want) || game.holds(0, c.bids[0]) {
			t.Errorf("bids %v left %+v, want scores %v", c.bids, game.board, want)
		}
	}
}
