// Package blobs hosts files by their SHA-256 and speaks Blossom: BUD-01 to fetch,
// BUD-02 and 06 to upload, BUD-11 to authorise. Who may upload what is passed in.
// It never fetches, runs or deletes a blob.
package blobs

import (
	"crypto/rand"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"sync"

	"gamerelay/internal/atomicfile"
	"gamerelay/relay/wire"
)

// Digest is the SHA-256 of a blob.
type Digest [32]byte

// ParseDigest reads exactly 64 lowercase hex digits.
func ParseDigest(text string) (Digest, bool) {
	id, ok := wire.ParseID(text)
	return Digest(id), ok
}

// String returns the digest in lowercase hex, which is also the name of the blob's file.
func (d Digest) String() string { return wire.ID(d).String() }

func copyHashed(to io.Writer, content io.Reader) (Digest, error) {
	hash := sha256.New()
	_, err := io.Copy(io.MultiWriter(to, hash), content)
	return Digest(hash.Sum(nil)), err
}

// Folder is a folder of blobs, each in a file named by its digest. The files are
// its only state, so they can be copied, added and removed while it is in use.
type Folder struct {
	dir string

	mu       sync.Mutex // makes a blob's reservation and its file change places in one step
	reserved int64      // bytes promised to uploads under way
}

// OpenFolder removes what interrupted uploads left in dir, which no other process
// may be uploading to. The folder itself is created by the first upload.
func OpenFolder(dir string) (*Folder, error) {
	leftovers, err := fs.Glob(os.DirFS(dir), atomicfile.TempPattern)
	for _, name := range leftovers {
		err = errors.Join(err, os.Remove(filepath.Join(dir, name)))
	}
	if err != nil {
		return nil, fmt.Errorf("clear unfinished uploads: %w", err)
	}
	return &Folder{dir: dir}, nil
}

func (f *Folder) path(digest Digest) string { return filepath.Join(f.dir, digest.String()) }

// Has reports whether the blob is there to be served.
func (f *Folder) Has(digest Digest) bool {
	info, err := os.Stat(f.path(digest))
	return err == nil && info.Mode().IsRegular()
}

// Open returns the blob's content.
func (f *Folder) Open(digest Digest) (io.ReadCloser, error) { return os.Open(f.path(digest)) }

// Add stores a blob that was admitted elsewhere, whatever the quota. The content must have the digest.
func (f *Folder) Add(digest Digest, content io.Reader) error {
	_, _, err := (&reservation{folder: f}).keep(func(file io.Writer) (Digest, error) {
		got, err := copyHashed(file, content)
		if err == nil && got != digest {
			err = fmt.Errorf("the content is not that of %s", digest)
		}
		return got, err
	})
	return err
}

// used adds up the blobs' sizes.
func (f *Folder) used() (total int64, err error) {
	entries, err := os.ReadDir(f.dir)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return 0, err
	}
	for _, entry := range entries {
		digest, isBlob := ParseDigest(entry.Name())
		if !isBlob {
			continue
		}
		info, err := os.Stat(f.path(digest))
		if err == nil {
			total += info.Size()
		} else if !errors.Is(err, fs.ErrNotExist) {
			return 0, err
		}
	}
	return total, nil
}

// reservation is a share of the quota, held for one upload. It must be released.
type reservation struct {
	folder *Folder
	size   int64
}

// reserve sets aside as much of the wanted size as the quota still has.
func (f *Folder) reserve(wanted, quota int64) (*reservation, error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	used, err := f.used()
	if err != nil {
		return nil, fmt.Errorf("measure the folder: %w", err)
	}
	r := &reservation{folder: f, size: max(0, min(wanted, quota-used-f.reserved))}
	f.reserved += r.size
	return r, nil
}

func (r *reservation) release() {
	r.folder.mu.Lock()
	defer r.folder.mu.Unlock()
	r.folder.reserved -= r.size
	r.size = 0
}

// keep stores what fill writes, which must fit the reservation, under the digest
// that fill returns. created is false if the blob was there already.
func (r *reservation) keep(fill func(io.Writer) (Digest, error)) (digest Digest, created bool, err error) {
	dir := r.folder.dir
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return digest, false, err
	}
	// The name is known only once the content is, so it gets there in a second step.
	staged := filepath.Join(dir, strings.Replace(atomicfile.TempPattern, "*", rand.Text(), 1))
	err = atomicfile.Write(staged, func(w io.Writer) (err error) {
		digest, err = fill(w)
		return err
	})
	if err != nil {
		return digest, false, err
	}
	if created, err = r.publish(staged, digest); !created {
		err = errors.Join(err, os.Remove(staged))
	}
	return digest, created, errors.Join(err, atomicfile.Sync(dir), atomicfile.Sync(filepath.Dir(dir)))
}

func (r *reservation) publish(staged string, digest Digest) (created bool, err error) {
	f := r.folder
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.Has(digest) {
		return false, nil
	}
	if err := os.Rename(staged, f.path(digest)); err != nil {
		return false, err
	}
	f.reserved -= r.size
	r.size = 0
	return true, nil
}
