package audit

import (
	"crypto/sha256"
	"encoding/hex"
	"strings"

	"gamerelay/protocol/nipgm"
)

// checkSeed compares every revealed seed with the start's commitment. A seed that is
// absent proves nothing, since the GM may have revealed it in an end that the log lacks.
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
			if e.readable {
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
	if setup.SeedCommit != "" && !revealed && silent != nil {
		a.note(SeedNotRevealed, []string{silent.id, a.gameID}, "The game is over, but the log does not reveal the seed that the GM committed to.")
	}
}

func commitsTo(commit, seed, salt string) bool {
	preimage, err := hex.DecodeString(seed + salt)
	sum := sha256.Sum256(preimage)
	return err == nil && len(seed)%2 == 0 && strings.EqualFold(hex.EncodeToString(sum[:]), commit)
}
