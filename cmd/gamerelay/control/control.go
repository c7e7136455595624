// Package control is the Unix socket in a data folder, through which commands
// reach the process that has the folder open. It carries HTTP.
package control

import (
	"context"
	"errors"
	"io/fs"
	"net"
	"net/http"
	"os"
	"path/filepath"
)

const socketName = "control.sock"

// URL is the base of every request on the socket.
const URL = "http://control"

// Listen creates the socket. The caller holds the folder's lock, so any socket there is stale.
func Listen(dir string) (listener net.Listener, err error) {
	if err := Remove(dir); err != nil {
		return nil, err
	}
	err = withSocketPath(dir, func(path string) error {
		socket, err := net.ListenUnix("unix", &net.UnixAddr{Name: path, Net: "unix"})
		if err != nil {
			return err
		}
		socket.SetUnlinkOnClose(false)
		listener = socket
		return os.Chmod(path, 0o600)
	})
	return listener, err
}

// Remove deletes the socket, if there is one.
func Remove(dir string) error {
	if err := os.Remove(filepath.Join(dir, socketName)); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return nil
}

// Dial connects to the socket.
func Dial(ctx context.Context, dir string) (conn net.Conn, err error) {
	err = withSocketPath(dir, func(path string) error {
		conn, err = new(net.Dialer).DialContext(ctx, "unix", path)
		return err
	})
	return conn, err
}

// Client returns an HTTP client for URL.
func Client(dir string) *http.Client {
	return &http.Client{Transport: &http.Transport{
		DisableKeepAlives: true,
		DialContext:       func(ctx context.Context, _, _ string) (net.Conn, error) { return Dial(ctx, dir) },
	}}
}

// withSocketPath reaches a deep folder through a link, since a socket's path has about 100 bytes at most.
func withSocketPath(dir string, use func(path string) error) error {
	dir, err := filepath.Abs(dir)
	if err != nil {
		return err
	}
	if path := filepath.Join(dir, socketName); len(path) < 100 {
		return use(path)
	}
	short, err := os.MkdirTemp("/tmp", "gamerelay")
	if err != nil {
		return err
	}
	link := filepath.Join(short, "d")
	if err = os.Symlink(dir, link); err == nil {
		err = errors.Join(use(filepath.Join(link, socketName)), os.Remove(link))
	}
	return errors.Join(err, os.Remove(short))
}
