package audit

import (
	"crypto/hkdf"
	"crypto/hmac"
	"crypto/sha256"
	"encoding/base64"
	"encoding/binary"
	"encoding/hex"
	"errors"

	"golang.org/x/crypto/chacha20"
)

// payload is a decoded NIP-44 message. go-nostr's Decrypt will not do here: it panics on some input,
// stops at 65,535 bytes, and does not tell a wrong key, which is the GM's doing, from a broken payload,
// which is the player's.
//
//	0         1       33
//	| version | nonce | ciphertext, at least 34 bytes | MAC, 32 bytes |
type payload []byte

const (
	payloadVersion  = 2
	ciphertextAt    = 33
	shortestPayload = ciphertextAt + 34 + sha256.Size
)

var (
	errWrongKey = errors.New("the key does not authenticate the payload")
	errPadding  = errors.New("the payload's length prefix is wrong")
)

// decodePayload returns nil for anything but NIP-44 version 2.
func decodePayload(content string) payload {
	decoded, err := base64.StdEncoding.DecodeString(content)
	if err != nil || len(decoded) < shortestPayload || decoded[0] != payloadVersion {
		return nil
	}
	return decoded
}

// open takes a conversation key in hex. It does not check the amount of padding, which cannot change the plaintext.
func (p payload) open(conversationKey string) ([]byte, error) {
	key, err := hex.DecodeString(conversationKey)
	if err != nil || len(key) != chacha20.KeySize {
		return nil, errWrongKey
	}
	keys, err := hkdf.Expand(sha256.New, key, string(p[1:ciphertextAt]), chacha20.KeySize+chacha20.NonceSize+sha256.Size)
	if err != nil {
		return nil, err
	}
	cipherKey, nonce, macKey := keys[:chacha20.KeySize], keys[chacha20.KeySize:][:chacha20.NonceSize], keys[len(keys)-sha256.Size:]

	macAt := len(p) - sha256.Size
	mac := hmac.New(sha256.New, macKey)
	mac.Write(p[1:macAt])
	if !hmac.Equal(mac.Sum(nil), p[macAt:]) {
		return nil, errWrongKey
	}
	cipher, err := chacha20.NewUnauthenticatedCipher(cipherKey, nonce)
	if err != nil {
		return nil, err
	}
	padded := make([]byte, macAt-ciphertextAt)
	cipher.XORKeyStream(padded, p[ciphertextAt:macAt])
	return unpad(padded)
}

// unpad reads a length of two bytes or, if that is zero, of the next four.
func unpad(padded []byte) ([]byte, error) {
	length, rest := uint64(binary.BigEndian.Uint16(padded)), padded[2:]
	if length == 0 {
		length, rest = uint64(binary.BigEndian.Uint32(rest)), rest[4:]
	}
	if length > uint64(len(rest)) {
		return nil, errPadding
	}
	return rest[:length], nil
}
