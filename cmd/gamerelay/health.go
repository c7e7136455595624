package main

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"net"
	"net/http"
	"time"

	"gamerelay/cmd/gamerelay/settings"
)

// healthCommand is the health check of an image that has no shell and no curl.
type healthCommand struct {
	Config string `placeholder:"FILE" help:"TOML file of settings, as for serve."`
	Listen string `placeholder:"ADDRESS" help:"Where the relay listens. Default: as for serve."`
}

func (h *healthCommand) Run(ctx context.Context, c *console) error {
	args := []string{"--config=" + h.Config}
	if h.Listen != "" {
		args = append(args, "--listen="+h.Listen)
	}
	s, err := settings.FromArgs(args...)
	if err != nil {
		return err
	}
	host, port, err := net.SplitHostPort(s.Listen)
	if err != nil {
		return fmt.Errorf("--listen: %w", err)
	}
	if host == "" || net.ParseIP(host).IsUnspecified() {
		host = "127.0.0.1" // Go's wildcard listeners take both address families
	}
	if err := askReadiness(ctx, net.JoinHostPort(host, port)); err != nil {
		return err
	}
	_, err = fmt.Fprintln(c.stdout, "ready")
	return err
}

func askReadiness(ctx context.Context, address string) error {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, "http://"+address+"/readyz", nil)
	if err != nil {
		return err
	}
	// A transport of its own ignores HTTP_PROXY, which Docker may put into a container.
	client := http.Client{Timeout: 3 * time.Second, Transport: &http.Transport{DisableKeepAlives: true}}
	response, err := client.Do(request)
	if err != nil {
		return fmt.Errorf("no relay answers at %s: %w", address, err)
	}
	defer response.Body.Close()
	text, err := io.ReadAll(io.LimitReader(response.Body, 200))
	if response.StatusCode != http.StatusOK {
		return fmt.Errorf("%s answered with status %d: %q", address, response.StatusCode, bytes.TrimSpace(text))
	}
	return err
}
