package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/nbd-wtf/go-nostr"
)

// attempt runs a command in this process, and returns its status and its two outputs.
func attempt(t *testing.T, args ...string) (status int, stdout, stderr string) {
	var out, complaints strings.Builder
	status = run(t.Context(), &console{args: args, stdout: &out, stderr: &complaints})
	return status, out.String(), complaints.String()
}

// succeed ends the test unless the command succeeds, and returns its standard output.
func succeed(t *testing.T, args ...string) string {
	t.Helper()
	status, stdout, stderr := attempt(t, args...)
	if status != 0 {
		t.Fatalf("%q: status %d: %.500s%s", args, status, stdout, stderr)
	}
	return stdout
}

// requireOutcome runs a command, requires its status and a part of its output, and returns all of that.
func requireOutcome(t *testing.T, status int, part string, args ...string) string {
	t.Helper()
	var output strings.Builder
	if got := run(t.Context(), &console{args: args, stdout: &output, stderr: &output}); got != status || !strings.Contains(output.String(), part) {
		t.Errorf("%q: got status %d and %q, want %d and %q", args, got, output.String(), status, part)
	}
	return output.String()
}

func fileOf(t *testing.T, content string) string {
	path := filepath.Join(t.TempDir(), "file")
	if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func linesOf(events ...*nostr.Event) (lines string) {
	for _, event := range events {
		lines += event.String() + "\n"
	}
	return lines
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
