package policies_test

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"
)

// These functions model how the two deployed Sashité clients react to a refusal on a clocked kind.

var (
	miningWords = regexp.MustCompile(`(?i)pow|difficulty`)
	finalPrefix = regexp.MustCompile(`^(duplicate|blocked|rate-limited|auth-required|restricted):`)
	integers    = regexp.MustCompile(`\d+`)
	tooNewWords = regexp.MustCompile(`future|ahead|too far forward`)
	relayClock  = regexp.MustCompile(`relay clock \d+`)
)

// appReaction is the web app's: it mines to the largest number up to 64 in a mining error, and
// takes any failure that it does not recognise for a slow clock.
func appReaction(msg string) string {
	switch {
	case miningWords.MatchString(msg):
		target := 0
		for _, digits := range integers.FindAllString(msg, -1) {
			if n, err := strconv.Atoi(digits); err == nil && n <= 64 {
				target = max(target, n)
			}
		}
		return fmt.Sprint("mine ", target)
	case finalPrefix.MatchString(msg):
		return "give up"
	}
	return "skew its clock"
}

// botReaction is the Rust client's, its older path included.
func botReaction(msg string) string {
	switch {
	case tooNewWords.MatchString(msg):
		return "too new for " + relayClock.FindString(msg)
	case strings.Contains(msg, "created_at"), strings.HasPrefix(msg, "invalid:") && strings.Contains(msg, "timestamp"):
		return "too old for " + relayClock.FindString(msg)
	case strings.HasPrefix(msg, "pow:"):
		return "mine"
	}
	return "give up"
}
