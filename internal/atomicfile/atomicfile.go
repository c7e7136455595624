// Package atomicfile writes files that appear whole or not at all, also across a power cut.
package atomicfile

import (
	"errors"
	"io"
	"os"
	"path/filepath"
)

// TempPattern matches the unfinished files that a killed process can leave in a folder.
const TempPattern = ".unfinished-*"

// Write puts what fill writes at path, unless fill fails. Only the owner can read the file.
func Write(path string, fill func(io.Writer) error) error {
	file, err := os.CreateTemp(filepath.Dir(path), TempPattern)
	if err != nil {
		return err
	}
	if err = fill(file); err == nil {
		err = file.Sync()
	}
	if err = errors.Join(err, file.Close()); err == nil {
		err = os.Rename(file.Name(), path)
	}
	if err != nil {
		return errors.Join(err, os.Remove(file.Name()))
	}
	return Sync(filepath.Dir(path))
}

// WriteBytes is Write for content that is at hand.
func WriteBytes(path string, content []byte) error {
	return Write(path, func(w io.Writer) error {
		_, err := w.Write(content)
		return err
	})
}

// Sync makes a file's content, or a folder's list of names, durable.
func Sync(path string) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	return errors.Join(file.Sync(), file.Close())
}
