package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"

	"gamerelay/cmd/gamerelay/node"
	"gamerelay/cmd/gamerelay/settings"
	"gamerelay/internal/atomicfile"
	"gamerelay/relay/backup"
)

type backupCommand struct {
	settings.Storage
	File string `arg:"" help:"File to write, or - for standard output. An existing one is replaced once the new one is whole."`
}

func (b *backupCommand) Run(ctx context.Context, c *console) error {
	if err := b.checkFile(c); err != nil {
		return err
	}
	meter := &byteMeter{progress: c.progress(), doing: "backing up"}
	var contents backup.Contents
	err := c.withExistingFolder(ctx, b.Storage, func(f folder) error {
		save := func(file io.Writer) error {
			return f.stream(ctx, node.BackupPath, nil, nil, func(stream io.Reader) (err error) {
				copied := &failureNoter{reader: io.TeeReader(stream, io.MultiWriter(file, meter))}
				if contents, err = backup.Verify(copied); copied.failure != nil {
					return copied.failure
				}
				return err
			})
		}
		if b.File == standardStream {
			return save(c.stdout)
		}
		return atomicfile.Write(b.File, save)
	})
	meter.clear()
	if err != nil {
		return fmt.Errorf("cannot back up to %s: %w", b.File, err)
	}
	if b.File != standardStream {
		_, err = fmt.Fprintf(c.stdout, "saved %d keys and %d modules in %s (%s)\n", contents.Keys, contents.Modules, b.File, meter)
	}
	return err
}

func (b *backupCommand) checkFile(c *console) error {
	if b.File == standardStream {
		if isTerminal(c.stdout) {
			return errors.New("a backup is binary; name a file, or redirect standard output")
		}
	} else if info, err := os.Lstat(b.File); err == nil && !info.Mode().IsRegular() {
		return fmt.Errorf("%s is not a plain file; name one, or - for standard output", b.File)
	}
	return nil
}

// failureNoter keeps a reader's own error, such as a full disk, from being told as a damaged backup.
type failureNoter struct {
	reader  io.Reader
	failure error
}

func (f *failureNoter) Read(p []byte) (int, error) {
	n, err := f.reader.Read(p)
	if err != nil && !errors.Is(err, io.EOF) {
		f.failure = err
	}
	return n, err
}
