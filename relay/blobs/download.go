package blobs

import (
	"errors"
	"io"
	"io/fs"
	"net/http"
	"os"
	"time"
)

// format is how a blob is served. The uploader has no say in it, and neither has the extension asked for.
type format struct{ mediaType, extension string }

var (
	// WebAssembly.instantiateStreaming takes no other type, and no browser displays this one.
	wasmFormat   = format{"application/wasm", ".wasm"}
	opaqueFormat = format{"application/octet-stream", ".bin"}
)

const wasmMagic = "\x00asm"

// blob is an open file of a Folder.
type blob struct {
	*os.File
	format
	info fs.FileInfo
}

func (f *Folder) open(digest Digest) (*blob, error) {
	file, err := os.Open(f.path(digest))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, refuse(http.StatusNotFound, "this relay holds no blob with that SHA-256")
	}
	if err != nil {
		return nil, err
	}
	b := &blob{File: file, format: opaqueFormat}
	var start [len(wasmMagic)]byte
	if b.info, err = file.Stat(); err == nil {
		_, err = file.ReadAt(start[:], 0)
	}
	if err != nil && !errors.Is(err, io.EOF) {
		return nil, errors.Join(err, file.Close())
	}
	if string(start[:]) == wasmMagic {
		b.format = wasmFormat
	}
	return b, nil
}

func (s *Server) download(w http.ResponseWriter, r *http.Request, digest Digest) error {
	b, err := s.options.Folder.open(digest)
	if err != nil {
		return err
	}
	defer b.Close()
	header := w.Header()
	header.Set("Content-Type", b.mediaType)
	header.Set("Content-Disposition", `attachment; filename="`+digest.String()+b.extension+`"`)
	header.Set("Content-Security-Policy", "sandbox; default-src 'none'")
	header.Set("Cache-Control", "public, max-age=31536000, immutable")
	header.Set("ETag", `"`+digest.String()+`"`)
	http.ServeContent(w, r, "", time.Time{}, b.File)
	return nil
}
