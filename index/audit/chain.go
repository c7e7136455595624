package audit

import (
	"cmp"
	"fmt"
	"slices"

	"gamerelay/index/gamelog"
	"gamerelay/protocol/nipgm"
)

// checkChain looks for gaps and forks. A gap proves nothing: a GM's event counts as published once any one relay takes it.
func (a *auditor) checkChain() {
	if a.log.Omitted == gamelog.OmittedRecord {
		a.note(RecordTooLarge, []string{a.gameID}, "The relay left out part of this very large game. Audit an export of it instead.")
	}
	a.roundAfter[a.gameID] = 1
	var last mention
	for i, r := range a.rounds {
		switch {
		case i > 0 && r.seq == last.seq:
			a.note(ForkedChain, []string{r.id, last.id}, "The GM signed two different deltas for round %d.", r.seq)
		case r.seq-1 > last.seq:
			a.note(MissingDeltas, []string{r.id}, "The log has no delta for %s.", span(last.seq+1, r.seq-1))
		}
		last, a.roundAfter[r.id] = mention{r.id, r.seq}, r.seq+1
	}
	switch {
	case len(a.rounds) == 0:
		a.note(NoDeltas, []string{a.gameID},
			"The log has no deltas. No round was played, or the game is casual and its rounds were never stored, or they went to other relays.")
	case a.lastSeen.seq > last.seq:
		a.note(MissingDeltas, []string{a.lastSeen.id}, "The GM's snapshot or private state is of round %d, but the log has no delta for %s.",
			a.lastSeen.seq, span(last.seq+1, a.lastSeen.seq))
	}
}

func span(first, last int64) string {
	if first == last {
		return fmt.Sprintf("round %d", first)
	}
	return fmt.Sprintf("rounds %d to %d", first, last)
}

// roundAt returns a delta with this seq, or nil.
func (a *auditor) roundAt(seq int64) *round {
	if i, found := slices.BinarySearchFunc(a.rounds, seq, func(r *round, seq int64) int { return cmp.Compare(r.seq, seq) }); found {
		return a.rounds[i]
	}
	return nil
}

// checkEnding allows for a GM that publishes its end again after a restart.
func (a *auditor) checkEnding() {
	if len(a.endings) == 0 {
		a.note(Unfinished, []string{a.gameID}, "The log has no end or abort. The game is still going, was abandoned, or its end went to other relays.")
		return
	}
	var first *ending
	var result nipgm.Fingerprint
	for _, e := range a.endings {
		switch {
		case e.aborted:
			a.note(Aborted, []string{e.id}, "The GM aborted the game.")
		case e.Result.IsNull():
		case first == nil:
			first, result = e, e.Result.Fingerprint()
		case e.Result.Fingerprint() != result:
			a.note(ConflictingResults, []string{e.id, first.id}, "The GM signed two ends with different results.")
			return
		}
	}
	if n := len(a.rounds); first != nil && n > 0 && a.rounds[n-1].awaiting && a.lastSeen.seq != a.rounds[n-1].seq {
		a.note(EndedMidRound, []string{first.id, a.rounds[n-1].id},
			"The game ended although its last delta, round %d, asks for another move. An end does not say how many rounds there were, so later ones may be missing.",
			a.rounds[n-1].seq)
	}
}
