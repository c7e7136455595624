package audit

import (
	"cmp"
	"fmt"
	"slices"
)

// Verdict is the outcome of an audit.
type Verdict string

// The verdicts.
const (
	// Pass means that the game is over and every check held.
	Pass Verdict = "pass"
	// Fail means that events which the GM signed or cited prove a fault.
	Fail Verdict = "fail"
	// Incomplete means that no fault was proved, and some check could not be made.
	Incomplete Verdict = "incomplete"
)

// Meaning explains the verdict in a sentence.
func (v Verdict) Meaning() string {
	switch v {
	case Pass:
		return "The game is over, and its record bears out the GM's commitments."
	case Fail:
		return "Events that the GM signed or cited prove a fault."
	default:
		return "Nothing is proved against the GM, but not everything could be checked."
	}
}

// Severity tells proof against the GM from everything else.
type Severity string

// The severities.
const (
	Error   Severity = "error"
	Warning Severity = "warning"
)

// Timing says when the relay received an uncited move, relative to the close of its round.
type Timing string

// The timings.
const (
	BeforeClose   Timing = "before_close"
	AfterClose    Timing = "after_close"
	UnknownTiming Timing = "unknown"
)

// Finding is one observation.
type Finding struct {
	Code     Code     `json:"code"`
	Severity Severity `json:"severity" enum:"error,warning"`
	// Events holds the ids of the evidence, the event at issue first.
	Events []string `json:"events"`
	// Detail is in plain words. Text taken from an event is short, quoted and has no control characters.
	Detail string `json:"detail"`
	// Received is set for an uncited move alone.
	Received Timing `json:"received,omitempty" enum:"before_close,after_close,unknown"`
}

// Report is the result of an audit. Its lists are never nil.
type Report struct {
	Verdict Verdict `json:"verdict" enum:"pass,fail,incomplete"`
	// Findings has the errors first, then what made the audit incomplete, then the other warnings.
	Findings []Finding `json:"findings"`
	// MoreFindings counts those left out because many like them are listed.
	MoreFindings int      `json:"more_findings"`
	NotChecked   []string `json:"not_checked"`
	GameID       string   `json:"game_id"`
	GM           string   `json:"gm"`
	// Rounds counts the deltas, and MovesChecked the cited moves that could be read.
	Rounds       int `json:"rounds"`
	MovesChecked int `json:"moves_checked"`
}

// maxAlike bounds the findings of one code and timing, so that a flood of one sort hides no other.
const maxAlike = 100

type findingSort struct {
	code   Code
	timing Timing
}

// findings gathers what an audit observes.
type findings struct {
	listed []Finding
	counts map[findingSort]int
	more   int
}

func (f *findings) add(finding Finding) {
	sort := findingSort{finding.Code, finding.Received}
	if f.counts[sort]++; f.counts[sort] > maxAlike {
		f.more++
		return
	}
	if finding.Severity = Warning; finding.Code.Effect() == Fail {
		finding.Severity = Error
	}
	f.listed = append(f.listed, finding)
}

func (f *findings) note(code Code, events []string, format string, args ...any) {
	f.add(Finding{Code: code, Events: events, Detail: fmt.Sprintf(format, args...)})
}

func (f *findings) conclude(report *Report) {
	gravity := func(finding Finding) int {
		return slices.Index([]Verdict{Fail, Incomplete, Pass}, finding.Code.Effect())
	}
	slices.SortStableFunc(f.listed, func(a, b Finding) int { return cmp.Compare(gravity(a), gravity(b)) })
	report.Verdict, report.Findings, report.MoreFindings = Pass, append([]Finding{}, f.listed...), f.more
	if len(f.listed) > 0 {
		report.Verdict = f.listed[0].Code.Effect()
	}
	report.NotChecked = []string{
		"The game's rules were not replayed: whether moves were legal and rightly ordered, and whether patches, rejections and the result follow from them.",
		"Whether timeouts and other system inputs were justified.",
		"Private states, and players' seed contributions.",
	}
	for _, finding := range f.listed {
		if gap := unchecked[finding.Code]; gap != "" && !slices.Contains(report.NotChecked, gap) {
			report.NotChecked = append(report.NotChecked, gap)
		}
	}
}

// short abbreviates an id or key for a sentence.
func short(hex string) string { return hex[:8] }
