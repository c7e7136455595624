package nipgm

import (
	"bytes"
	"encoding/json/jsontext"
	"encoding/json/v2"
)

// summarize returns the zero T for content that is not strict JSON of that
// shape. What it reads is shown to others, so it is stricter than parseObject.
func summarize[T any](content string) (value T) {
	if err := json.Unmarshal([]byte(content), &value); err != nil {
		var zero T
		return zero
	}
	return value
}

// AnnouncedName returns the name in an announcement's content, or "".
func AnnouncedName(content string) string {
	return summarize[struct {
		Name string `json:"name"`
	}](content).Name
}

// LobbyConfig is what a lobby's content says of it. A bound that is not stated is zero.
type LobbyConfig struct {
	Name       string `json:"name"`
	Mode       string `json:"mode"`
	MinPlayers int    `json:"min_players"`
	MaxPlayers int    `json:"max_players"`
}

// LobbyConfigOf reads a lobby's content. It returns the zero value if that does not parse.
func LobbyConfigOf(content string) LobbyConfig {
	config := summarize[LobbyConfig](content)
	config.MinPlayers, config.MaxPlayers = max(0, config.MinPlayers), max(0, config.MaxPlayers)
	return config
}

// HeadSeq returns the seq in a head's content, or zero.
func HeadSeq(content string) int64 {
	return max(0, summarize[struct {
		Seq int64 `json:"seq"`
	}](content).Seq)
}

// A result is written into answers as JSON, where one GM's must not make a whole page unreadable.
const (
	maxResultSize  = 16 << 10
	maxResultDepth = 32
)

// ResultOf returns the result in an end's content as it is written there. It is nil
// if there is none, or if that is not strict JSON, is over 16 KiB or is nested over 32 deep.
func ResultOf(content string) []byte {
	result := summarize[struct {
		Result jsontext.Value `json:"result"`
	}](content).Result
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
