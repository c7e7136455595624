package audit

import (
	"gamerelay/protocol/nipgm"
	"gamerelay/relay/wire"
)

// turn is one player's part in one round.
type turn struct {
	seq    int64
	player wire.Key
}

// draft names the move that several revisions are versions of. Revisions of different drafts do not compete.
type draft struct {
	player wire.Key
	seq    int64
	prev   string
}

// contest is the cited revisions of one draft.
type contest struct {
	applied *move // the best that was applied
	best    *move
	plain   *move // the best that has a single reading
}

// beats is NIP-GM's rule: the higher rev, then the lower id.
func (m *move) beats(other *move) bool {
	return other == nil || m.Rev > other.Rev || m.Rev == other.Rev && m.id < other.id
}

// overrules reports whether applying other in place of m could have changed the game's course.
func (m *move) overrules(other *move) bool {
	return m != nil && m.beats(other) && (m.Rev != other.Rev || m.meaning != other.meaning)
}

func (c *contest) enter(m *move, applied bool) {
	if applied && m.beats(c.applied) {
		c.applied = m
	}
	if m.beats(c.best) {
		c.best = m
	}
	if m.isPlain() && m.beats(c.plain) {
		c.plain = m
	}
}

// checkRevisions confirms that the applied revision is the highest of those the delta cites.
func (a *auditor) checkRevisions(r *round) {
	var contests []*contest
	byDraft, played, allKnown := map[draft]*contest{}, map[wire.Key]bool{}, true
	for _, c := range r.citations {
		m := a.moves[c.id]
		if m == nil {
			allKnown = allKnown && !c.applied
			continue
		}
		player := m.Event.Author()
		played[player] = played[player] || c.applied
		if !m.readable || m.action != nipgm.ActionMove {
			continue
		}
		if m.Rev == nipgm.NoNumber {
			a.note(LooseJSON, []string{m.id, r.id}, "The rev of move %s in round %d is not a whole number, so it has no rank.", short(m.id), r.seq)
			continue
		}
		key := draft{player, m.Seq, m.Prev}
		if byDraft[key] == nil {
			byDraft[key] = new(contest)
			contests = append(contests, byDraft[key])
		}
		byDraft[key].enter(m, c.applied)
	}
	a.noteEquivocation(r)
	for _, c := range contests {
		if c.applied != nil {
			a.judge(r, c)
		} else if !played[c.best.Event.Author()] && allKnown && !r.hasSystem {
			// No proof: the revision that replaced it may have been illegal, and so rejected.
			a.note(OddCitation, []string{c.best.id, r.id}, "Delta %d lists move %s as superseded, but applies no move of that player.", r.seq, short(c.best.id))
		}
	}
}

func (a *auditor) judge(r *round, c *contest) {
	a.appliedRev[turn{r.seq, c.applied.Event.Author()}] = c.applied.Rev
	switch {
	case c.applied.isPlain() && c.plain.overrules(c.applied):
		evidence := []string{c.applied.id, c.plain.id, r.id}
		if c.plain.Rev == c.applied.Rev {
			a.note(WrongRevision, evidence, "Delta %d applies move %s, but also cites move %s, which has the same revision number and wins by its lower id.",
				r.seq, short(c.applied.id), short(c.plain.id))
			return
		}
		a.note(WrongRevision, evidence, "Delta %d applies revision %d of a move, although it cites the player's revision %d.", r.seq, c.applied.Rev, c.plain.Rev)
	case c.best.overrules(c.applied):
		a.note(AmbiguousMove, []string{c.applied.id, c.best.id, r.id},
			"Move %s seems to outrank the one that delta %d applies, but one of the two has no single reading.", short(c.best.id), r.seq)
	}
}

func (a *auditor) noteEquivocation(r *round) {
	type revision struct {
		draft
		rev int64
	}
	first := map[revision]*move{}
	for _, c := range r.citations {
		m := a.moves[c.id]
		if m == nil || !m.readable || m.Rev == nipgm.NoNumber {
			continue
		}
		key := revision{draft{m.Event.Author(), m.Seq, m.Prev}, m.Rev}
		if other := first[key]; other == nil {
			first[key] = m
		} else if other.meaning != m.meaning {
			a.note(Equivocation, []string{m.id, other.id, r.id}, "Player %s signed two different moves as revision %d in round %d.",
				short(key.player.String()), m.Rev, r.seq)
		}
	}
}
