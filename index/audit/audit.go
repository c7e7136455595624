// Package audit checks a game's log against its GM's commitments: steps 1 to 4 of NIP-GM's
// Verification, which need no game module.
//
// Only what the GM signed or cited can fail a game. What is missing or cannot be read makes the audit
// incomplete, and what a player did on their own is a warning.
package audit

import (
	"cmp"
	"slices"

	"gamerelay/index/gamelog"
	"gamerelay/protocol/nipgm"
	"gamerelay/relay/wire"
)

// Run audits a log from package gamelog, whose ids and signatures it trusts. It does no
// I/O, and takes time and memory in proportion to the log's size.
func Run(log *gamelog.Log) Report {
	a := &auditor{
		log: log, gameID: log.ID.String(), findings: findings{counts: map[findingSort]int{}},
		moves: map[string]*move{}, rejections: map[string]rejection{}, reveals: map[string]reveal{},
		roundAfter: map[string]int64{}, appliedRev: map[turn]int64{}, isPlayer: map[wire.Key]bool{},
	}
	for _, player := range log.Players {
		a.isPlayer[player] = true
	}
	a.sortOut()
	a.checkChain()
	a.checkEnding()
	a.checkSeed()
	a.openMoves()
	for _, r := range a.rounds {
		a.checkCitations(r)
		a.checkRevisions(r)
	}
	a.checkReveals()
	a.reportUncited()

	report := Report{GameID: a.gameID, GM: log.GM.String(), Rounds: len(a.rounds)}
	for _, m := range a.messages {
		if m.citedIn != nil && m.readable {
			report.MovesChecked++
		}
	}
	a.conclude(&report)
	return report
}

// auditor is one audit in progress.
type auditor struct {
	findings
	log      *gamelog.Log
	gameID   string
	isPlayer map[wire.Key]bool

	rounds   []*round // by seq
	endings  []*ending
	lastSeen mention // the highest seq that anything but a delta names

	messages   []*move          // in play order
	moves      map[string]*move // the same, by id
	rejections map[string]rejection
	reveals    map[string]reveal
	roundAfter map[string]int64 // for the id of a public state, the round that it opens
	appliedRev map[turn]int64
}

// signed is an event of the GM's.
type signed struct {
	gamelog.Entry
	id string
}

// round is a delta.
type round struct {
	signed
	seq       int64
	awaiting  bool // it asks someone to act next
	hasSystem bool
	citations []citation
}

// citation is one entry of a delta's applied or superseded list.
type citation struct {
	id, key   string
	published *nipgm.Fingerprint // nil if the GM gave no plaintext
	applied   bool
}

// ending is an end or an abort.
type ending struct {
	signed
	nipgm.Closing
	aborted, readable bool
}

type mention struct {
	id  string
	seq int64
}

type rejection struct{ id, reason string }

type reveal struct{ key, by string }

// sortOut reads each event once, and keeps of it only what the checks need.
func (a *auditor) sortOut() {
	for _, entry := range a.log.Entries[1:] {
		event := entry.Event.Unpack()
		if event.Kind == nipgm.KindMessage {
			a.readMessage(entry, event)
		} else if state, err := nipgm.ParseState(&event.Event); err == nil {
			a.readState(signed{entry, entry.Event.ID().String()}, state, event.Content)
		}
	}
	if head := a.log.Head.Event; head != nil {
		if parsed, err := nipgm.ParseHead(&head.Unpack().Event); err == nil {
			a.sawSeq(head.ID().String(), parsed.Seq)
		}
	}
	slices.SortStableFunc(a.rounds, func(x, y *round) int { return cmp.Compare(x.seq, y.seq) })
}

func (a *auditor) sawSeq(id string, seq int64) {
	if seq > a.lastSeen.seq {
		a.lastSeen = mention{id, seq}
	}
}

func (a *auditor) readState(event signed, state nipgm.State, content string) {
	switch state.Phase {
	case nipgm.PhaseDelta:
		a.readDelta(event, state, content)
	case nipgm.PhasePrivate:
		a.sawSeq(event.id, state.Seq)
	case nipgm.PhaseEnd, nipgm.PhaseAbort:
		closing, err := nipgm.ParseClosing(content)
		if err != nil {
			a.note(UnreadableState, []string{event.id}, "The GM's %s event cannot be read: %v.", state.Phase, err)
		}
		a.endings = append(a.endings, &ending{event, closing, state.Phase == nipgm.PhaseAbort, err == nil})
		for id, key := range closing.KeyReveals {
			if _, isID := wire.ParseID(id); isID && key != "" {
				a.reveals[id] = reveal{clip(key), event.id}
			}
		}
	}
}

func (a *auditor) readDelta(event signed, state nipgm.State, content string) {
	// A delta repeats what players sent, so one that cannot be read need not be the GM's doing.
	delta, err := nipgm.ParseDelta(content)
	if err != nil {
		a.note(UnreadableState, []string{event.id}, "Delta %d cannot be read: %v.", state.Seq, err)
	}
	if delta.Seq != nil && *delta.Seq != float64(state.Seq) {
		a.note(SeqMismatch, []string{event.id}, "The delta tagged as round %d calls itself round %v in its content.", state.Seq, *delta.Seq)
	}
	r := &round{signed: event, seq: state.Seq, awaiting: state.AllAct || len(state.Players()) > 0, hasSystem: !delta.System.IsNull()}
	for i, cited := range slices.Concat(delta.Applied, delta.Superseded) {
		if _, isID := wire.ParseID(cited.ID); !isID {
			a.note(UnreadableState, []string{event.id}, "Delta %d cites something that is not an event id.", state.Seq)
			continue
		}
		c := citation{id: cited.ID, key: clip(cited.Key), applied: i < len(delta.Applied)}
		if cited.Move != nil {
			c.published = new(cited.Move.Fingerprint())
		}
		r.citations = append(r.citations, c)
	}
	a.rounds = append(a.rounds, r)
}

func (a *auditor) readMessage(entry gamelog.Entry, event *wire.Event) {
	// The GM may have cited a message that this relay would refuse, so it is kept even then.
	message, _ := nipgm.ParseMessage(&event.Event)
	m := newMove(entry, event, message)
	m.foreign = !gamelog.Mentions(entry.Event, a.gameID)
	a.messages, a.moves[m.id] = append(a.messages, m), m
	if _, isID := wire.ParseID(message.ReplyTo); isID && entry.Event.Author() == a.log.GM {
		if reply, err := nipgm.ParseReply(event.Content); err == nil && reply.Rejected() {
			a.rejections[message.ReplyTo] = rejection{m.id, reply.Reason}
		}
	}
}
