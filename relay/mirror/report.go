package mirror

import (
	"fmt"
	"maps"
	"regexp"
	"strings"
)

// Phase is what a sync is busy with.
type Phase string

// The phases of a sync.
const (
	Comparing Phase = "comparing"
	Fetching  Phase = "fetching"
	Storing   Phase = "storing"
	Sending   Phase = "sending"
	Following Phase = "following"
	Waiting   Phase = "waiting to reconnect"
)

// Report is the state of a sync, with its totals so far.
type Report struct {
	Phase Phase `json:"phase"`
	// Note is news for the operator, and comes once.
	Note string `json:"note,omitempty"`
	// Fetched counts the events read from the other relay, whatever became of them.
	Fetched int `json:"fetched"`
	// Pauses counts the waits that the other relay's rate limit caused.
	Pauses int   `json:"pauses"`
	Down   Tally `json:"down"`
	Up     Tally `json:"up"`
}

// Tally is what became of the events that one side lacked.
type Tally struct {
	Stored int `json:"stored"`
	// Duplicates turned out to be held, or to have a newer version there.
	Duplicates int `json:"duplicates"`
	LeftOut    int `json:"left_out"`
	// Refused counts by reason.
	Refused map[string]int `json:"refused,omitempty"`
}

// particulars matches the ids and Unix times that would make each refusal a reason of its own.
var particulars = regexp.MustCompile(`\b[0-9a-f]{9,}\b`)

func (t *Tally) add(other Tally) {
	t.Stored, t.Duplicates, t.LeftOut = t.Stored+other.Stored, t.Duplicates+other.Duplicates, t.LeftOut+other.LeftOut
	for reason, count := range other.Refused {
		t.refuseMany(reason, count)
	}
}

func (t *Tally) refuse(reason string) { t.refuseMany(reason, 1) }

func (t *Tally) refuseMany(reason string, count int) {
	const mostReasons, longestReason = 30, 200
	reason = particulars.ReplaceAllString(fmt.Sprintf("%.*s", longestReason, reason), "…")
	if reason == "" {
		reason = "no reason given"
	}
	if t.Refused == nil {
		t.Refused = map[string]int{}
	}
	if t.Refused[reason] == 0 && len(t.Refused) >= mostReasons {
		reason = "other reasons"
	}
	t.Refused[reason] += count
}

// settle counts the last two elements of an OK, from either relay.
func (s *session) settle(t *Tally, accepted bool, reason string) {
	switch {
	case strings.HasPrefix(reason, "duplicate:"):
		t.Duplicates++
	case accepted:
		t.Stored++
	default:
		t.refuse(reason)
		if strings.HasPrefix(reason, "error:") { // no judgement on the event
			s.owed = true
			s.fallShort(fmt.Errorf("some events could not be stored: %.300s", reason))
		}
	}
}

func (r *run) tell() {
	report := r.status
	report.Down.Refused, report.Up.Refused = maps.Clone(report.Down.Refused), maps.Clone(report.Up.Refused)
	r.report(report)
	r.status.Note = ""
}

func (r *run) enter(phase Phase) {
	r.status.Phase = phase
	r.tell()
}

func (r *run) note(format string, args ...any) {
	r.status.Note = fmt.Sprintf(format, args...)
	r.tell()
}
