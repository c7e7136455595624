package admin

import (
	"encoding/json"
	"errors"
	"fmt"
	"net/netip"
	"net/url"
	"strconv"
	"strings"

	"gamerelay/internal/pubkey"
	"gamerelay/relay/wire"
)

// maxText bounds a reason, name, description or icon, in bytes.
const maxText = 4096

// param is one sort of parameter.
type param struct {
	name     string
	isNumber bool // in JSON
	optional bool
	// normalize gives a value its one spelling, or says what it must be.
	normalize func(string) (string, error)
}

var (
	keyParam     = param{name: "KEY", normalize: normalizeKey}
	idParam      = param{name: "ID", normalize: normalizeID}
	kindParam    = param{name: "KIND", isNumber: true, normalize: normalizeKind}
	addressParam = param{name: "ADDRESS", normalize: normalizeNetwork}
	textParam    = param{name: "TEXT", normalize: normalizeText}
	urlParam     = param{name: "URL", normalize: normalizeURL}
	reasonParam  = param{name: "REASON", optional: true, normalize: normalizeText}
)

func (p param) decode(value json.RawMessage) (text string, err error) {
	switch {
	case p.isNumber:
		text = string(value)
	case json.Unmarshal(value, &text) != nil || string(value) == "null" && !p.optional:
		return "", errors.New("must be a string")
	}
	return p.normalize(text)
}

func (p param) encode(text string) (json.RawMessage, error) {
	normal, err := p.normalize(text)
	switch {
	case err != nil:
		return nil, err
	case p.isNumber:
		return json.RawMessage(normal), nil
	}
	return json.Marshal(normal)
}

func normalizeKey(text string) (string, error) {
	key, err := pubkey.Parse(text)
	return key.String(), err
}

func normalizeID(text string) (string, error) {
	id, ok := wire.ParseID(strings.ToLower(text))
	if !ok {
		return "", errors.New("must be an event id: 64 hex digits")
	}
	return id.String(), nil
}

func normalizeKind(text string) (string, error) {
	kind, err := strconv.ParseUint(text, 10, 16)
	if err != nil {
		return "", errors.New("must be a whole number from 0 to 65535")
	}
	return strconv.FormatUint(kind, 10), nil
}

// normalizeNetwork writes a lone IPv4 address without a length, as NIP-86 clients expect.
func normalizeNetwork(text string) (string, error) {
	network, err := parseNetwork(text)
	if err == nil && network.Addr().Is4() && network.IsSingleIP() {
		return network.Addr().String(), nil
	}
	return network.String(), err
}

// parseNetwork takes a lone IPv6 address for its /64, since one subscriber has all of that.
func parseNetwork(text string) (netip.Prefix, error) {
	if address, err := netip.ParseAddr(text); err == nil {
		address = address.Unmap()
		return address.Prefix(min(address.BitLen(), 64))
	}
	network, err := netip.ParsePrefix(text)
	if err != nil || network.Addr().Is4In6() {
		return network, errors.New("must be an IP address, or a network such as 192.0.2.0/24 or 2001:db8::/48")
	}
	return network.Masked(), nil
}

func normalizeText(text string) (string, error) {
	if len(text) > maxText {
		return "", fmt.Errorf("must be at most %d bytes long", maxText)
	}
	return text, nil
}

func normalizeURL(text string) (string, error) {
	if u, err := url.Parse(text); text != "" && (err != nil || u.Host == "" || u.Scheme != "https" && u.Scheme != "http") {
		return "", errors.New("must start with https:// or http://")
	}
	return normalizeText(text)
}
