package capture

import (
	"bytes"
	"context"
	"crypto/sha256"
	"fmt"
	"io"
	"os"

	"github.com/wskctl/wskctl/pkg/internal/entity"
	"github.com/wskctl/wskctl/pkg/internal/openwhisk"
)

// Download reads a function without ever holding all of its code in memory. The bytes of the code can be
// read for as long as spool is open, and the function's Exec.Code describes them. If the function has no
// code, both are nil.
func Download(ctx context.Context, client *openwhisk.Client, name entity.Name, spool *os.File) (*entity.Live, *io.SectionReader, error) {
	live, content, err := client.DownloadCode(ctx, name, spool)
	if err != nil {
		return nil, nil, err
	}
	if live.IsSequence() || live.Exec.Image != "" && content.Size() == 0 {
		live.Exec.Code = nil
		return live, nil, nil
	}
	live.Exec.Code, err = describe(content, live.Exec.Code.Binary)
	if err != nil {
		return nil, nil, fmt.Errorf("reading the code of %s: %w", live, err)
	}
	return live, content, nil
}

// describe does for code in a file what entity.NewCode does for code in memory.
func describe(content *io.SectionReader, binary bool) (*entity.Code, error) {
	code := &entity.Code{Binary: binary, Size: content.Size()}
	if binary {
		if digest, err := entity.DigestZip(content, code.Size); err == nil {
			code.Digest = digest
			return code, nil
		}
	}
	hash := sha256.New()
	var text bytes.Buffer
	var copies io.Writer = hash
	if !binary && code.Size <= entity.MaxTextSize {
		copies = io.MultiWriter(hash, &text)
	}
	_, err := io.Copy(copies, io.NewSectionReader(content, 0, code.Size))
	code.Digest = entity.DigestBytes([sha256.Size]byte(hash.Sum(nil)))
	code.Text = text.String()
	return code, err
}
