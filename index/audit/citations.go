package audit

import (
	"maps"
	"slices"

	"gamerelay/protocol/nipgm"
)

// checkCitations holds what a delta says of each move against the move itself.
func (a *auditor) checkCitations(r *round) {
	for _, c := range r.citations {
		m, evidence := a.moves[c.id], []string{c.id, r.id}
		switch {
		case m == nil:
			a.note(MissingMove, evidence, "Delta %d cites move %s, which is not in the log. It may have gone to other relays.", r.seq, short(c.id))
		case m.action != nipgm.ActionMove && m.action != "":
			a.note(OddCitation, evidence, "Delta %d cites message %s, whose action is %.40q and not a move.", r.seq, short(c.id), m.action)
		case m.action == nipgm.ActionMove && m.foreign:
			a.note(ForeignMove, evidence, "Delta %d cites move %s, which was made in another game.", r.seq, short(c.id))
		default:
			a.checkRepeat(r, c, m)
			if a.checkKeys(r, c, m) {
				a.checkPlaintext(r, c, m)
			}
		}
	}
}

func (a *auditor) checkRepeat(r *round, c citation, m *move) {
	switch {
	case !c.applied:
	case m.appliedIn == nil:
		m.appliedIn = r
	case m.appliedIn.seq != r.seq || m.appliedIn == r: // a fork has been reported already
		a.note(OddCitation, []string{m.id, r.id}, "Delta %d applies move %s, which was applied in round %d already.", r.seq, short(m.id), m.appliedIn.seq)
	}
}

// checkKeys reports whether the move is open.
//
// A player can seal rubbish, which no key opens. So a key that does not fit is proof only if another
// does, or if the GM claims to have read the move, by applying it or publishing its plaintext.
func (a *auditor) checkKeys(r *round, c citation, m *move) bool {
	for _, offered := range []reveal{{c.key, r.id}, a.reveals[m.id]} {
		if m.refuses(offered.key) && (m.isOpen() || c.applied || c.published != nil) {
			a.note(WrongKey, []string{m.id, offered.by}, "The key that the GM revealed for move %s of round %d does not open it.", short(m.id), r.seq)
			return m.isOpen()
		}
	}
	evidence := []string{m.id, r.id}
	switch {
	case m.isOpen():
		return true
	case m.payload == nil || len(m.refused) > 0:
		a.note(UnopenedMove, evidence, "Move %s of round %d cannot be opened. Its player may have sealed it wrongly.", short(m.id), r.seq)
	case len(a.endings) > 0: // until then the key is not due, and the audit is incomplete anyway
		a.note(UnopenedMove, evidence, "Move %s of round %d is sealed, and the log has no key for it.", short(m.id), r.seq)
	}
	return false
}

func (a *auditor) checkPlaintext(r *round, c citation, m *move) {
	evidence := []string{m.id, r.id}
	if !m.readable || !m.Strict {
		a.note(LooseJSON, evidence, "The player's text of move %s in round %d is not a strict JSON object, so programs may read it differently.", short(m.id), r.seq)
	}
	switch {
	case c.published == nil || m.readable && *c.published == m.meaning:
	case m.isPlain():
		a.note(PlaintextMismatch, evidence, "What delta %d publishes as move %s is not what the player signed.", r.seq, short(m.id))
	default:
		a.note(AmbiguousMove, evidence, "Move %s has no single reading, so it cannot be held against what delta %d publishes for it.", short(m.id), r.seq)
	}
	if m.readable && !a.answers(m, r) {
		a.note(StaleMove, evidence, "Delta %d cites move %s, whose seq or prev does not point to that round.", r.seq, short(m.id))
	}
}

// answers reports whether the move was made for the round. Clients number a move either by the round or by the state before it.
func (a *auditor) answers(m *move, r *round) bool {
	if m.Seq == nipgm.NoNumber || m.Seq != r.seq && m.Seq != r.seq-1 {
		return false
	}
	if opens, known := a.roundAfter[m.Prev]; known {
		return opens == r.seq || r.seq == 0 && m.Prev == a.gameID
	}
	return r.seq > 1 && a.roundAt(r.seq-1) == nil // prev may be the delta that is missing
}

// checkReveals covers the end's keys for moves that no delta cites. A GM may reveal one for every
// sealed move it was sent, so a key that opens nothing proves nothing.
func (a *auditor) checkReveals() {
	cited := map[string]bool{}
	for _, r := range a.rounds {
		for _, c := range r.citations {
			cited[c.id] = true
		}
	}
	for _, id := range slices.Sorted(maps.Keys(a.reveals)) {
		m, evidence := a.moves[id], []string{id, a.reveals[id].by}
		switch {
		case cited[id]:
		case m == nil:
			a.note(MissingMove, evidence, "The GM revealed a key for move %s, which is not in the log. It may have gone to other relays.", short(id))
		case m.key != "" && m.refuses(a.reveals[id].key):
			a.note(OddCitation, evidence, "The key revealed for move %s does not open it, though that of another move does.", short(id))
		case !m.isOpen() && a.isPlayer[m.Event.Author()]:
			a.note(UnopenedMove, evidence, "The key revealed for move %s does not open it. Its player may have sealed it wrongly.", short(id))
		}
	}
}
