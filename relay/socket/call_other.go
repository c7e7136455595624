//go:build !linux

package socket

import "syscall"

// Elsewhere system calls go through the C library, always in sight of the runtime.

func (*watch) read(fd uintptr, buffer []byte) (int, error) { return syscall.Read(int(fd), buffer) }

func (*watch) write(fd uintptr, data []byte) (int, error) {
	written, err := syscall.Write(int(fd), data)
	return max(written, 0), err // -1 beside an error
}
