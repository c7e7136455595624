package audit

import (
	"cmp"
	"fmt"
	"sort"

	"gamerelay/index/gamelog"
	"gamerelay/protocol/nipgm"
)

// reportUncited lists the players' moves that the GM passed over. None is evidence: a dropped
// move and one that a player kept from the GM leave the same trace.
func (a *auditor) reportUncited() {
	if a.log.Omitted == gamelog.OmittedUncited {
		a.note(UncitedOmitted, []string{a.gameID}, "The game has so many messages which no delta cites that the relay left some out. They cannot change the verdict.")
	}
	lag := a.seqLag()
	for _, m := range a.messages {
		_, revealed := a.reveals[m.id]
		if m.citedIn == nil && !revealed && m.action == nipgm.ActionMove && a.isPlayer[m.Event.Author()] {
			a.reportMove(m, lag)
		}
	}
}

// seqLag is 1 if this game's clients number a move by the state before its round, and otherwise 0.
func (a *auditor) seqLag() int64 {
	for _, m := range a.messages {
		if m.citedIn != nil && m.readable && a.answers(m, m.citedIn) {
			return m.citedIn.seq - m.Seq
		}
	}
	return 0
}

func (a *auditor) reportMove(m *move, lag int64) {
	seq, subject := a.roundOf(m, lag)
	closer, closed := a.closerOf(seq)
	if !closed {
		return
	}
	finding := Finding{Code: UncitedMove, Events: []string{m.id}, Received: UnknownTiming}
	finding.Detail = fmt.Sprintf("No delta cites move %s by player %s%s.", short(m.id), short(m.Event.Author().String()), subject)
	if applied, ok := a.appliedRev[turn{seq, m.Event.Author()}]; ok && m.readable && m.Rev != nipgm.NoNumber {
		finding.Detail += fmt.Sprintf(" It is revision %d, and the GM applied revision %d.", m.Rev, applied)
	}
	if closer != nil {
		finding.Events, finding.Received = append(finding.Events, closer.id), timing(m.Entry, closer.Entry)
	}
	finding.Detail += map[Timing]string{
		BeforeClose:   " The relay received it before the round closed, which does not show that the GM did.",
		AfterClose:    " The relay received it after the round closed.",
		UnknownTiming: " The log does not show whether the round was still open when it arrived.",
	}[finding.Received]
	if rejected, ok := a.rejections[m.id]; ok {
		finding.Events = append(finding.Events, rejected.id)
		finding.Detail += fmt.Sprintf(" The GM rejected it with the reason %.80q.", rejected.reason)
	}
	a.add(finding)
}

// roundOf returns the round that a move was meant for, and words to describe that.
func (a *auditor) roundOf(m *move, lag int64) (seq int64, words string) {
	seq, known := a.roundAfter[m.Prev]
	if !known && m.readable && m.Seq != nipgm.NoNumber {
		seq, known = m.Seq+lag, true
	}
	if known {
		return seq, fmt.Sprintf(" for round %d", seq)
	}
	if m.Received.IsZero() || len(a.rounds) == 0 {
		return nipgm.NoNumber, ", which cannot be read"
	}
	next := sort.Search(len(a.rounds), func(i int) bool { return timing(m.Entry, a.rounds[i].Entry) == BeforeClose })
	if next == len(a.rounds) && len(a.endings) == 0 {
		return a.rounds[next-1].seq + 1, ""
	}
	seq = a.rounds[min(next, len(a.rounds)-1)].seq
	return seq, fmt.Sprintf(", which cannot be read and is taken to be for round %d by when it arrived", seq)
}

// closerOf returns the event that closed a round, or nil if the log lacks it. closed is false while the round may be open.
func (a *auditor) closerOf(seq int64) (closer *signed, closed bool) {
	if r := a.roundAt(seq); r != nil {
		return &r.signed, true
	}
	if n := len(a.rounds); seq == nipgm.NoNumber || n > 0 && seq < a.rounds[n-1].seq || seq <= a.lastSeen.seq {
		return nil, true
	}
	if len(a.endings) > 0 {
		return &a.endings[0].signed, true
	}
	return nil, false
}

func timing(move, closer gamelog.Entry) Timing {
	order := cmp.Or(move.Received.Compare(closer.Received), cmp.Compare(move.Arrival, closer.Arrival))
	switch {
	case move.Received.IsZero() || closer.Received.IsZero() || order == 0:
		return UnknownTiming
	case order < 0:
		return BeforeClose
	}
	return AfterClose
}
