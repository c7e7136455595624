package sample

import (
	"regexp"
	"strings"
	"testing"

	"github.com/nbd-wtf/go-nostr"
)

// Steering matches the words that make a Sashité client mine harder or move its clock.
var Steering = regexp.MustCompile(`(?i)pow|difficulty|timestamp|created_at|future|ahead|too far forward`)

// Case is an event and the answer it should get.
type Case struct {
	Name    string
	Draft   Draft
	Refusal string // part of the expected error; empty if the event conforms
}

// Accept is a case that conforms.
func Accept(name string, draft Draft) Case { return Case{name, draft, ""} }

// Refuse is a case whose error contains refusal.
func Refuse(name string, draft Draft, refusal string) Case { return Case{name, draft, refusal} }

// Run puts each case through check, and also fails it for an error that holds a Steering word.
func Run(t *testing.T, check func(*nostr.Event) error, cases ...Case) {
	t.Helper()
	for _, c := range cases {
		t.Run(c.Name, func(t *testing.T) {
			switch err := check(c.Draft.Event()); {
			case err == nil && c.Refusal != "":
				t.Errorf("accepted, want an error about %q", c.Refusal)
			case err == nil:
			case c.Refusal == "":
				t.Errorf("refused: %v", err)
			case !strings.Contains(err.Error(), c.Refusal):
				t.Errorf("got %q, want an error about %q", err, c.Refusal)
			case Steering.MatchString(err.Error()):
				t.Errorf("%q would be read as a clock or mining error", err)
			}
		})
	}
}
