package bundle

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"slices"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/transform"

	"github.com/wskctl/wskctl/pkg/internal/entity"
	"github.com/wskctl/wskctl/pkg/internal/textfile"
)

const byteOrderMark = "\uFEFF"

// decodeText is textfile.Decode for a stream. It holds only small files and UTF-16, which is rare, in
// memory.
func decodeText(buffered *bufio.Reader) (io.Reader, error) {
	head, _ := buffered.Peek(len(byteOrderMark)) // the next read meets the same error
	mayBeUTF16 := slices.ContainsFunc(head, func(b byte) bool { return b == 0 || b >= 0xFE })
	if mayBeUTF16 || buffered.Size() < maxBufferSize {
		data, err := io.ReadAll(buffered)
		if err != nil {
			return nil, err
		}
		text, err := textfile.Decode(data)
		return bytes.NewReader(text), err
	}
	if string(head) == byteOrderMark {
		_, _ = buffered.Discard(len(head)) // cannot fail after Peek
	}
	return textReader{transform.NewReader(buffered, utf8Validator{encoding.UTF8Validator})}, nil
}

// utf8Validator is encoding.UTF8Validator, which looks at one byte at a time, with a quick way for a
// piece that is valid as a whole.
type utf8Validator struct{ transform.Transformer }

func (v utf8Validator) Transform(dst, src []byte, atEOF bool) (written, read int, err error) {
	if len(src) > len(dst) || !utf8.Valid(src) {
		return v.Transformer.Transform(dst, src, atEOF)
	}
	return copy(dst, src), len(src), nil
}

// textReader fails with textfile.ErrNotText on what Decode would refuse.
type textReader struct{ validated io.Reader }

func (t textReader) Read(p []byte) (int, error) {
	n, err := t.validated.Read(p)
	if errors.Is(err, encoding.ErrInvalidUTF8) || bytes.IndexByte(p[:n], 0) >= 0 {
		return 0, textfile.ErrNotText
	}
	return n, err
}

// textInspector is a writer that inspects text. It keeps the text if it is short, and repeats the test by
// which OpenWhisk takes code for binary: once trimmed, it is padded base64 on one line.
type textInspector struct {
	kept []byte
	size int

	letters, padding int
	ended            bool // set once white space has followed the letters
	notBase64        bool // set once the text cannot be base64
}

func (s *textInspector) Write(p []byte) (int, error) {
	s.size += len(p)
	if s.size <= entity.MaxTextSize {
		s.kept = append(s.kept, p...)
	} else {
		s.kept = nil
	}
	for i := 0; i < len(p) && !s.notBase64; i++ {
		switch b := p[i]; {
		case b <= ' ':
			s.ended = s.letters+s.padding > 0
		case b == '=' && !s.ended:
			s.padding++
		case isBase64Letter(b) && !s.ended && s.padding == 0:
			s.letters++
		default:
			s.notBase64 = true
		}
	}
	return len(p), nil
}

func (s *textInspector) isBlank() bool { return !s.notBase64 && s.letters+s.padding == 0 }

func (s *textInspector) isBase64() bool {
	return !s.notBase64 && s.letters > 0 && s.padding <= 2 && (s.letters+s.padding)%4 == 0
}

func isBase64Letter(b byte) bool {
	return b >= 'A' && b <= 'Z' || b >= 'a' && b <= 'z' || b >= '0' && b <= '9' || b == '+' || b == '/'
}
