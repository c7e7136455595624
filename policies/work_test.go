package policies_test

import (
	"slices"
	"strings"
	"testing"

	"gamerelay/policies"
	s "gamerelay/protocol/sample"
)

func TestProofOfWorkAppliesToTheMinedKinds(t *testing.T) {
	rule := policies.ProofOfWork(10, nil)
	for kind := range 65536 {
		prefix := ""
		if slices.Contains([]int{3417, 3418, 3420, 3423, 3425, 3440, 30422}, kind) {
			prefix = "pow: "
			wantAnswer(t, rule, s.New(kind, "nonce|1|10"), "")
		}
		wantAnswer(t, rule, s.New(kind), prefix)
	}
}

func TestEveryWorkRefusalSendsClientsToTheMinimum(t *testing.T) {
	rule := policies.ProofOfWork(10, nil)
	for name, c := range map[string]struct {
		draft s.Draft
		want  string
	}{
		"too little":       {s.Ply.Set("nonce|1|8").WithID("00" + s.OtherID[2:]), "pow: difficulty 8 is below the required minimum 10"},
		"lucky id":         {s.Ply.Set("nonce|1|9"), "pow: difficulty 9 is below the required minimum 10; only the target"},
		"no nonce":         {s.Ply.Drop("nonce"), "pow: difficulty 0 is below the required minimum 10; a nonce tag"},
		"no target":        {s.Ply.Set("nonce|1"), "pow: difficulty 0 is below"},
		"absurd target":    {s.Ply.Set("nonce|1|257"), "pow: difficulty 0 is below"},
		"two nonces":       {s.Ply.Add("nonce|1|10"), "pow: difficulty 0 is below"},
		"not mined":        {s.Ply.WithID(s.OtherID), "pow: difficulty 0 is below"},
		"overstated claim": {s.Ply.Set("nonce|1|40"), "pow: the id has fewer leading zero bits"},
	} {
		msg := firstRefusal(c.draft.Event(), rule)
		if !strings.HasPrefix(msg, c.want) || appReaction(msg) != "mine 10" || botReaction(msg) != "mine" {
			t.Errorf("%s: %q: app %s, bot %s", name, msg, appReaction(msg), botReaction(msg))
		}
	}
}

func TestMinimumsPerKind(t *testing.T) {
	rule := policies.ProofOfWork(10, map[int]int{3440: 12, 3423: 0, 7: 4})
	wantAnswer(t, rule, s.Composition, "pow: difficulty 10 is below the required minimum 12")
	wantAnswer(t, rule, s.Composition.Set("nonce|1|12"), "")
	wantAnswer(t, rule, s.New(7), "pow: ")
	wantAnswer(t, rule, s.Challenge.Set("nonce|0|0"), "pow: ")
	wantAnswer(t, rule, s.Ply.Set("nonce|0|0").WithID(s.OtherID), "")
	wantAnswer(t, rule, s.Ply.Drop("nonce"), "")
	wantAnswer(t, rule, s.Ply.Set("nonce|1|13"), "pow: ")
}
