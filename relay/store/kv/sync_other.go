//go:build !linux

package kv

import "os"

func syncData(file *os.File) error { return file.Sync() }
