package audit

import (
	"crypto/hkdf"
	"crypto/hmac"
	"crypto/sha256"
	"encoding/base64"
	"encoding/binary"
	"encoding/hex"
	"errors"
	"slices"
	"strings"
	"testing"

	"golang.org/x/crypto/chacha20"
)

func TestPayloadsBeyondGoNostrsLimit(t *testing.T) {
	key, nonce, plaintext := make([]byte, 32), make([]byte, 32), strings.Repeat("x", 81920)
	keys, err := hkdf.Expand(sha256.New, key, string(nonce), 76)
	if err != nil {
		t.Fatal(err)
	}
	for claimed, wantErr := range map[uint32]error{81920: nil, 81921: errPadding} {
		body := append(binary.BigEndian.AppendUint32([]byte{0, 0}, claimed), plaintext...)
		cipher, err := chacha20.NewUnauthenticatedCipher(keys[:32], keys[32:44])
		if err != nil {
			t.Fatal(err)
		}
		cipher.XORKeyStream(body, body)
		mac := hmac.New(sha256.New, keys[44:])
		mac.Write(slices.Concat(nonce, body))
		content := base64.StdEncoding.EncodeToString(slices.Concat([]byte{2}, nonce, body, mac.Sum(nil)))

		got, err := decodePayload(content).open(hex.EncodeToString(key))
		if !errors.Is(err, wantErr) || err == nil && string(got) != plaintext {
			t.Errorf("length %d: got %d bytes, %v", claimed, len(got), err)
		}
	}
}
