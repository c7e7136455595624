package mirror

import (
	"errors"
	"fmt"
	"os"

	"gamerelay/relay/wire"
)

// spool keeps downloaded events on disk until all are there and can be sorted.
type spool struct {
	file    *os.File
	size    int64
	entries []entry
	// tally is what became of the downloads that were not kept. It counts only if the spool is applied.
	tally Tally
}

func newSpool(dir string) (*spool, error) {
	file, err := os.CreateTemp(dir, "sync-*")
	if err != nil {
		return nil, fmt.Errorf("create a file for downloads: %w", err)
	}
	// Without a name the file cannot be left behind.
	if err := os.Remove(file.Name()); err != nil {
		return nil, errors.Join(err, file.Close())
	}
	return &spool{file: file}, nil
}

func (s *spool) reset() { *s = spool{file: s.file} }

func (s *spool) add(e entry, event wire.Packed) error {
	if _, err := s.file.WriteAt(event, s.size); err != nil {
		return fmt.Errorf("keep a download: %w", err)
	}
	e.offset = s.size
	s.entries, s.size = append(s.entries, e), s.size+int64(len(event))
	return nil
}

func (s *spool) load(entries []entry) ([]*wire.Event, error) {
	events := make([]*wire.Event, len(entries))
	for i, e := range entries {
		event := make(wire.Packed, e.size)
		if _, err := s.file.ReadAt(event, e.offset); err != nil {
			return nil, fmt.Errorf("read a download: %w", err)
		}
		events[i] = event.Unpack()
	}
	return events, nil
}
