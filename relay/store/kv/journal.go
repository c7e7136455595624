package kv

import (
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"os"
	"path/filepath"
	"sync"

	"gamerelay/internal/atomicfile"
)

// A journal is a folder of segments, each named for its first version. A
// segment is a run of records, then zeros:
//
//	0        4                 8         16
//	| CRC-32C | length of changes | version | changes |
//
// The checksum covers everything after itself.
const (
	recordHeader  = 16
	segmentSuffix = ".journal"
	segmentSize   = 8 << 20
	// Syncing into space that is already written spares the file system a
	// metadata commit, so a small record that grows the file brings zeros along.
	zeroedAhead = 256 << 10
)

var castagnoli = crc32.MakeTable(crc32.Castagnoli)

type segment struct {
	path string
	last uint64 // version
}

type journal struct {
	dir       string
	file      *os.File // nil until the first write
	end, size int64    // of the records, and of the file
	record    []byte

	mu       sync.Mutex // trim runs beside write
	segments []segment  // oldest first; the last is file's, if there is one
}

// openJournal hands every whole record to replay, oldest first.
func openJournal(dir string, replay func(version uint64, changes []byte) error) (*journal, error) {
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return nil, err
	}
	j := &journal{dir: dir}
	var last uint64
	var failed error
	err := eachFile(dir, segmentSuffix, func(path string) error {
		before := last
		if failed == nil {
			last, failed = replaySegment(path, last, replay)
		}
		if failed == nil && last == before {
			return os.Remove(path) // it has no whole record, and the next segment will take its name
		}
		j.segments = append(j.segments, segment{path, last})
		return nil
	})
	return j, errors.Join(err, failed)
}

// replaySegment stops at a torn record, which was never acknowledged. Only the
// last write can be torn, so a whole record behind one, or a gap, means damage.
func replaySegment(path string, last uint64, replay func(uint64, []byte) error) (uint64, error) {
	rest, err := os.ReadFile(path)
	if err != nil {
		return last, err
	}
	// What was read from the page cache of a killed process may not be on disk yet.
	if err := atomicfile.Sync(path); err != nil {
		return last, err
	}
	for torn := false; len(rest) >= recordHeader; {
		version, changes, whole := decodeRecord(rest, last)
		if !whole {
			rest, torn = rest[1:], true
			continue
		}
		if torn || last != 0 && version != last+1 {
			return last, fmt.Errorf("%w (%s, before commit %d)", ErrDamaged, path, version)
		}
		if err := replay(version, changes); err != nil {
			return last, err
		}
		last, rest = version, rest[recordHeader+len(changes):]
	}
	return last, nil
}

func decodeRecord(data []byte, last uint64) (version uint64, changes []byte, whole bool) {
	end := recordHeader + int(binary.BigEndian.Uint32(data[4:]))
	version = binary.BigEndian.Uint64(data[8:])
	plausible := end > recordHeader && end <= len(data) && version > last && version < 1<<48
	if !plausible || crc32.Checksum(data[4:end], castagnoli) != binary.BigEndian.Uint32(data) {
		return 0, nil, false
	}
	return version, data[recordHeader:end], true
}

// write appends the batch, and returns its encoded changes, valid until the
// next write. After an error the journal is as it was.
func (j *journal) write(version uint64, batch *Batch) ([]byte, error) {
	if j.file == nil || j.end >= segmentSize {
		if err := j.rotate(version); err != nil {
			return nil, err
		}
	}
	if cap(j.record) > segmentSize {
		j.record = nil
	}
	record := batch.encode(append(j.record[:0], make([]byte, recordHeader)...))
	binary.BigEndian.PutUint32(record[4:], uint32(len(record)-recordHeader))
	binary.BigEndian.PutUint64(record[8:], version)
	binary.BigEndian.PutUint32(record, crc32.Checksum(record[4:], castagnoli))

	j.record = record
	if j.end+int64(len(record)) > j.size && len(record) < zeroedAhead/8 {
		j.record = append(j.record, make([]byte, zeroedAhead)...)
	}
	if _, err := j.file.WriteAt(j.record, j.end); err != nil {
		j.size = j.end
		return nil, errors.Join(err, j.file.Truncate(j.end))
	}
	j.size = max(j.size, j.end+int64(len(j.record)))
	j.end += int64(len(record))
	j.mu.Lock()
	j.segments[len(j.segments)-1].last = version
	j.mu.Unlock()
	return record[recordHeader:], nil
}

func (j *journal) sync() error { return syncData(j.file) }

func (j *journal) rotate(version uint64) error {
	path := filepath.Join(j.dir, fmt.Sprintf("%016x%s", version, segmentSuffix))
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_TRUNC, 0o600)
	if err != nil {
		return err
	}
	if err := errors.Join(atomicfile.Sync(j.dir), j.close()); err != nil {
		return errors.Join(err, file.Close())
	}
	j.file, j.end, j.size = file, 0, 0
	j.mu.Lock()
	defer j.mu.Unlock()
	j.segments = append(j.segments, segment{path, version})
	return nil
}

// trim removes the segments that end before the version. If there are any, it calls prepare first.
func (j *journal) trim(version uint64, prepare func() error) error {
	for prepared := false; ; prepared = true {
		path, found := j.oldestBefore(version)
		if !found {
			return nil
		}
		if !prepared {
			if err := prepare(); err != nil {
				return err
			}
		}
		// One at a time, so that a crash leaves no gap.
		if err := errors.Join(os.Remove(path), atomicfile.Sync(j.dir)); err != nil {
			return err
		}
		j.mu.Lock()
		j.segments = j.segments[1:]
		j.mu.Unlock()
	}
}

func (j *journal) oldestBefore(version uint64) (path string, found bool) {
	j.mu.Lock()
	defer j.mu.Unlock()
	if len(j.segments) == 0 || j.segments[0].last >= version {
		return "", false
	}
	return j.segments[0].path, true
}

func (j *journal) close() error {
	file := j.file
	if j.file = nil; file == nil {
		return nil
	}
	return file.Close()
}
