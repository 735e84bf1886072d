package openwhisk

import (
	"bufio"
	"context"
	"encoding/base64"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"

	"github.com/wskctl/wskctl/pkg/internal/entity"
)

// Download fetches a function, and streams its code to spool as the server stores it, which is in
// base64 if it is binary. The file is emptied before each attempt. Of the returned Exec.Code, only
// Binary is set.
func (c *Client) Download(ctx context.Context, name entity.Name, spool *os.File) (*entity.Live, error) {
	found, err := c.download(ctx, name, func() (io.Writer, error) {
		if _, err := spool.Seek(0, io.SeekStart); err != nil {
			return nil, err
		}
		return spool, spool.Truncate(0)
	})
	return c.toLive(found, entity.Function, name, err)
}

// ErrNotBinary says that a function's code on the server is not base64.
var ErrNotBinary = errors.New("the code is not binary")

// DownloadCode is Download, and also returns the bytes that were uploaded. They can be read for as long as spool is open.
func (c *Client) DownloadCode(ctx context.Context, name entity.Name, spool *os.File) (*entity.Live, *io.SectionReader, error) {
	live, err := c.Download(ctx, name, spool)
	if err != nil {
		return nil, nil, err
	}
	code, err := decodeSpool(spool, live.Exec.Code.Binary)
	return live, code, err
}

// decodeSpool returns the bytes of the code that was just written to spool.
func decodeSpool(spool *os.File, binary bool) (*io.SectionReader, error) {
	storedSize, err := spool.Seek(0, io.SeekCurrent)
	if err != nil {
		return nil, fmt.Errorf("%w: %w", errSpool, err)
	}
	stored := io.NewSectionReader(spool, 0, storedSize)
	if !binary {
		return stored, nil
	}
	// The decoded bytes go after the encoded ones, so that one file serves for both.
	out := bufio.NewWriterSize(spool, pieceSize)
	size, err := io.Copy(out, base64.NewDecoder(base64.StdEncoding, withoutSpace{bufio.NewReaderSize(stored, pieceSize)}))
	if _, isCorrupt := errors.AsType[base64.CorruptInputError](err); isCorrupt || errors.Is(err, io.ErrUnexpectedEOF) {
		return nil, ErrNotBinary
	}
	if err := errors.Join(err, out.Flush()); err != nil {
		return nil, fmt.Errorf("%w: %w", errSpool, err)
	}
	return io.NewSectionReader(spool, storedSize, size), nil
}

// withoutSpace drops the white space that the server allows around base64.
type withoutSpace struct{ r io.Reader }

func (w withoutSpace) Read(p []byte) (int, error) {
	n, err := w.r.Read(p)
	return len(slices.DeleteFunc(p[:n], func(b byte) bool { return b <= ' ' })), err
}

// download calls start before each attempt, for the writer that receives the code.
func (c *Client) download(ctx context.Context, name entity.Name, start func() (io.Writer, error)) (*document, error) {
	var found document
	err := c.Retry(ctx, func() error {
		code, err := start()
		if err != nil {
			return err
		}
		return c.sendAndDecode(ctx, request{path: entityPath(entity.Function, name), code: code}, &found)
	})
	return &found, err
}
