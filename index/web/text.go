package web

import (
	"encoding/json/jsontext"
	"encoding/json/v2"
	"fmt"
	"strings"
	"time"
	"unicode"

	"github.com/dustin/go-humanize"
)

// The most characters shown of text from an event.
const (
	maxNameLength   = 48
	maxPhraseLength = 160
	maxBlockLength  = 600
)

// clip shortens text, and drops the characters that could reorder the page around it.
func clip(text string, length int) string {
	var kept strings.Builder
	for _, r := range strings.TrimSpace(text) {
		if length--; length < 0 {
			return kept.String() + "…"
		}
		if unicode.IsControl(r) {
			kept.WriteByte(' ')
		} else if !unicode.Is(unicode.Bidi_Control, r) {
			kept.WriteRune(r)
		}
	}
	return kept.String()
}

// short abbreviates an id or a digest.
func short(hex string) string { return hex[:min(len(hex), 8)] }

// spaced turns a token such as back-rank-mate into words.
func spaced(token string) string {
	return strings.ReplaceAll(strings.ReplaceAll(token, "-", " "), "_", " ")
}

// count returns a phrase such as "1,200 rounds".
func count(n int64, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return humanize.Comma(n) + " " + noun
}

// lenient reads all that JSON.parse does.
var lenient = json.JoinOptions(jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))

// decode returns the zero T for content of another shape. Content is anyone's, so a page does without it.
func decode[T any](content string) (value T) {
	if json.Unmarshal([]byte(content), &value, lenient) != nil {
		return *new(T)
	}
	return value
}

// moment is a time as a <time> element gives it.
type moment struct{ Exact, Ago string }

func (v *visit) moment(unix int64) moment {
	then := time.Unix(unix, 0).UTC()
	m := moment{Exact: then.Format(time.RFC3339)}
	switch age := v.now.Sub(then); {
	case age < -time.Hour || age >= 30*24*time.Hour:
		m.Ago = then.Format("2 Jan 2006")
	case age < time.Minute:
		m.Ago = "just now"
	case age < time.Hour:
		m.Ago = fmt.Sprintf("%d min ago", age/time.Minute)
	case age < 24*time.Hour:
		m.Ago = count(int64(age/time.Hour), "hour") + " ago"
	default:
		m.Ago = count(int64(age/(24*time.Hour)), "day") + " ago"
	}
	return m
}
