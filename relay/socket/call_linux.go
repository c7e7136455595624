package socket

import (
	"syscall"
	"unsafe"
)

func (w *watch) read(fd uintptr, buffer []byte) (int, error) {
	return w.call(syscall.SYS_READ, fd, buffer)
}

func (w *watch) write(fd uintptr, data []byte) (int, error) {
	return w.call(syscall.SYS_WRITE, fd, data)
}

// call reads or writes a socket that is set not to block.
func (w *watch) call(number, fd uintptr, bytes []byte) (int, error) {
	var n uintptr
	var errno syscall.Errno
	if start := unsafe.Pointer(unsafe.SliceData(bytes)); w.covers() {
		n, _, errno = syscall.RawSyscall(number, fd, uintptr(start), uintptr(len(bytes)))
	} else {
		n, _, errno = syscall.Syscall(number, fd, uintptr(start), uintptr(len(bytes)))
	}
	if errno != 0 {
		return 0, errno
	}
	return int(n), nil
}
