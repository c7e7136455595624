package sashite_test

import (
	"math"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/nbd-wtf/go-nostr"
	"github.com/nbd-wtf/go-nostr/nip13"

	s "gamerelay/protocol/sample"
	"gamerelay/protocol/sashite"
)

func parse[T any](t *testing.T, parser func(*nostr.Event) (T, error), draft s.Draft) T {
	t.Helper()
	value, err := parser(draft.Event())
	if err != nil {
		t.Fatal(err)
	}
	return value
}

func equal[T any](t *testing.T, got, want T) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v, want %+v", got, want)
	}
}

func TestParsedValues(t *testing.T) {
	r := parse(t, sashite.ParseRuleSystem, s.RuleSystem)
	equal(t, []string{r.Game, r.Digest, r.ABI, r.SpecDigest, r.SpecURL, r.SourceURL, r.SourceCommit},
		[]string{"sanki", s.OtherID, "example.abi/1", s.GameID, "https://a.example/spec", "https://a.example/repo", "v1"})
	equal(t, r.URLs(), []string{"https://a.example/m.wasm"})

	c := parse(t, sashite.ParseComposition, s.Composition.Add(s.RulesTag, "e|"+s.GameID+"||game_session").
		Set("l|sanki:mate:2|ns", "l|sanki|ns", "l|sanki:mate|ns"))
	equal(t, []string{c.Game, c.Objective, c.Namespace, c.SessionID, c.RulesID}, []string{"sanki", "mate", "ns", s.GameID, s.RulesID})
	equal(t, c.Labels, [3]string{"sanki", "sanki:mate", "sanki:mate:2"})
	equal(t, c.Moves, 2)
	equal(t, c.Work, sashite.Work{Committed: 10, Achieved: 12})
	equal(t, c.Validators(), []string{s.Bob})
	equal(t, parse(t, sashite.ParseComposition, stipulating("mate", strings.Repeat("9", 30))).Moves, math.MaxInt64)

	v := parse(t, sashite.ParseValidation, s.Validation.Add(themeNamespace, quietKey, "l|other|x"))
	equal(t, []string{v.CompositionID, v.Composer}, []string{s.OtherID, s.Alice})
	equal(t, v.Themes(), []string{"quiet-key"})
	equal(t, v.Valid(), true)
	equal(t, parse(t, sashite.ParseValidation, s.Validation.Saying("invalid")).Valid(), false)

	equal(t, parse(t, sashite.ParseChallengePolicy, s.ChallengePolicy),
		sashite.ChallengePolicy{Game: "sanki", Mode: sashite.ModeRating, MaxDelta: 200})
}

func TestRulesReferencesAreReadOnFiveKinds(t *testing.T) {
	for kind := 3410; kind <= 3441; kind++ {
		var want []string
		if slices.Contains([]int{3418, 3419, 3420, 3422, 3440}, kind) {
			want = []string{s.RulesID}
		}
		event := s.Challenge.As(kind).Add("e|x||rules", s.Root).Event()
		equal(t, slices.Collect(sashite.RulesReferences(event)), want)
	}
}

func TestAchievedWorkAgreesWithGoNostr(t *testing.T) {
	for zeros := range 64 {
		for _, digit := range "0123456789abcdef" {
			id := strings.Repeat("0", zeros) + string(digit) + strings.Repeat("f", 63-zeros)
			work := parse(t, sashite.ParseWork, s.New(1, "nonce|0|0").WithID(id))
			equal(t, work.Achieved, nip13.Difficulty(id))
		}
	}
}

func TestTokensAgreeWithTheSpecifiedPatterns(t *testing.T) {
	words := []string{"", letters(32), letters(33)}
	for i := 0; i < len(words); i++ {
		if len(words[i]) < 4 {
			for _, c := range "az09.-_A/:`{é\n" {
				words = append(words, words[i]+string(c))
			}
		}
	}
	isVerdict := func(word string) bool {
		return errorOf(sashite.ParseValidation)(s.Validation.Saying(word).Event()) == nil
	}
	for _, token := range []struct {
		pattern string
		longest int
		matches func(string) bool
	}{
		{`^[a-z][a-z0-9]*$`, 32, sashite.IsGame},
		{`^[a-z][a-z0-9]*(\.[a-z][a-z0-9]*)*$`, 32, sashite.IsObjective},
		{`^[a-z][a-z0-9]*(-[a-z0-9]+)*$`, math.MaxInt, sashite.IsTheme},
		{`^[a-z][a-z0-9_]*$`, 32, isVerdict},
	} {
		pattern := regexp.MustCompile(token.pattern)
		for _, word := range words {
			if want := pattern.MatchString(word) && len(word) <= token.longest; token.matches(word) != want {
				t.Errorf("%s on %q: want %v", pattern, word, want)
			}
		}
	}
}
