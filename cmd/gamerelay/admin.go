package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"strings"
	"time"

	"gamerelay/cmd/gamerelay/control"
	"gamerelay/cmd/gamerelay/node"
	"gamerelay/cmd/gamerelay/settings"
	"gamerelay/relay/admin"
	"gamerelay/relay/relayurl"
)

type adminCommand struct {
	settings.Storage
	Relay   *settings.URL `placeholder:"URL" env:"-" help:"Manage the relay at this URL instead of the data folder."`
	KeyFile string        `placeholder:"FILE" env:"-" help:"File with an administrator's secret key for --relay, as hex or nsec. Default: the variable NOSTR_SECRET_KEY."`
	JSON    bool          `env:"-" help:"Print the result as JSON."`

	Method string   `arg:"" help:"One of the methods above."`
	Params []string `arg:"" optional:"" sep:"none" help:"Its parameters. A KEY is hex or an npub."`
}

// Help is the part of --help that lists the methods.
func (*adminCommand) Help() string {
	var help strings.Builder
	help.WriteString("Methods:\n\n")
	for _, method := range admin.Methods() {
		fmt.Fprintf(&help, "  %-28s %s\n", method.Usage(), method.Summary)
	}
	return help.String()
}

// Validate is called by kong. An empty value, as from an unset shell variable, must not send the call to the local folder.
func (a *adminCommand) Validate() error {
	if a.Relay != nil && *a.Relay == "" {
		return errors.New("--relay must be a URL such as wss://relay.example")
	}
	return nil
}

func (a *adminCommand) Run(ctx context.Context, c *console) error {
	body, err := admin.EncodeCall(a.Method, a.Params...)
	if err != nil {
		return usageError{err}
	}
	call := a.callFolder
	if a.Relay != nil {
		call = a.callRelay
	}
	result, err := call(ctx, c, body)
	if err != nil {
		return errors.New(printable(err.Error()))
	}
	if a.JSON {
		return json.NewEncoder(c.stdout).Encode(result)
	}
	return printResult(c.stdout, result)
}

func (a *adminCommand) callFolder(ctx context.Context, c *console, body []byte) (result json.RawMessage, err error) {
	if a.KeyFile != "" {
		return nil, errors.New("--key-file goes with --relay URL; a data folder needs no key")
	}
	err = c.withExistingFolder(ctx, a.Storage, func(f folder) error {
		result, err = admin.Client{HTTP: f.Client, URL: control.URL + node.ManagementPath}.Call(ctx, body)
		return err
	})
	return result, err
}

func (a *adminCommand) callRelay(ctx context.Context, _ *console, body []byte) (json.RawMessage, error) {
	const patience = 5 * time.Minute // a purge answers when it is done
	secret, err := readSecretKey(a.KeyFile)
	if err != nil {
		return nil, err
	}
	// The signature names one URL, so it is of no use at another.
	stay := func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }
	client := &http.Client{Timeout: patience, CheckRedirect: stay}
	defer client.CloseIdleConnections()
	return admin.Client{HTTP: client, URL: relayurl.HTTP(string(*a.Relay)), Secret: secret, Now: time.Now}.Call(ctx, body)
}
