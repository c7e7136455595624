package nipgm

import "crypto/sha256"

// Play is the part of a move that belongs to the game module.
type Play struct {
	Type Value `json:"type"`
	Data Value `json:"data"`
}

// Fingerprint is equal for two plays that mean the same; see Value.Fingerprint.
func (p Play) Fingerprint() Fingerprint {
	kind, data := p.Type.Fingerprint(), p.Data.Fingerprint()
	return sha256.Sum256(append(kind[:], data[:]...))
}
