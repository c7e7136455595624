package jsonl

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
)

var (
	errNotJSON  = errors.New("not a JSON object")
	errCutShort = errors.New("the JSON is cut short, or a quote or bracket is missing")
	errOpenList = errors.New("the array that starts here never ends, so the file may be cut short")
)

// value is the text of one object or frame, which is valid until the next is read.
type value struct {
	place Place
	text  []byte
	bad   error
}

// splitter cuts a text into values by its brackets alone. Unlike a JSON decoder
// it can find the next value after a broken one.
type splitter struct {
	in       *bufio.Reader
	err      error // why the input has ended
	maxBytes int
	text     []byte

	line      int
	indent    int  // of the current line
	lineBlank bool // so far

	lists    int // arrays of values that are open
	listLine int // where the outermost began
	items    int
}

func newSplitter(text io.Reader, maxBytes int) *splitter {
	return &splitter{in: bufio.NewReaderSize(text, 64<<10), maxBytes: maxBytes, line: 1, lineBlank: true}
}

// failure returns the error that ended the input early, if any.
func (s *splitter) failure() error {
	if errors.Is(s.err, io.EOF) {
		return nil
	}
	return s.err
}

// ahead returns unread input: at least n bytes, unless it ends before.
func (s *splitter) ahead(n int) []byte {
	if s.in.Buffered() < n && s.err == nil {
		_, s.err = s.in.Peek(n)
	}
	buffered, _ := s.in.Peek(s.in.Buffered()) // cannot fail
	return buffered
}

func (s *splitter) skip(n int) {
	_, _ = s.in.Discard(n) // they are buffered
}

func (s *splitter) startsWith(text string) bool {
	return bytes.HasPrefix(s.ahead(len(text)), []byte(text))
}

// peek skips white space and returns the byte after it.
func (s *splitter) peek() (b byte, ok bool) {
	for rest := s.ahead(1); len(rest) > 0; rest = s.ahead(1) {
		switch rest[0] {
		case '\n':
			s.line, s.indent, s.lineBlank = s.line+1, 0, true
		case ' ', '\t', '\r':
			if s.lineBlank {
				s.indent++
			}
		default:
			s.lineBlank = false
			return rest[0], true
		}
		s.skip(1)
	}
	return 0, false
}

func (s *splitter) next() (value, bool) {
	const byteOrderMark = "\ufeff" // of a file that was appended to another
	for b, ok := s.peek(); ok; b, ok = s.peek() {
		line, indent := s.line, s.indent
		switch {
		case b == ',':
			s.skip(1)
		case b == ']' && s.lists > 0:
			s.skip(1)
			s.lists--
		case b == '[' && s.opensList():
		case b == '[' || b == '{':
			return s.bracketed(b, line, indent)
		case s.startsWith(byteOrderMark):
			s.skip(len(byteOrderMark))
		default:
			return s.stray(), true
		}
	}
	if s.lists == 0 || s.failure() != nil {
		return value{}, false
	}
	s.lists = 0
	return value{place: Place{Line: s.listLine}, bad: errOpenList}, true
}

// opensList consumes a square bracket, and reports whether it starts an array of
// values. Otherwise it starts a frame, or a line such as "[INFO] connected".
func (s *splitter) opensList() bool {
	line := s.line
	s.skip(1)
	if b, _ := s.peek(); b != '{' && b != '[' && b != ']' {
		return false
	}
	if s.lists++; s.lists == 1 {
		s.listLine, s.items = line, 0
	}
	return true
}

func (s *splitter) place(line int) Place {
	if s.lists == 0 {
		return Place{Line: line}
	}
	s.items++
	return Place{line, s.items}
}

// stray consumes the rest of a line, or of an array's item.
func (s *splitter) stray() value {
	ends := "\n"
	if s.lists > 0 {
		ends = "\n,]"
	}
	for rest := s.ahead(1); len(rest) > 0; rest = s.ahead(1) {
		if end := bytes.IndexAny(rest, ends); end >= 0 {
			s.skip(end)
			break
		}
		s.skip(len(rest))
	}
	return value{place: s.place(s.line), bad: errNotJSON}
}

// bracketed reads an object from its brace, or a frame from after its bracket.
func (s *splitter) bracketed(opening byte, line, indent int) (value, bool) {
	if opening == '{' {
		s.skip(1)
	} else if s.line == line && !s.startsWith(`"`) {
		return s.stray(), true
	}
	s.text = append(s.text[:0], opening)
	v := value{place: s.place(line)}
	switch whole := s.readToClose(line, indent); {
	case !whole && s.failure() != nil && len(s.ahead(1)) == 0:
		return value{}, false
	case len(s.text) > s.maxBytes:
		v.bad = fmt.Errorf("larger than the limit of %d bytes", s.maxBytes)
	case !whole:
		v.bad = errCutShort
	default:
		v.text = s.text
	}
	return v, true
}

// readToClose keeps the text up to the bracket that closes the value. It gives
// up at a line that can only be the start of the next one.
func (s *splitter) readToClose(line, indent int) (whole bool) {
	whole = true
	for depth, last := 1, byte('['); depth > 0; {
		lineBefore, unread := s.line, s.ahead(1)
		spaced := len(unread) > 0 && unread[0] <= ' '
		b, ok := s.peek()
		if !ok || s.line > lineBefore && s.indent <= indent && (b == '{' || s.startsWith(`["EVENT"`)) {
			return false
		}
		if spaced && isBare(last) && isBare(b) {
			s.keep([]byte{' '}) // "1 2" must not become "12"
		}
		s.keep([]byte{b})
		s.skip(1)
		switch last = b; b {
		case '{', '[':
			depth++
		case '}', ']':
			depth--
		case '"':
			if whole = s.readString() && whole; !whole && s.line == line {
				return false
			}
		}
	}
	return whole
}

// isBare reports whether the byte belongs to a token without quotes, such as a number.
func isBare(b byte) bool { return bytes.IndexByte([]byte(`{}[],:"`), b) < 0 }

// readString keeps the rest of a string. It is false if the line ends first.
func (s *splitter) readString() (closed bool) {
	escaped := false
	for rest := s.ahead(1); len(rest) > 0; rest = s.ahead(1) {
		for i, b := range rest {
			if b == '\n' {
				s.skip(i)
				return false
			}
			if b == '"' && !escaped {
				s.keep(rest[:i+1])
				s.skip(i + 1)
				return true
			}
			escaped = b == '\\' && !escaped
		}
		s.keep(rest)
		s.skip(len(rest))
	}
	return false
}

// keep stops adding to the text once that is over the limit.
func (s *splitter) keep(part []byte) {
	if len(s.text) <= s.maxBytes {
		s.text = append(s.text, part...)
	}
}
