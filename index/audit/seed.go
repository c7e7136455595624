package audit

import (
	"crypto/sha256"
	"encoding/hex"
	"strings"

	"gamerelay/protocol/nipgm"
)

// checkSeed compares every revealed seed with the start's commitment. An end must reveal it; an abort only should.
func (a *auditor) checkSeed() {
	setup, err := nipgm.ParseSetup(a.log.Entries[0].Event.Unpack().Content)
	if err != nil {
		a.note(UnreadableState, []string{a.gameID}, "The start cannot be read: %v.", err)
		return
	}
	var silent *ending
	revealed := false
	for _, e := range a.endings {
		evidence := []string{e.id, a.gameID}
		switch {
		case e.Seed == "":
			if e.readable && (silent == nil || !e.aborted) {
				silent = e
			}
			continue
		case setup.SeedCommit == "":
			a.note(UncommittedSeed, evidence, "The GM revealed a seed, but the start commits to none, so nothing shows when it was chosen.")
		case !commitsTo(setup.SeedCommit, e.Seed, e.Salt):
			a.note(SeedMismatch, evidence, "The revealed seed and salt are not the ones that the GM committed to at the start.")
		}
		revealed = true
	}
	switch {
	case setup.SeedCommit == "" || revealed || silent == nil:
	case silent.aborted:
		a.note(SeedNotRevealed, []string{silent.id, a.gameID}, "The GM aborted the game without revealing the seed that it committed to.")
	default:
		a.note(SeedWithheld, []string{silent.id, a.gameID}, "The GM ended the game without revealing the seed that it committed to.")
	}
}

func commitsTo(commit, seed, salt string) bool {
	preimage, err := hex.DecodeString(seed + salt)
	sum := sha256.Sum256(preimage)
	return err == nil && len(seed)%2 == 0 && strings.EqualFold(hex.EncodeToString(sum[:]), commit)
}
