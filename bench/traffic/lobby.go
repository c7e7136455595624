package traffic

import (
	"fmt"

	"github.com/nbd-wtf/go-nostr"
)

func (t *table) announce() {
	tags := nostr.Tags{{"d", t.options.Module}, {"version", ModuleVersion}, {"modes", "verified", "casual"}}
	content := fmt.Sprintf(`{"name":%s,"capabilities":["simultaneous","hidden-moves","commit-reveal"]}`,
		toJSON(t.options.Module))
	t.emitAt(t.now-longestGameSeconds, t.game.GM, KindAnnouncement, tags, content)
}

// fillLobby has the first player find the GM and create a lobby, the others join, and everyone get ready.
func (t *table) fillLobby() {
	gm, players := t.game.GM, t.game.Players
	announcement := fmt.Sprintf("%d:%s:%s", KindAnnouncement, gm.Public, t.options.Module)

	request := t.emit(players[0], KindDiscovery, t.moduleTags(), "")
	offer := nostr.Tags{{"e", request.ID}, {"p", request.PubKey}, {"a", announcement}, {"capacity", "999"}}
	t.emit(gm, KindDiscovery, offer, "")

	wish := fmt.Sprintf(`{"visibility":%q,"join":"before","start":"ready","config":%s}`, t.visibility(), t.config())
	states := []string{"joined"}
	t.lobbyAction(players[0], "create", announcement, t.seal(wish, t.channels[0]()), states)
	for _, player := range players[1:] {
		states = append(states, "joined")
		t.lobbyAction(player, "join", t.lobbyAddress(), "", states)
	}
	for seat, player := range players {
		states[seat] = "ready"
		t.lobbyAction(player, "ready", t.lobbyAddress(), "", states)
	}
}

// lobbyAction emits a player's request, the lobby that results, and the GM's response.
func (t *table) lobbyAction(player Key, action, address, content string, states []string) {
	request := t.emit(player, t.messageKind,
		nostr.Tags{{"action", action}, {"a", address}, {"p", t.game.GM.Public}}, content)
	t.publishLobby("open", states)
	t.emit(t.game.GM, t.messageKind, nostr.Tags{{"action", "response"}, {"e", request.ID}, {"p", player.Public}},
		fmt.Sprintf(`{"status":"accepted","lobby":%s}`, toJSON(t.lobbyAddress())))
}

// publishLobby lists one player for each of states, in seat order.
func (t *table) publishLobby(status string, states []string) {
	tags := append(nostr.Tags{{"d", t.game.LobbyID}}, t.moduleTags()...)
	tags = append(tags, nostr.Tags{{"visibility", t.visibility()}, {"join", "before"}, {"start", "ready"}, {"status", status}}...)
	for seat, state := range states {
		tags = append(tags, nostr.Tag{"p", t.game.Players[seat].Public, "", state})
	}
	if t.game.Start != nil {
		tags = append(tags, t.game.Root())
	}
	mode := "verified"
	if t.options.Casual {
		mode = "casual"
	}
	content := fmt.Sprintf(`{"name":%s,"mode":%q,"min_players":%d,"max_players":%d,"turn_timeout":120,`+
		`"snapshot_interval":%d,"spectator_delay":0,"config":%s}`,
		toJSON(t.options.Module), mode, min(2, t.options.Seats), max(6, t.options.Seats), t.options.HeadEvery, t.config())
	t.game.Lobby = t.rewrite(t.game.Lobby, KindLobby, tags, content)
}

func (t *table) lobbyAddress() string {
	return fmt.Sprintf("%d:%s:%s", KindLobby, t.game.GM.Public, t.game.LobbyID)
}

func (t *table) visibility() string {
	if t.options.Private {
		return "private"
	}
	return "public"
}

func (t *table) moduleTags() nostr.Tags {
	return nostr.Tags{{"game", t.options.Module}, {"version", ModuleVersion}}
}

func (t *table) config() string {
	return fmt.Sprintf(`{"boardSize":40,"maxRounds":%d}`, t.options.Rounds)
}
