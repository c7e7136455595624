package main

import (
	"io"

	"gamerelay/cmd/gamerelay/settings"
)

type configCommand struct{}

func (configCommand) Run(c *console) error {
	_, err := io.WriteString(c.stdout, settings.Sample())
	return err
}
