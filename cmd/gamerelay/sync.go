package main

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"

	"gamerelay/cmd/gamerelay/control"
	"gamerelay/cmd/gamerelay/node"
	"gamerelay/cmd/gamerelay/settings"
	"gamerelay/relay/mirror"
)

type syncCommand struct {
	settings.Storage
	URL       string `arg:"" name:"url" help:"The other relay, such as wss://relay.example.com."`
	Direction string `aliases:"dir" enum:"down,up,both" default:"both" env:"-" help:"Fetch events (down), send them (up), or both."`
	Filter    string `default:"{}" placeholder:"JSON" env:"-" help:"Sync only the events that match this NIP-01 filter."`
	Follow    bool   `env:"-" help:"Stay connected, pass new events on as they come, and reconnect when cut off."`
	Clocked   bool   `env:"-" help:"Include the kinds whose dates are game time. Late copies can rewrite self-timed games."`
}

func (s *syncCommand) Run(ctx context.Context, c *console) error {
	request := node.SyncRequest{
		URL: s.URL, Filter: s.Filter, Up: s.Direction != "down", Down: s.Direction != "up", Follow: s.Follow, Clocked: s.Clocked,
	}
	if _, err := request.Job(); err != nil {
		return usageError{err}
	}
	use := func(f folder) error { return followSync(ctx, c, f, request) }
	if !request.Down {
		return c.withExistingFolder(ctx, s.Storage, use)
	}
	stored, err := storageSettings(s.Storage)
	if err != nil {
		return err
	}
	return c.withFolder(ctx, stored, use)
}

// followSync has the folder's relay run the sync, and shows how it goes.
func followSync(ctx context.Context, c *console, f folder, request node.SyncRequest) error {
	body, err := json.Marshal(request)
	if err != nil {
		return err
	}
	post, err := http.NewRequestWithContext(ctx, http.MethodPost, control.URL+node.SyncPath, bytes.NewReader(body))
	if err != nil {
		return err
	}
	response, err := f.Do(post)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		return fmt.Errorf("the relay on the data folder answered %s", response.Status)
	}
	display, lines := syncDisplay{progress: c.progress(), notes: c.stderr}, json.NewDecoder(response.Body)
	var last node.SyncUpdate
	for err == nil && !last.Done {
		var update node.SyncUpdate
		if err = lines.Decode(&update); err == nil {
			last = update
			display.update(update.Report)
		}
	}
	display.clear()
	return errors.Join(printSyncSummary(c.stdout, request, last.Report), syncOutcome(ctx, last, err))
}

func syncOutcome(ctx context.Context, last node.SyncUpdate, readErr error) error {
	switch {
	case last.Done && last.Error == "":
		return nil
	case last.Done:
		return fmt.Errorf("the sync did not finish: %s", printable(last.Error))
	case ctx.Err() != nil && last.Phase == mirror.Following:
		return nil // the only way that following ends
	case ctx.Err() != nil:
		return errors.New("the sync was interrupted; run it again to continue")
	}
	return fmt.Errorf("the sync did not finish: lost the relay on the data folder: %w", readErr)
}
