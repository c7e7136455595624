package main

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"
	"time"

	"gamerelay/cmd/gamerelay/control"
	"gamerelay/cmd/gamerelay/settings"
	"gamerelay/index/api"
	"gamerelay/index/audit"
	"gamerelay/index/gamelog"
	"gamerelay/relay/relayurl"
	"gamerelay/relay/wire"
)

type auditCommand struct {
	Source string `arg:"" optional:"" name:"game-or-file" help:"A game id, or a file of events. Default, or -: standard input."`
	Game   string `placeholder:"ID" env:"-" help:"The game to audit, if the file holds several."`
	Relay  string `placeholder:"URL" env:"-" help:"Fetch the game from this gamerelay instead of the data folder."`
	JSON   bool   `name:"json" env:"-" help:"Print the report as JSON."`
	settings.Storage
}

// The exit statuses of the verdicts other than pass.
const (
	auditFailed     exitStatus = 3
	auditIncomplete exitStatus = 4
)

// Help is shown by kong below the summary.
func (*auditCommand) Help() string {
	return "Ids and signatures are verified here, whatever the source. The game's rules are not replayed.\n\n" +
		"Exit status: 0 pass, 3 fail, 4 incomplete; 1 if the game could not be read, 2 for a usage error."
}

func parseGameID(text string) (wire.ID, bool) { return wire.ParseID(strings.ToLower(text)) }

// Validate is called by kong, which makes its error a usage error.
func (a *auditCommand) Validate() error {
	if a.Source == "" && a.Game != "" && a.Relay != "" {
		a.Source, a.Game = a.Game, ""
	}
	_, byID := parseGameID(a.Source)
	_, gameIsID := parseGameID(a.Game)
	_, relayIsURL := relayurl.Normalize(a.Relay)
	switch {
	case a.Game != "" && !gameIsID:
		return errors.New("--game must be a game id: 64 hex digits")
	case a.Game != "" && byID:
		return errors.New("--game picks a game from a file: give the id only once")
	case a.Relay != "" && !relayIsURL:
		return errors.New("--relay must be a URL such as wss://relay.example or https://relay.example")
	case a.Relay != "" && !byID:
		return errors.New("--relay needs a game id: 64 hex digits")
	}
	return nil
}

func (a *auditCommand) Run(ctx context.Context, c *console) error {
	log, err := a.load(ctx, c)
	if err != nil {
		return err
	}
	report := audit.Run(log)
	if a.JSON {
		err = json.NewEncoder(c.stdout).Encode(report)
	} else {
		_, err = io.WriteString(c.stdout, describeAudit(report))
	}
	switch {
	case err != nil:
		return fmt.Errorf("write report: %w", err)
	case report.Verdict == audit.Fail:
		return auditFailed
	case report.Verdict == audit.Incomplete:
		return auditIncomplete
	}
	return nil
}

func (a *auditCommand) load(ctx context.Context, c *console) (log *gamelog.Log, err error) {
	id, byID := parseGameID(a.Source)
	switch {
	case a.Relay != "":
		base, _ := relayurl.Normalize(a.Relay)
		return fetchGameLog(ctx, &http.Client{Timeout: 2 * time.Minute}, relayurl.HTTP(base), id, c.stderr)
	case byID:
		err = c.withExistingFolder(ctx, a.Storage, func(f folder) (err error) {
			log, err = fetchGameLog(ctx, f.Client, control.URL, id, c.stderr)
			return err
		})
		return log, err
	case a.Source == "" && isTerminal(c.stdin):
		return nil, errors.New("give a game id, name a file of events, or pipe them in")
	}
	name := cmp.Or(a.Source, standardStream)
	file, err := c.openInput(name)
	if err != nil {
		return nil, fmt.Errorf("%w (or give a game id of 64 hex digits)", err)
	}
	defer file.Close()
	return readGameLog(inputName(name), file, a.Game, c.stderr)
}

// fetchGameLog takes the log and not the relay's own audit, so that the verdict needs no trust in the relay.
func fetchGameLog(ctx context.Context, client *http.Client, base string, id wire.ID, warnings io.Writer) (*gamelog.Log, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, base+"/api/v1/games/"+id.String()+"/log?include=head", nil)
	if err != nil {
		return nil, err
	}
	response, err := client.Do(request)
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		var problem struct{ Detail string }
		if json.NewDecoder(io.LimitReader(response.Body, 1<<16)).Decode(&problem) != nil || problem.Detail == "" {
			return nil, fmt.Errorf("%s answered with status %d; is it a gamerelay?", base, response.StatusCode)
		}
		return nil, fmt.Errorf("the relay answered with status %d: %.200q", response.StatusCode, problem.Detail)
	}
	log, err := readGameLog("the relay's log", response.Body, id.String(), warnings)
	if err != nil {
		return nil, err
	}
	log.Omitted = gamelog.Omission(response.Header.Get(api.OmittedHeader))
	return log, nil
}
