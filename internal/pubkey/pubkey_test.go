package pubkey_test

import (
	"errors"
	"strings"
	"testing"

	"gamerelay/internal/pubkey"
)

func TestParse(t *testing.T) {
	// The example of NIP-19.
	const (
		hex  = "7e7e9c42a91bfef19fa929e5fda1b72e0ebc1a4c1141673e2794234d86addf4e"
		npub = "npub10elfcs4fr0l0r8af98jlmgdh9c8tcxjvz9qkw038js35mp4dma8qzvjptg"
	)
	for _, text := range []string{hex, npub, strings.ToUpper(hex), strings.ToUpper(npub)} {
		if key, err := pubkey.Parse(text); err != nil || key.String() != hex {
			t.Errorf("%s: got %s, %v", text, key, err)
		}
	}
	for _, text := range []string{"", hex[1:], hex + "zz", npub[:62] + "q", "nprofile1qrls5murys", "naddr1qvqsqtqngst"} {
		if _, err := pubkey.Parse(text); !errors.Is(err, pubkey.ErrMalformed) {
			t.Errorf("%q: got %v", text, err)
		}
	}
	if _, err := pubkey.Parse("nsec" + npub[4:]); !errors.Is(err, pubkey.ErrSecret) {
		t.Errorf("an nsec: got %v", err)
	}
}
