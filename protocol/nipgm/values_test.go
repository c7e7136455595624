package nipgm_test

import (
	"reflect"
	"testing"

	"github.com/nbd-wtf/go-nostr"

	"gamerelay/protocol/nipgm"
	s "gamerelay/protocol/sample"
	"gamerelay/relay/wire/tag"
)

var table = tag.Address{Kind: 32601, PubKey: s.GM, D: "table:1"}

func parse[T any](t *testing.T, parser func(*nostr.Event) (T, error), draft s.Draft) T {
	t.Helper()
	value, err := parser(draft.Event())
	if err != nil {
		t.Fatal(err)
	}
	if _, err := parser(draft.As(1).Event()); err == nil {
		t.Error("the parser accepts another kind")
	}
	return value
}

func equal[T any](t *testing.T, got, want T) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v, want %+v", got, want)
	}
}

func TestMessageValues(t *testing.T) {
	equal(t, parse(t, nipgm.ParseMessage, s.Move),
		nipgm.Message{Action: nipgm.ActionMove, GameID: s.GameID, Recipient: s.GM, EphemeralKey: s.OtherID})
	equal(t, parse(t, nipgm.ParseMessage, s.Join.Set("action|ready", "intent|start")),
		nipgm.Message{Action: nipgm.ActionReady, Address: table, Recipient: s.GM, Intent: "start"})
	equal(t, parse(t, nipgm.ParseMessage, s.Response.Set(s.Root, "e|"+s.OtherID)),
		nipgm.Message{Action: nipgm.ActionResponse, GameID: s.GameID, Recipient: s.Alice, ReplyTo: s.OtherID})
}

func TestStateValues(t *testing.T) {
	start := parse(t, nipgm.ParseState, s.Start)
	equal(t, []string{string(start.Phase), start.GameID, start.Game, start.Version},
		[]string{"start", s.GameID, "com.example.dice", "1.0.0"})
	equal(t, start.Lobby, table)
	equal(t, start.Players(), []string{s.Bob, s.Alice})
	equal(t, []bool{start.HasSeq, start.AllAct}, []bool{false, false})

	delta := parse(t, nipgm.ParseState, s.Delta.Drop("p").Add("p-all|true"))
	equal(t, delta.GameID, s.GameID)
	equal(t, delta.Seq, 7)
	equal(t, []bool{delta.HasSeq, delta.AllAct}, []bool{true, true})
	equal(t, delta.Players(), nil)
}

func TestDirectoryValues(t *testing.T) {
	equal(t, parse(t, nipgm.ParseDiscovery, s.Request), nipgm.Discovery{Game: "com.example.dice", Version: "1.0.0"})
	equal(t, parse(t, nipgm.ParseDiscovery, s.Offer), nipgm.Discovery{
		RequestID: s.OtherID, Player: s.Alice, Capacity: 999, HasCapacity: true,
		Announcement: tag.Address{Kind: 32600, PubKey: s.GM, D: "com.example.dice"},
	})
	equal(t, parse(t, nipgm.ParseHead, s.Head),
		nipgm.Head{GameID: s.GameID, HasSeq: true, Game: "com.example.dice", Version: "1.0.0"})

	equal(t, parse(t, nipgm.ParseAnnouncement, s.Announcement), nipgm.Announcement{Game: "com.example.dice", Version: "1.0.0"})

	lobby := parse(t, nipgm.ParseLobby, s.Lobby.Add(s.Root, "leader|"+s.Bob))
	equal(t, lobby.Address, table)
	equal(t, []string{string(lobby.Status), lobby.Join, lobby.Start, lobby.Leader, lobby.GameID},
		[]string{"open", "before", "ready", s.Bob, s.GameID})
	equal(t, lobby.Seats(), []nipgm.Seat{{Player: s.Alice, Ready: true}, {Player: s.Bob}})
}

func TestRoot(t *testing.T) {
	for name, c := range map[string]struct {
		draft s.Draft
		want  string
	}{
		"start":                 {s.Start, s.GameID},
		"move":                  {s.Move, s.GameID},
		"status":                {s.Status, s.GameID},
		"response":              {s.Response, s.GameID},
		"lobby with a root":     {s.Lobby.Add("e|"+s.OtherID, s.Root), s.GameID},
		"lobby with a bare e":   {s.Lobby.Add("e|" + s.GameID), s.GameID},
		"head goes by its d":    {s.Head.Set(secondRoot), s.GameID},
		"join":                  {s.Join, ""},
		"response without root": {s.Response.Set("e|" + s.GameID), ""},
		"two roots":             {s.Delta.Add(secondRoot), ""},
		"root that is no id":    {s.Delta.Set("e|x||root"), ""},
		"chat":                  {s.New(1111, s.Root), ""},
	} {
		if got, ok := nipgm.Root(c.draft.Event()); got != c.want || ok != (c.want != "") {
			t.Errorf("%s: got %q, %v", name, got, ok)
		}
	}
}

func TestLobbyPrivacyFailsClosed(t *testing.T) {
	private := func(draft s.Draft) bool { return nipgm.IsPrivateLobby(draft.Event()) }
	equal(t, private(s.Lobby), false)
	equal(t, private(s.Lobby.Drop("visibility")), false)
	equal(t, private(s.Lobby.Add("visibility|private")), true)
	equal(t, private(s.New(32601, "visibility|private")), true)
	equal(t, private(s.New(1, "visibility|private")), false)
	equal(t, parse(t, nipgm.ParseLobby, s.Lobby.Add("visibility|private")).Private, true)

	for key, want := range map[string]bool{s.GM: true, s.Bob: true, s.OtherID: false, "": false} {
		equal(t, nipgm.IsLobbyMember(s.Lobby.Add("p").Event(), key), want)
	}
}
