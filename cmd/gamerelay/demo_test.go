package main

import (
	"bufio"
	"context"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"gamerelay/cmd/gamerelay/node/nodetest"
)

func TestDemoIgnoresSettingsAndLeavesNothing(t *testing.T) {
	scratch := t.TempDir()
	t.Setenv("TMPDIR", scratch)
	t.Setenv("GAMERELAY_DATA", filepath.Join(scratch, "real"))
	t.Setenv("GAMERELAY_CONFIG", filepath.Join(scratch, "missing.toml"))
	t.Setenv("GAMERELAY_KINDS", "1")
	ctx, stop := context.WithCancel(t.Context())
	defer stop()
	printed, stdout := io.Pipe()
	status := make(chan int, 1)
	go func() {
		defer stdout.Close()
		status <- run(ctx, &console{args: []string{"demo", "--listen", "127.0.0.1:0"}, stdout: stdout, stderr: t.Output()})
	}()

	invitation, err := bufio.NewReader(printed).ReadString('C') // of Ctrl-C, on the last line
	curl := regexp.MustCompile(`curl '(.*)'`).FindStringSubmatch(invitation)
	if err != nil || curl == nil {
		t.Fatalf("printed %q: %v", invitation, err)
	}
	if got := nodetest.Do(t, http.MethodGet, curl[1], nil); !strings.Contains(got.Body, `"composition"`) {
		t.Errorf("the first curl gave %d %s", got.Status, got.Body)
	}
	stop()
	if code := <-status; code != 0 {
		t.Errorf("exit status %d", code)
	}
	if left, err := os.ReadDir(scratch); len(left) > 0 || err != nil {
		t.Errorf("left behind %v: %v", left, err)
	}
}
