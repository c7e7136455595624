package nipgm

import (
	"encoding/json/jsontext"
	"encoding/json/v2"
	"errors"
	"strings"
)

// ErrContent is returned for content that is not a JSON object of the expected shape, or is nested
// more than 10,000 deep.
var ErrContent = errors.New("the content is not a JSON object of the shape that NIP-GM defines")

// likeJavaScript reads what JSON.parse reads: the last of a repeated name, and lone surrogates.
var likeJavaScript = json.JoinOptions(jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))

// LooksLikeObject reports whether content begins as a JSON object does, which no ciphertext does.
func LooksLikeObject(content string) bool {
	return strings.HasPrefix(strings.TrimLeft(content, " \t\r\n"), "{")
}

func parseObject[T any](content string) (T, error) {
	var parsed, zero T
	if !LooksLikeObject(content) || json.Unmarshal([]byte(content), &parsed, likeJavaScript) != nil {
		return zero, ErrContent
	}
	return parsed, nil
}

// Setup is the content of a start.
type Setup struct {
	SeedCommit string `json:"seed_commit"` // empty if the game uses no randomness
}

// ParseSetup reads the content of a start, which may be empty.
func ParseSetup(content string) (Setup, error) {
	if content == "" {
		return Setup{}, nil
	}
	return parseObject[Setup](content)
}

// Delta is the content of a delta, without its patch.
type Delta struct {
	Seq        *float64   `json:"seq"`
	Applied    []Citation `json:"applied"`
	Superseded []Citation `json:"superseded"`
	System     Value      `json:"system"` // a timeout, forfeit or hot-join; null if there is none
}

// ParseDelta reads the content of a delta.
func ParseDelta(content string) (Delta, error) { return parseObject[Delta](content) }

// Citation is a delta's mention of a move. A bare id has no Move and no Key.
type Citation struct {
	ID   string `json:"id"`   // unchecked
	Move *Play  `json:"move"` // the plaintext according to the GM
	Key  string `json:"key"`  // the NIP-44 conversation key in hex, unchecked
}

// UnmarshalJSONFrom reads both spellings: an object, or the id alone.
func (c *Citation) UnmarshalJSONFrom(in *jsontext.Decoder) error {
	if in.PeekKind() == '"' {
		return json.UnmarshalDecode(in, &c.ID)
	}
	type members Citation
	return json.UnmarshalDecode(in, (*members)(c))
}

// Closing is the content of an end or an abort.
type Closing struct {
	Result     Value             `json:"result"`
	Seed       string            `json:"seed"`
	Salt       string            `json:"salt"`
	KeyReveals map[string]string `json:"key_reveals"` // conversation keys by move id
}

// ParseClosing reads the content of an end or an abort, which may be empty.
func ParseClosing(content string) (Closing, error) {
	if content == "" {
		return Closing{}, nil
	}
	return parseObject[Closing](content)
}

// Reply is the content of a response that is not encrypted.
type Reply struct {
	Status string `json:"status"`
	Reason string `json:"reason"`
}

// Rejected reports whether the GM turned the message down.
func (r Reply) Rejected() bool { return r.Status == "rejected" }

// ParseReply reads the content of a response.
func ParseReply(content string) (Reply, error) { return parseObject[Reply](content) }
