package kv

import (
	"os"

	"golang.org/x/sys/unix"
)

// syncData leaves out the file's times, which spares the file system a journal commit of its own.
func syncData(file *os.File) error {
	for {
		if err := unix.Fdatasync(int(file.Fd())); err != unix.EINTR { //nolint:errorlint // a bare errno
			return err
		}
	}
}
