package migrations

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"gamerelay/internal/atomicfile"
)

// The FORMAT file holds one of these lines.
const (
	formatLine    = "gamerelay data format %d\n"
	restoringLine = "unfinished restore\n"
)

func formatPath(dir string) string { return filepath.Join(dir, "FORMAT") }

// storedVersion returns zero for a folder that has no FORMAT file.
func (p Plan) storedVersion(dir string) (version int, err error) {
	line, err := os.ReadFile(formatPath(dir))
	if errors.Is(err, fs.ErrNotExist) {
		return 0, nil
	}
	if err != nil {
		return 0, err
	}
	if string(line) == restoringLine {
		return 0, errors.New("a restore into it has not finished; unless that is still running, run `gamerelay restore` again")
	}
	if _, err := fmt.Sscanf(string(line), formatLine, &version); err != nil || version < 1 {
		return 0, errors.New("its FORMAT file is damaged; restore the folder from a backup")
	}
	if version > p.Version() {
		return 0, fmt.Errorf("it has format %d, and this gamerelay reads up to format %d; "+
			"run the newer release that wrote it, or restore a backup from before the upgrade", version, p.Version())
	}
	return version, nil
}

// WriteVersion records that the folder's data is whole, and of this format.
func WriteVersion(dir string, version int) error {
	return atomicfile.WriteBytes(formatPath(dir), fmt.Appendf(nil, formatLine, version))
}

// IsDataFolder reports whether a relay has ever opened dir. A folder that cannot
// be examined counts as one, so that opening it gives the real error.
func IsDataFolder(dir string) bool {
	_, err := os.Stat(formatPath(dir))
	return !errors.Is(err, fs.ErrNotExist)
}

// MarkRestoring keeps Open out of the folder until WriteVersion or Unmark.
func MarkRestoring(dir string) error {
	return atomicfile.WriteBytes(formatPath(dir), []byte(restoringLine))
}

// IsRestoring reports whether the folder has the mark of MarkRestoring.
func IsRestoring(dir string) (bool, error) {
	line, err := os.ReadFile(formatPath(dir))
	if errors.Is(err, fs.ErrNotExist) {
		return false, nil
	}
	return string(line) == restoringLine, err
}

// Unmark makes dir a folder that no relay has opened. Its data must be removed first.
func Unmark(dir string) error {
	return errors.Join(os.Remove(formatPath(dir)), atomicfile.Sync(dir))
}
