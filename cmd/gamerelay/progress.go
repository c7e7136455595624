package main

import (
	"fmt"
	"io"
	"os"
	"time"
)

// progress keeps one line of a terminal up to date. Anywhere else it writes nothing.
type progress struct {
	terminal io.Writer // nil if there is none
	shown    time.Time // zero while the line is clear
}

func (c *console) progress() *progress {
	if !isTerminal(c.stderr) {
		return &progress{}
	}
	return &progress{terminal: c.stderr}
}

func isTerminal(stream any) bool {
	file, ok := stream.(*os.File)
	if !ok {
		return false
	}
	info, err := file.Stat()
	if err != nil || info.Mode()&os.ModeCharDevice == 0 {
		return false
	}
	null, err := os.Stat(os.DevNull)
	return err != nil || !os.SameFile(info, null)
}

const clearLine = "\r\x1b[K"

func (p *progress) show(format string, args ...any) {
	if p.terminal != nil && time.Since(p.shown) > 100*time.Millisecond {
		p.shown = time.Now()
		fmt.Fprintf(p.terminal, clearLine+format, args...)
	}
}

// clear must come before anything else is written to the terminal.
func (p *progress) clear() {
	if !p.shown.IsZero() {
		p.shown = time.Time{}
		fmt.Fprint(p.terminal, clearLine)
	}
}

// byteMeter shows how much has been written to it.
type byteMeter struct {
	*progress
	doing string
	bytes int64
}

func (m *byteMeter) Write(p []byte) (int, error) {
	m.bytes += int64(len(p))
	m.show("%s: %s", m.doing, m)
	return len(p), nil
}

func (m *byteMeter) String() string { return fmt.Sprintf("%.1f MB", float64(m.bytes)/1e6) }
