package migrations_test

import (
	"errors"
	"log/slog"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"gamerelay/migrations"
	"gamerelay/relay/store/kv"
)

// trail returns what the steps have written, after opening and closing the folder.
func trail(t *testing.T, plan migrations.Plan, dir string) (string, error) {
	db, err := plan.Open(t.Context(), dir, slog.New(slog.DiscardHandler))
	if err != nil {
		return "", err
	}
	snapshot := db.Snapshot()
	value, err := snapshot.Get([]byte("trail"))
	snapshot.Release()
	return string(value), errors.Join(err, db.Close())
}

// spelling is a step that appends a word to the trail, a letter a part, and fails once at a "!".
func spelling(word string) migrations.Step {
	failed := false
	return migrations.Step{Name: word, Advance: func(batch *kv.Batch, from []byte) ([]byte, error) {
		sofar, err := batch.Get([]byte("trail"))
		letter := word[len(from)]
		batch.Set([]byte("trail"), []byte(string(sofar)+string(letter)))
		if letter == '!' && !failed {
			failed = true
			return nil, errors.New("interrupted")
		}
		if len(from) == len(word)-1 {
			return nil, err
		}
		return []byte(word[:len(from)+1]), err
	}}
}

func TestAnInterruptedUpgradeResumesAndANewerFormatIsRefused(t *testing.T) {
	dir, later := t.TempDir(), migrations.Plan{spelling("ab"), spelling("cd!e")}
	if _, err := trail(t, nil, dir); err != nil {
		t.Fatal(err)
	}
	if _, err := trail(t, later, dir); err == nil {
		t.Fatal("the failing step was not reported")
	}
	for range 2 {
		if got, err := trail(t, later, dir); got != "abcd!e" || err != nil {
			t.Fatalf("got %q, %v", got, err)
		}
	}
	if _, err := trail(t, nil, dir); err == nil || !strings.Contains(err.Error(), "run the newer release") {
		t.Errorf("newer data gave %v", err)
	}
	if err := os.Remove(filepath.Join(dir, "FORMAT")); err != nil {
		t.Fatal(err)
	}
	if _, err := trail(t, later, dir); err == nil || !strings.Contains(err.Error(), "no FORMAT file") {
		t.Errorf("data of no known format gave %v", err)
	}
}

func TestANewFolderNeedsNoSteps(t *testing.T) {
	if got, err := trail(t, migrations.Plan{spelling("ab")}, filepath.Join(t.TempDir(), "new", "data")); got != "" || err != nil {
		t.Errorf("got %q, %v", got, err)
	}
}
