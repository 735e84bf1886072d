package openwhisk

import (
	"archive/zip"
	"context"
	"errors"
	"fmt"
	"os"

	"github.com/wskctl/wskctl/pkg/internal/entity"
)

// ErrNotArchive says that a function's code on the server is not a zip or a jar.
var ErrNotArchive = errors.New("the code is not an archive")

// TempFile creates a file for a function's code. The caller removes it.
func (c *Client) TempFile() (*os.File, error) {
	file, err := os.CreateTemp(c.options.TempDir, "wskctl-code-")
	if err != nil {
		return nil, fmt.Errorf("%w: %w", errSpool, err)
	}
	return file, nil
}

// DownloadArchive fetches the code of a function into a temporary file, which closing the archive removes.
func (c *Client) DownloadArchive(ctx context.Context, name entity.Name) (*entity.Archive, error) {
	file, err := c.TempFile()
	if err != nil {
		return nil, err
	}
	spool := temporaryFile{file}
	archive, err := c.downloadArchive(ctx, name, file)
	if err != nil {
		return nil, errors.Join(err, spool.Close())
	}
	archive.Source = spool
	return archive, nil
}

func (c *Client) downloadArchive(ctx context.Context, name entity.Name, spool *os.File) (*entity.Archive, error) {
	_, code, err := c.DownloadCode(ctx, name, spool)
	if errors.Is(err, ErrNotBinary) {
		return nil, ErrNotArchive
	} else if err != nil {
		return nil, err
	}
	archive, err := entity.ReadZip(code, code.Size())
	if errors.Is(err, zip.ErrFormat) {
		return nil, ErrNotArchive
	}
	return archive, err
}

// temporaryFile is a file that is removed when it is closed.
type temporaryFile struct{ *os.File }

func (f temporaryFile) Close() error { return errors.Join(f.File.Close(), os.Remove(f.Name())) }
