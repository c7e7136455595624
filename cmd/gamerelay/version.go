package main

import (
	"fmt"
	"runtime"
	"runtime/debug"

	"gamerelay/migrations"
)

// release is set by the linker in a release build.
var release string

// version is the release, else what Go recorded of the source.
func version() string {
	if release != "" {
		return release
	}
	if build, ok := debug.ReadBuildInfo(); ok && build.Main.Version != "" && build.Main.Version != "(devel)" {
		return build.Main.Version
	}
	return "dev"
}

type versionCommand struct{}

func (versionCommand) Run(c *console) error {
	_, err := fmt.Fprintf(c.stdout, "gamerelay %s (data format %d, %s %s/%s)\n",
		version(), migrations.Released().Version(), runtime.Version(), runtime.GOOS, runtime.GOARCH)
	return err
}
