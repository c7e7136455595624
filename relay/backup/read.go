package backup

import (
	"bufio"
	"bytes"
	"crypto/sha256"
	"encoding/binary"
	"errors"
	"fmt"
	"hash"
	"io"
	"math"

	"github.com/klauspost/compress/zstd"

	"gamerelay/relay/store/kv"
)

// reader reads a backup once, and hashes what it has read.
type reader struct {
	dataFormat int
	zstd       *zstd.Decoder
	entries    *bufio.Reader
	digest     hash.Hash
	one        [1]byte
}

func newReader(file io.Reader) (*reader, error) {
	buffered := bufio.NewReader(file)
	line, err := buffered.ReadSlice('\n')
	if err != nil && !errors.Is(err, io.EOF) && !errors.Is(err, bufio.ErrBufferFull) {
		return nil, err
	}
	r := &reader{digest: sha256.New()}
	var layout int
	if _, scanErr := fmt.Sscanf(string(line), headerLine, &layout, &r.dataFormat); err != nil || scanErr != nil || r.dataFormat < 1 {
		return nil, errors.New("it is not a gamerelay backup; a file of events goes to `gamerelay import`")
	}
	if layout != layoutVersion {
		return nil, fmt.Errorf("it is a backup of version %d, which needs a newer gamerelay", layout)
	}
	r.digest.Write(line)
	if r.zstd, err = zstd.NewReader(buffered, zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxWindow(maxWindow)); err != nil {
		return nil, err
	}
	r.entries = bufio.NewReaderSize(r.zstd, 64<<10)
	return r, nil
}

// Read fails at the end of the input too, since nothing may be read past the digest.
func (r *reader) Read(p []byte) (int, error) {
	n, err := r.entries.Read(p)
	r.digest.Write(p[:n])
	if errors.Is(err, io.EOF) {
		return n, ErrDamaged
	} else if err != nil {
		return n, fmt.Errorf("%w: %w", ErrDamaged, err)
	}
	return n, nil
}

func (r *reader) ReadByte() (byte, error) {
	_, err := io.ReadFull(r, r.one[:])
	return r.one[0], err
}

func (r *reader) length(limit uint64) (int64, error) {
	length, err := binary.ReadUvarint(r)
	if errors.Is(err, ErrDamaged) {
		return 0, err
	} else if err != nil || length > limit {
		return 0, ErrDamaged
	}
	return int64(length), nil
}

func (r *reader) field(limit uint64) ([]byte, error) {
	length, err := r.length(limit)
	if err != nil {
		return nil, err
	}
	field := make([]byte, length)
	_, err = io.ReadFull(r, field)
	return field, err
}

// receiver takes the entries of a backup. Nothing in them can be trusted until the last has been read.
type receiver interface {
	key(key, value []byte) error
	// module must read all of the content.
	module(name string, content io.Reader) error
}

func (r *reader) readAll(into receiver) (contents Contents, err error) {
	for err == nil {
		var tag byte
		if tag, err = r.ReadByte(); err != nil {
			break
		}
		switch tag {
		case keyTag:
			contents.Keys++
			err = r.readKey(into)
		case moduleTag:
			contents.Modules++
			err = r.readModule(into)
		case endTag:
			return contents, r.readEnd()
		default:
			err = ErrDamaged
		}
	}
	return contents, err
}

func (r *reader) readKey(into receiver) error {
	key, err := r.field(maxKeySize)
	if err != nil {
		return err
	}
	value, err := r.field(kv.MaxValueSize)
	if err != nil {
		return err
	}
	return into.key(key, value)
}

func (r *reader) readModule(into receiver) error {
	name, err := r.field(2 * sha256.Size)
	if err != nil {
		return err
	}
	if !isModuleName(string(name)) {
		return ErrDamaged
	}
	length, err := r.length(math.MaxInt64)
	if err != nil {
		return err
	}
	return into.module(string(name), io.LimitReader(r, length))
}

func (r *reader) readEnd() error {
	want := r.digest.Sum(nil)
	got, err := r.field(sha256.Size)
	if err != nil {
		return err
	}
	if _, err := r.entries.ReadByte(); !errors.Is(err, io.EOF) || !bytes.Equal(got, want) {
		return ErrDamaged
	}
	return nil
}

// Verify reads a backup to its end, and fails unless it is whole.
func Verify(file io.Reader) (Contents, error) {
	r, err := newReader(file)
	if err != nil {
		return Contents{}, err
	}
	defer r.zstd.Close()
	return r.readAll(discard{})
}

type discard struct{}

func (discard) key(_, _ []byte) error { return nil }

func (discard) module(_ string, content io.Reader) error {
	_, err := io.Copy(io.Discard, content)
	return err
}
