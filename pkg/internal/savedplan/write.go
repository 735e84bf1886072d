package savedplan

import (
	"archive/zip"
	"bufio"
	"context"
	"crypto/hmac"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"hash"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/wskctl/wskctl/pkg/internal/diag"
	"github.com/wskctl/wskctl/pkg/internal/entity"
	"github.com/wskctl/wskctl/pkg/internal/stored"
)

// A file is a line with stored.PlanMagic, the format and the key's fingerprint; a zip archive; and a line with
// trailerStart and the HMAC of all that comes before that line.
const (
	trailerStart = "\nhmac-sha256 "
	trailerSize  = len(trailerStart) + 2*sha256.Size + 1
	documentPath = "plan.json"
)

// These are the limits on a saved plan.
const (
	MaxSize         = 4 << 30
	MaxDocumentSize = 128 << 20
)

// WriteFile saves a plan with the code that it sends. The file appears whole or not at all.
func WriteFile(ctx context.Context, path string, key entity.Key, document Document, code []*entity.Code) error {
	if err := checkDestination(path); err != nil {
		return err
	}
	file, err := os.CreateTemp(filepath.Dir(path), ".wskctl-plan-")
	if err != nil {
		return fmt.Errorf("saving the plan as %s: %w", path, withoutPath(err))
	}
	defer os.Remove(file.Name())
	err = errors.Join(write(ctx, file, key, document, code), file.Close())
	if err == nil {
		err = os.Rename(file.Name(), path)
	}
	if err != nil {
		return fmt.Errorf("saving the plan as %s: %w", path, err)
	}
	return nil
}

// checkDestination returns an error if a plan cannot be saved at the path, or would replace something other than an earlier plan.
func checkDestination(path string) error {
	info, err := os.Stat(path)
	if errors.Is(err, fs.ErrNotExist) {
		info, err = os.Stat(filepath.Dir(path))
		if err == nil && info.IsDir() {
			return nil
		}
		return diag.Wrap(fmt.Errorf("there is no directory %s to save the plan in", filepath.Dir(path)), diag.MissingFile,
			diag.Alternative{Text: "create it"})
	}
	if err != nil {
		return fmt.Errorf("saving the plan as %s: %w", path, withoutPath(err))
	}
	if info.Mode().IsRegular() && (info.Size() == 0 || isPlan(path)) {
		return nil
	}
	return invalid("choose another name", "%s exists and is not a saved plan", path)
}

func write(ctx context.Context, w io.Writer, key entity.Key, document Document, code []*entity.Code) error {
	out := bufio.NewWriter(w)
	mac := newMAC(key)
	signed := &limitedWriter{w: io.MultiWriter(out, mac), left: MaxSize - int64(trailerSize)}
	headerSize, err := fmt.Fprintf(signed, "%s%d %s\n", stored.PlanMagic, Format, key.Fingerprint())
	if err != nil {
		return err
	}
	archive := zip.NewWriter(signed)
	archive.SetOffset(int64(headerSize))
	document.Code = map[string]CodeFile{}
	for _, c := range code {
		if _, isSaved := document.Code[c.Digest]; isSaved {
			continue
		}
		document.Code[c.Digest], err = writeCode(ctx, archive, fmt.Sprintf("code/%d", len(document.Code)+1), c)
		if err != nil {
			return fmt.Errorf("packing the code: %w", err)
		}
	}
	if err := writeDocument(archive, document); err != nil {
		return err
	}
	if err := archive.Close(); err != nil {
		return err
	}
	fmt.Fprintf(out, "%s%x\n", trailerStart, mac.Sum(nil))
	return out.Flush()
}

// writeCode does not compress, so that the code can later be read straight from its place in the file.
func writeCode(ctx context.Context, archive *zip.Writer, path string, code *entity.Code) (CodeFile, error) {
	if err := context.Cause(ctx); err != nil {
		return CodeFile{}, err
	}
	w, err := archive.CreateHeader(&zip.FileHeader{Name: path, Method: zip.Store})
	if err != nil {
		return CodeFile{}, err
	}
	sum := sha256.New()
	err = code.Write(ctx, io.MultiWriter(w, sum))
	return CodeFile{Path: path, SHA256: hex.EncodeToString(sum.Sum(nil)), Shown: code.Text != ""}, err
}

// writeDocument does not compress either, so that a scanner for secrets can see into the file.
func writeDocument(archive *zip.Writer, document Document) error {
	w, err := archive.CreateHeader(&zip.FileHeader{Name: documentPath, Method: zip.Store})
	if err != nil {
		return err
	}
	encoder := json.NewEncoder(&limitedWriter{w: w, left: MaxDocumentSize})
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	return encoder.Encode(document)
}

// newMAC cannot give the HMAC of anything in a mark, since those messages start with another word.
func newMAC(key entity.Key) hash.Hash { return hmac.New(sha256.New, []byte(key)) }

// limitedWriter fails where a plan would grow too large to be read.
type limitedWriter struct {
	w    io.Writer
	left int64
}

func (l *limitedWriter) Write(p []byte) (int, error) {
	l.left -= int64(len(p))
	if l.left < 0 {
		return 0, tooLarge("it would be")
	}
	return l.w.Write(p)
}
