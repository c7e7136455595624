package backup

import (
	"bufio"
	"crypto/sha256"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/klauspost/compress/zstd"

	"gamerelay/relay/store/kv"
)

// Write writes a backup of the store's last commit, and of the modules in its
// folder. The store may be in use. What it writes before an error does not verify.
func Write(file io.Writer, db *kv.DB, dataFormat int) error {
	// A scan passes over a damaged block in silence, and the backup would verify without its keys.
	if err := db.Scrub(); err != nil {
		return err
	}
	snapshot := db.Snapshot()
	defer snapshot.Release()
	digest := sha256.New()
	if _, err := fmt.Fprintf(io.MultiWriter(file, digest), headerLine, layoutVersion, dataFormat); err != nil {
		return err
	}
	// On one core, so that games go on.
	compressed, err := zstd.NewWriter(file, zstd.WithEncoderConcurrency(1), zstd.WithEncoderLevel(zstd.SpeedFastest))
	if err != nil {
		return err
	}
	entries := bufio.NewWriterSize(io.MultiWriter(compressed, digest), 64<<10)
	err = kv.Each(snapshot, nil, func(key, value []byte) error {
		_, err := entries.Write(appendField(appendField(append(entries.AvailableBuffer(), keyTag), key), value))
		return err
	})
	if err != nil {
		return err
	}
	if err := writeModules(entries, filepath.Join(db.Dir(), modulesFolder)); err != nil {
		return fmt.Errorf("copy modules: %w", err)
	}
	if err := errors.Join(entries.WriteByte(endTag), entries.Flush()); err != nil {
		return err
	}
	if _, err := compressed.Write(appendField(nil, digest.Sum(nil))); err != nil {
		return err
	}
	return compressed.Close()
}

func appendField(dst, field []byte) []byte {
	return append(binary.AppendUvarint(dst, uint64(len(field))), field...)
}

// writeModules leaves out unfinished uploads, and modules that are removed while it runs.
func writeModules(entries io.Writer, dir string) error {
	files, err := os.ReadDir(dir)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	for _, file := range files {
		if !isModuleName(file.Name()) {
			continue
		}
		if err := writeModule(entries, filepath.Join(dir, file.Name())); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
	}
	return nil
}

func writeModule(entries io.Writer, path string) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil {
		return err
	}
	head := binary.AppendUvarint(appendField([]byte{moduleTag}, []byte(info.Name())), uint64(info.Size()))
	if _, err := entries.Write(head); err != nil {
		return err
	}
	_, err = io.CopyN(entries, file, info.Size())
	return err
}
