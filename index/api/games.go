package api

import (
	"encoding/json/jsontext"
	"errors"
	"reflect"

	"github.com/danielgtaylor/huma/v2"

	"gamerelay/index/games"
	"gamerelay/index/paging"
	"gamerelay/protocol/nipgm"
	"gamerelay/relay/store"
	"gamerelay/relay/wire"
)

func (s *server) routeGames() {
	s.spec.Components.Schemas.RegisterTypeAlias(reflect.TypeFor[jsontext.Value](), reflect.TypeFor[anyJSON]())
	route(s, operation{"list-gms", "/gms", "Who hosts which game, and when they were last seen"}, listGMs)
	route(s, operation{"list-lobbies", "/lobbies", "Public lobbies that are neither finished nor abandoned"}, s.listLobbies)
	route(s, operation{"list-games", "/games", "Games of public lobbies, newest first"}, listGames)
	route(s, operation{"get-game", "/games/{id}", "How one game stands, listed or not"}, getGame)
	route(s, operation{"list-turns", "/players/{key}/turns", "The active games that wait for a player"}, listTurns)
}

// anyJSON is how the document describes a value whose shape is a game module's affair.
type anyJSON string

// Schema implements huma.SchemaProvider.
func (anyJSON) Schema(huma.Registry) *huma.Schema { return &huma.Schema{} }

func listGMs() endpoint[paging.Page[games.GM]] {
	var filter games.GMFilter
	var request paging.Request
	return endpoint[paging.Page[games.GM]]{
		params: append([]param{gameModuleParam(&filter.Game), gameVersionParam(&filter.Version), gmParam(&filter.GM)}, pageParams(&request)...),
		answer: func(view *store.View) (paging.Page[games.GM], error) { return games.GMs(view, filter, request) },
	}
}

func (s *server) listLobbies() endpoint[paging.Page[games.Lobby]] {
	var filter games.LobbyFilter
	var request paging.Request
	return endpoint[paging.Page[games.Lobby]]{
		params: append([]param{
			gameModuleParam(&filter.Game), gameVersionParam(&filter.Version), gmParam(&filter.GM),
			choiceParam("status", "The status tag. Closed lobbies are never listed.", &filter.Status,
				nipgm.LobbyOpen, nipgm.LobbyStarting, nipgm.LobbyActive, nipgm.LobbyClosed),
			joinableParam(&filter.Joinable),
		}, pageParams(&request)...),
		answer: func(view *store.View) (paging.Page[games.Lobby], error) {
			return games.Lobbies(view, s.Now(), filter, request)
		},
	}
}

func listGames() endpoint[paging.Page[games.Game]] {
	var filter games.Filter
	var request paging.Request
	return endpoint[paging.Page[games.Game]]{
		params: append([]param{
			gameModuleParam(&filter.Game), gmParam(&filter.GM),
			keyParam("player", "One of the players.", func(key wire.Key) { filter.Player = &key }),
			choiceParam("status", "How the game stands.", &filter.Status, games.Statuses()...),
		}, pageParams(&request)...),
		answer: func(view *store.View) (paging.Page[games.Game], error) { return games.List(view, filter, request) },
	}
}

func getGame() endpoint[games.Game] {
	var id wire.ID
	return endpoint[games.Game]{
		params: []param{fromPath(idParam("id", "The id of the game's start.", func(given wire.ID) { id = given }))},
		answer: func(view *store.View) (games.Game, error) {
			game, err := games.Get(view, id)
			if err != nil {
				return games.Game{}, err
			}
			if game == nil {
				return games.Game{}, notFound("this relay holds no game whose start has that id")
			}
			return *game, nil
		},
	}
}

func listTurns() endpoint[paging.Page[games.Game]] {
	var player wire.Key
	var request paging.Request
	return endpoint[paging.Page[games.Game]]{
		params: append([]param{fromPath(keyParam("key", "The player.", func(key wire.Key) { player = key }))}, pageParams(&request)...),
		answer: func(view *store.View) (paging.Page[games.Game], error) { return games.Turns(view, player, request) },
	}
}

func gameModuleParam(into *string) param {
	return textParam("game", "The game module, such as com.example.holdem.", into)
}

func gameVersionParam(into *string) param {
	return textParam("version", "The game module's exact version.", into)
}

func gmParam(into **wire.Key) param {
	return keyParam("gm", "The GM.", func(key wire.Key) { *into = &key })
}

func joinableParam(into **bool) param {
	schema := func() *huma.Schema { return &huma.Schema{Type: huma.TypeBoolean} }
	return param{name: "joinable", doc: "Whether it admits players now and has a seat free.", schema: schema, set: func(text string) error {
		if text != "true" && text != "false" {
			return errors.New("must be true or false")
		}
		*into = new(text == "true")
		return nil
	}}
}
