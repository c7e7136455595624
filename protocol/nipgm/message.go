package nipgm

import (
	"errors"

	"github.com/nbd-wtf/go-nostr"

	"gamerelay/relay/wire/tag"
)

// Action is the value of a message's action tag. Values beyond the constants are allowed.
type Action string

// The actions that NIP-GM defines. A response is the GM's; the others are a player's.
const (
	ActionCreate   Action = "create"
	ActionJoin     Action = "join"
	ActionLeave    Action = "leave"
	ActionReady    Action = "ready"
	ActionMove     Action = "move"
	ActionPresence Action = "presence"
	ActionResponse Action = "response"
)

// Message is a kind 2600 or 21600 event, sent between a player and a GM. Absent fields are zero.
type Message struct {
	Action       Action
	GameID       string      // the root; always set on a move
	Address      tag.Address // the announcement of a create, the lobby of a join, leave or ready
	Recipient    string      // the first p tag
	ReplyTo      string      // the message that a response answers
	EphemeralKey string      // the public key that seals a hidden move, unchecked
	Intent       string      // "start" on a leader's ready
}

// ParseMessage reads a kind 2600 or 21600 event.
func ParseMessage(event *nostr.Event) (Message, error) {
	if err := checkEnvelope(event, KindMessage, KindEphemeralMessage); err != nil {
		return Message{}, err
	}
	action := Action(tag.Only(event.Tags, "action"))
	gameID, ambiguous := markedRoot(event.Tags)
	switch {
	case action == "":
		return Message{}, errors.New(`a game message needs exactly one action tag, such as ["action","move"]`)
	case ambiguous:
		return Message{}, errors.New("a game message belongs to one game: mark only one e tag as root")
	case action == ActionMove && gameID == "":
		return Message{}, errors.New(`a move must name its game: add ["e",<game id>,"","root"]`)
	case action == ActionPresence && event.Kind != KindEphemeralMessage:
		return Message{}, errors.New("presence is ephemeral: send it as kind 21600")
	}
	message := Message{
		Action:       action,
		GameID:       gameID,
		Address:      firstAddress(event.Tags),
		Recipient:    tag.First(event.Tags, "p"),
		EphemeralKey: tag.First(event.Tags, "ephemeral"),
		Intent:       tag.First(event.Tags, "intent"),
	}
	if action == ActionResponse {
		message.ReplyTo = answeredMessage(event.Tags)
	}
	return message, nil
}

func answeredMessage(tags nostr.Tags) string {
	for t := range tag.Named(tags, "e") {
		if tag.Marker(t) != "root" {
			return tag.Value(t)
		}
	}
	return ""
}
