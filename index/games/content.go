package games

import (
	"bytes"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// readContent returns the zero T for content that is not strict JSON of that
// shape. Such an event is still listed, with what its tags say.
func readContent[T any](content string) (value T) {
	if err := json.Unmarshal([]byte(content), &value); err != nil {
		var zero T
		return zero
	}
	return value
}

type announcementContent struct {
	Name string `json:"name"`
}

type lobbyContent struct {
	Name       string `json:"name"`
	Mode       string `json:"mode"`
	MinPlayers int    `json:"min_players"`
	MaxPlayers int    `json:"max_players"`
}

type headContent struct {
	Seq int64 `json:"seq"`
}

type endContent struct {
	Result jsontext.Value `json:"result"`
}

// A result is written into answers as JSON, where one GM's must not make a whole page unreadable.
const (
	maxResultSize  = 16 << 10
	maxResultDepth = 32
)

// resultOf returns the result in an end's content, or nil.
func resultOf(content string) []byte {
	result := readContent[endContent](content).Result
	if len(result) > maxResultSize {
		return nil
	}
	for tokens := jsontext.NewDecoder(bytes.NewBuffer(result)); ; {
		if _, err := tokens.ReadToken(); err != nil || tokens.StackDepth() > maxResultDepth {
			return nil
		}
		if tokens.StackDepth() == 0 {
			return result
		}
	}
}
