package target

import (
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"syscall"
	"time"

	"github.com/prometheus/procfs"
)

// CPUTick is the step in which /proc counts CPU time.
const CPUTick = 10 * time.Millisecond

// CPU returns the user and system time of the relay's process so far, or zero without a PID.
func (r Relay) CPU() (time.Duration, error) {
	if r.PID == 0 {
		return 0, nil
	}
	stat, err := readProc(r.PID, procfs.Proc.Stat)
	return time.Duration(stat.UTime+stat.STime) * CPUTick, err
}

// OwnCPU returns the user and system time of this process so far.
func OwnCPU() (time.Duration, error) {
	var usage syscall.Rusage
	if err := syscall.Getrusage(syscall.RUSAGE_SELF, &usage); err != nil {
		return 0, fmt.Errorf("read own CPU time: %w", err)
	}
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano()), nil
}

// Footprint is the space that a relay takes up.
type Footprint struct {
	MemoryBytes int64 // resident anonymous memory, so heap and stacks but no mapped files; 0 without a PID
	DiskBytes   int64 // blocks allocated, so a sparse file counts for what it holds; 0 without a DataDir
}

// Footprint measures the relay now.
func (r Relay) Footprint() (Footprint, error) {
	var footprint Footprint
	var err error
	if r.PID != 0 {
		status, err := readProc(r.PID, procfs.Proc.NewStatus)
		if err != nil {
			return footprint, err
		}
		footprint.MemoryBytes = int64(status.RssAnon)
	}
	if r.DataDir != "" {
		footprint.DiskBytes, err = allocatedBytes(r.DataDir)
	}
	return footprint, err
}

func readProc[T any](pid int, read func(procfs.Proc) (T, error)) (value T, err error) {
	process, err := procfs.NewProc(pid)
	if err == nil {
		value, err = read(process)
	}
	if err != nil {
		return value, fmt.Errorf("read process %d: %w", pid, err)
	}
	return value, nil
}

func allocatedBytes(dir string) (int64, error) {
	const blockBytes = 512
	var total int64
	root, err := filepath.EvalSymlinks(dir)
	if err != nil {
		return 0, fmt.Errorf("measure data folder: %w", err)
	}
	err = filepath.Walk(root, func(_ string, info fs.FileInfo, err error) error {
		if errors.Is(err, fs.ErrNotExist) {
			return nil // compacted away during the walk
		}
		if err != nil {
			return fmt.Errorf("measure data folder: %w", err)
		}
		if stat, ok := info.Sys().(*syscall.Stat_t); ok {
			total += stat.Blocks * blockBytes
		}
		return nil
	})
	return total, err
}
