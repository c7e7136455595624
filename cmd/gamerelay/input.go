package main

import (
	"errors"
	"io"
	"os"
)

// standardStream stands for standard input or output where a file is asked for.
const standardStream = "-"

// checkInput finds a mistyped name without opening the file, which may be a pipe.
func checkInput(name string) error {
	if name == standardStream {
		return nil
	}
	info, err := os.Stat(name)
	if err == nil && info.IsDir() {
		return errors.New(name + " is a folder; name a file")
	}
	return err
}

// openInput opens a file, or standard input.
func (c *console) openInput(name string) (io.ReadCloser, error) {
	if name == standardStream {
		return io.NopCloser(c.stdin), nil
	}
	if err := checkInput(name); err != nil {
		return nil, err
	}
	return os.Open(name)
}

// inputName is what messages call an input.
func inputName(name string) string {
	if name == standardStream {
		return "standard input"
	}
	return name
}
