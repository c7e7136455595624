package main

import (
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/nbd-wtf/go-nostr"
	"github.com/nbd-wtf/go-nostr/nip19"
)

// secretKeyVariable stands in for a flag, which other users could read in the process list.
const secretKeyVariable = "NOSTR_SECRET_KEY"

// readSecretKey returns, in hex, the key in the file or else in the variable. Its errors never quote the key.
func readSecretKey(file string) (string, error) {
	source, text := secretKeyVariable, os.Getenv(secretKeyVariable)
	if file != "" {
		if _, isKey := parseSecretKey(file); isKey {
			return "", errors.New("--key-file takes the name of a file, not the key itself")
		}
		content, err := os.ReadFile(file)
		if err != nil {
			return "", fmt.Errorf("--key-file: %w", err)
		}
		source, text = file, string(content)
	} else if text == "" {
		return "", fmt.Errorf("--relay needs an administrator's secret key: name its file with --key-file, or set %s", secretKeyVariable)
	}
	secret, ok := parseSecretKey(text)
	if !ok {
		return "", fmt.Errorf("%s must hold a secret key: 64 hex digits, or an nsec", source)
	}
	return secret, nil
}

func parseSecretKey(text string) (secret string, ok bool) {
	text = strings.ToLower(strings.Trim(text, "\ufeff \t\r\n"))
	// nip19.Decode panics on some other entities. Bech32 ends the prefix at the last 1.
	if strings.HasPrefix(text, "nsec1") && strings.Count(text, "1") == 1 {
		if _, decoded, err := nip19.Decode(text); err == nil {
			text, _ = decoded.(string)
		}
	}
	return text, nostr.IsValid32ByteHex(text)
}
