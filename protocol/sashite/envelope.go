package sashite

import (
	"encoding/json/jsontext"
	"encoding/json/v2"
	"errors"
	"unicode/utf8"
)

const maxPositionLength = 512

// Envelope is a composition's content. A composition conforms even if it has no readable one.
type Envelope struct {
	Position    string         `json:"position"`
	Certificate jsontext.Value `json:"certificate"` // well-formed JSON, of any shape
}

// ParseEnvelope decodes a composition's content, in linear time. It refuses
// repeated member names, which readers would resolve differently, and JSON nested over 10,000 deep.
func ParseEnvelope(content string) (Envelope, error) {
	var e Envelope
	if err := json.Unmarshal([]byte(content), &e); err != nil || e.Certificate == nil {
		return Envelope{}, errors.New("a composition's content must be a JSON object with a position and a certificate")
	}
	if e.Position == "" || utf8.RuneCountInString(e.Position) > maxPositionLength {
		return Envelope{}, errors.New("a composition's position must have 1 to 512 characters")
	}
	return e, nil
}
