package sashite_test

import (
	"strings"
	"testing"

	"gamerelay/protocol/sample"
	"gamerelay/protocol/sashite"
)

func TestEloRating(t *testing.T) {
	base := sample.New(3426, "e|"+sample.GameID+"||duel", "p|"+sample.Alice, "game|sanki",
		"score|0.5", "elo_pre|1500", "elo_post|1516.25", "k_factor|32")
	want := sashite.EloRating{Player: sample.Alice, Game: "sanki", DuelID: sample.GameID, Elo: "1516.25"}
	for _, d := range []sample.Draft{base, base.Add("variant|ogi", "variant|chess", "alt|x"), base.Set("score|1", "elo_pre|-3.5")} {
		if got, err := sashite.ParseEloRating(d.Event()); got != want || err != nil {
			t.Errorf("%v: got %+v, %v", d.Tags, got, err)
		}
	}
	for blamed, drafts := range map[string][]sample.Draft{
		"kind":     {base.As(3427)},
		"duel":     {base.Drop("e"), base.Add("e|" + sample.OtherID + "||duel")},
		"p tag":    {base.Drop("p"), base.Add("p|" + sample.Bob), base.Set("p|npub1")},
		"game":     {base.Set("game|Sanki")},
		"variant":  {base.Add("variant|a", "variant|b", "variant|c")},
		"score":    {base.Set("score|1.01"), base.Set("score|-1"), base.Drop("score")},
		"k_factor": {base.Set("k_factor|0.0")},
		"content":  {base.Saying("1516")},
		"elo_post": {
			base.Drop("elo_pre"), base.Add("elo_post|1"), base.Set("elo_post|NaN"), base.Set("elo_post|1e9"),
			base.Set("elo_post|1."), base.Set("elo_post|.5"), base.Set("elo_post|" + strings.Repeat("9", 65)),
		},
	} {
		for _, d := range drafts {
			if _, err := sashite.ParseEloRating(d.Event()); err == nil || !strings.Contains(err.Error(), blamed) {
				t.Errorf("%v: got %v, want an error about %s", d.Tags, err, blamed)
			}
		}
	}
}
