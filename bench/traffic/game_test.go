package traffic_test

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"reflect"
	"slices"
	"testing"
	"time"

	"github.com/nbd-wtf/go-nostr"
	"github.com/nbd-wtf/go-nostr/nip44"

	"gamerelay/bench/traffic"
)

var now = time.Unix(1_800_000_000, 0)

func checkSigned(t *testing.T, event *nostr.Event) {
	t.Helper()
	if valid, err := event.CheckSignature(); err != nil || !valid || event.GetID() != event.ID {
		t.Fatalf("not validly signed (%v): %s", err, event)
	}
}

func decode[T any](t *testing.T, text string) (value T) {
	t.Helper()
	if err := json.Unmarshal([]byte(text), &value); err != nil {
		t.Fatalf("decode %s: %v", text, err)
	}
	return value
}

func values(event *nostr.Event, name string) (found []string) {
	for _, tag := range event.Tags {
		if tag[0] == name {
			found = append(found, tag[1])
		}
	}
	return found
}

func TestGamesDependOnTheSeedAlone(t *testing.T) {
	play := func(seed uint64) []traffic.Game {
		return traffic.New(seed, now).Games(3, traffic.GameOptions{Rounds: 2})
	}
	if !reflect.DeepEqual(play(1), play(1)) {
		t.Error("one seed gave different games")
	}
	if games := play(1); games[0].ID == play(2)[0].ID || games[0].ID == games[1].ID {
		t.Error("two games share an id")
	}
}

func TestEventsAreSignedFreshAndReplaceInOrder(t *testing.T) {
	for name, options := range map[string]traffic.GameOptions{
		"default": {},
		"casual":  {Casual: true, Private: true, Seats: 3, Revisions: 2, Padding: 100},
		"long":    {Plaintext: true, NoStatus: true, Rounds: 310, HeadEvery: 100},
	} {
		t.Run(name, func(t *testing.T) {
			newest := map[int]nostr.Timestamp{}
			for i, event := range traffic.New(1, now).Game(options).Events {
				if i < 50 {
					checkSigned(t, event)
				}
				age := now.Sub(event.CreatedAt.Time())
				switch {
				case event.IsAddressable() && event.CreatedAt <= newest[event.Kind]:
					t.Fatalf("does not replace the version before it: %s", event)
				case !event.IsAddressable() && (age < 0 || age > 5*time.Minute):
					t.Fatalf("is %s old: %s", age, event)
				}
				newest[event.Kind] = event.CreatedAt
			}
		})
	}
}

type order struct {
	Type string
	Data json.RawMessage
}

type sealedMove struct {
	order
	Seq, Rev int
	Prev     string
	Final    bool
}

type citation struct {
	ID, Key string
	Move    order
}

// open decrypts a cited move as the GM would, and checks it against the key and plaintext revealed.
func open(t *testing.T, game traffic.Game, round traffic.Round, cited citation) sealedMove {
	t.Helper()
	i := slices.IndexFunc(round.Moves, func(move *nostr.Event) bool { return move.ID == cited.ID })
	if i < 0 {
		t.Fatalf("cited move %s is not in its round", cited.ID)
	}
	key, err := nip44.GenerateConversationKey(values(round.Moves[i], "ephemeral")[0], game.GM.Secret())
	if err != nil || hex.EncodeToString(key[:]) != cited.Key {
		t.Fatalf("revealed key %s, want %x (%v)", cited.Key, key, err)
	}
	plaintext, err := nip44.Decrypt(round.Moves[i].Content, key)
	if err != nil {
		t.Fatal(err)
	}
	move := decode[sealedMove](t, plaintext)
	if !reflect.DeepEqual(move.order, cited.Move) {
		t.Fatalf("published %s, sealed %s", cited.Move, plaintext)
	}
	return move
}

func TestSealedGamePassesAnAudit(t *testing.T) {
	game := traffic.New(1, now).Game(traffic.GameOptions{Seats: 3, Revisions: 3})
	reveal := decode[struct{ Seed, Salt string }](t, game.End.Content)
	secret, err := hex.DecodeString(reveal.Seed + reveal.Salt)
	commit := decode[struct {
		Commit string `json:"seed_commit"`
	}](t, game.Start.Content).Commit
	if err != nil || fmt.Sprintf("%x", sha256.Sum256(secret)) != commit {
		t.Fatalf("the reveal does not open the commitment (%v)", err)
	}
	prev := game.ID
	for i, round := range game.Rounds {
		delta := decode[struct {
			Seq                 int
			Applied, Superseded []citation
		}](t, round.Delta.Content)
		if delta.Seq != i+1 || len(delta.Applied) != 3 || len(delta.Superseded) != 6 {
			t.Fatalf("delta %d: %s", i+1, round.Delta.Content)
		}
		for n, cited := range slices.Concat(delta.Applied, delta.Superseded) {
			move, applied := open(t, game, round, cited), n < 3
			if move.Seq != delta.Seq || move.Prev != prev || move.Final != applied || (move.Rev == 2) != applied {
				t.Fatalf("delta %d cites %+v", delta.Seq, move)
			}
		}
		prev = round.Delta.ID
	}
}

func TestDeltasTagWhoActsNext(t *testing.T) {
	game := traffic.New(1, now).Game(traffic.GameOptions{Plaintext: true, Seats: 3, Rounds: 4, Unfinished: true})
	for i, round := range game.Rounds {
		applied := decode[struct{ Applied []string }](t, round.Delta.Content).Applied
		if !slices.Equal(applied, []string{round.Moves[0].ID}) || round.Moves[0].PubKey != game.Players[i%3].Public ||
			!slices.Equal(values(round.Delta, "p"), []string{game.Players[(i+1)%3].Public}) {
			t.Errorf("round %d: %s", i+1, round.Delta)
		}
	}
	if game.End != nil {
		t.Error("an unfinished game has an end")
	}
}

func TestCasualGameLogsOnlyItsEnd(t *testing.T) {
	game := traffic.New(1, now).Game(traffic.GameOptions{Casual: true, Private: true})
	if log := game.Log(); len(log) != 1 || log[0] != game.End {
		t.Errorf("log is %v", log)
	}
	if got := values(game.Lobby, "visibility"); !slices.Equal(got, []string{"private"}) {
		t.Errorf("visibility is %v", got)
	}
}

func TestPlaintextGameHasTheShapeOfTheBaselines(t *testing.T) {
	game := traffic.New(1, now).Game(traffic.GameOptions{Plaintext: true, NoStatus: true, Rounds: 100})
	size, byGM, events := 0, 0, game.Stored()
	for _, event := range events {
		size += len(event.String())
		if event.PubKey == game.GM.Public {
			byGM++
		}
	}
	size, share := size/len(events), 100*byGM/len(events)
	t.Logf("%d bytes an event, %d%% by the GM", size, share)
	if size < 646 || size > 696 || share < 57 || share > 63 {
		t.Error("want about 666 bytes and 60%")
	}
}

func BenchmarkGames(b *testing.B) {
	g, events := traffic.New(1, now), 0
	for b.Loop() {
		for _, game := range g.Games(8, traffic.GameOptions{Plaintext: true, NoStatus: true, Rounds: 100}) {
			events += len(game.Events)
		}
	}
	b.ReportMetric(float64(b.Elapsed().Microseconds())/float64(events), "µs/event")
}
