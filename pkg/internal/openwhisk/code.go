package openwhisk

import (
	"bytes"
	"context"
	"encoding/base64"
	"errors"
	"fmt"
	"io"

	"github.com/wskctl/wskctl/pkg/internal/entity"
)

// maxPiece is the most that one piece of encoded code holds.
const maxPiece = 1 << 20

// escapeCode returns the code as the contents of a JSON string, in pieces.
func escapeCode(ctx context.Context, code *entity.Code) ([][]byte, error) {
	out := &pieceWriter{size: int(min(sentSize(code)+bytes.MinRead, maxPiece))}
	if !code.Binary {
		err := code.Write(ctx, &escaper{out: out})
		return out.pieces, err
	}
	encoder := base64.NewEncoder(base64.StdEncoding, out)
	err := errors.Join(code.Write(ctx, encoder), encoder.Close())
	return out.pieces, err
}

func sentSize(code *entity.Code) int64 {
	if code == nil {
		return 0
	}
	return min(code.SentSize(code.Size), entity.MaxCodeSize)
}

// pieceWriter is a buffer that grows without copying, since neither an archive's size nor that of
// escaped text is known beforehand.
type pieceWriter struct {
	size   int
	pieces [][]byte
}

func (w *pieceWriter) Write(p []byte) (int, error) {
	for rest := p; len(rest) > 0; {
		if len(w.pieces) == 0 || len(w.pieces[len(w.pieces)-1]) == w.size {
			w.pieces = append(w.pieces, make([]byte, 0, w.size))
		}
		last := &w.pieces[len(w.pieces)-1]
		n := min(len(rest), w.size-len(*last))
		*last = append(*last, rest[:n]...)
		rest = rest[n:]
	}
	return len(p), nil
}

// escaper turns a stream of UTF-8 into the inside of a JSON string, where
// encoding/json would need all of it at once, and copy it twice.
type escaper struct {
	out     io.Writer
	escaped []byte
}

func (e *escaper) Write(p []byte) (int, error) {
	escaped := e.escaped[:0]
	for rest := p; len(rest) > 0; rest = rest[1:] {
		plain := plainPrefix(rest)
		escaped = append(escaped, plain...)
		rest = rest[len(plain):]
		if len(rest) == 0 {
			break
		}
		switch b := rest[0]; {
		case b == '"' || b == '\\':
			escaped = append(escaped, '\\', b)
		case b >= ' ':
			escaped = append(escaped, b)
		case b == '\n':
			escaped = append(escaped, `\n`...)
		case b == '\r':
			escaped = append(escaped, `\r`...)
		case b == '\t':
			escaped = append(escaped, `\t`...)
		default:
			escaped = fmt.Appendf(escaped, `\u%04x`, b)
		}
	}
	e.escaped = escaped
	if _, err := e.out.Write(escaped); err != nil {
		return 0, err
	}
	return len(p), nil
}

// digestCode describes code as the server stores it. The result has a digest, and the text only if it
// is short.
func digestCode(stored []byte, binary bool) *entity.Code {
	if binary {
		if decoded, err := base64.StdEncoding.AppendDecode(nil, bytes.TrimSpace(stored)); err == nil {
			stored = decoded
		}
	}
	code := entity.NewCode(stored, binary)
	code.Write = nil
	return code
}
