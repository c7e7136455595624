package wire

import (
	"encoding/hex"
	"encoding/json/jsontext"
	"strconv"
)

// quote appends text as a JSON string. The only error, invalid UTF-8, still
// gives valid output, with U+FFFD in its place.
func quote(dst []byte, text string) []byte {
	dst, _ = jsontext.AppendQuote(dst, text)
	return dst
}

func reply(label string, texts ...string) []byte {
	message := append(append(append(make([]byte, 0, 96), `["`...), label...), '"')
	for _, text := range texts {
		message = quote(append(message, ','), text)
	}
	return message
}

// OK encodes the answer to an EVENT.
func OK(id string, accepted bool, reason string) []byte {
	message := strconv.AppendBool(append(reply("OK", id), ','), accepted)
	return append(quote(append(message, ','), reason), ']')
}

// Closed encodes the refusal or end of a subscription.
func Closed(subscription, reason string) []byte {
	return append(reply("CLOSED", subscription, reason), ']')
}

// Notice encodes a message that belongs to no event or subscription.
func Notice(text string) []byte { return append(reply("NOTICE", text), ']') }

// Auth encodes a NIP-42 challenge.
func Auth(challenge string) []byte { return append(reply("AUTH", challenge), ']') }

// Count encodes the answer to a NIP-45 COUNT.
func Count(subscription string, count int) []byte {
	return append(strconv.AppendInt(append(reply("COUNT", subscription), `,{"count":`...), int64(count), 10), "}]"...)
}

// NegMsg encodes a NIP-77 message, which is the same in both directions.
func NegMsg(subscription string, payload []byte) []byte {
	return append(hex.AppendEncode(append(reply("NEG-MSG", subscription), `,"`...), payload), `"]`...)
}

// NegErr encodes the refusal or end of a NIP-77 sync.
func NegErr(subscription, reason string) []byte {
	return append(reply("NEG-ERR", subscription, reason), ']')
}

// EOSE encodes the end of stored events, with NIP-67's word on whether any were left out.
func EOSE(subscription string, more bool) []byte {
	if more {
		return append(reply("EOSE", subscription), `,["more"]]`...)
	}
	return append(reply("EOSE", subscription), `,["finish"]]`...)
}

// EventPrefix encodes what goes before each event of a subscription. The event
// and a closing bracket complete the message.
func EventPrefix(subscription string) []byte { return append(reply("EVENT", subscription), ',') }
