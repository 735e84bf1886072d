package savedplan

import (
	"archive/zip"
	"context"
	"crypto/hmac"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"strconv"
	"strings"

	"github.com/wskctl/wskctl/pkg/internal/diag"
	"github.com/wskctl/wskctl/pkg/internal/entity"
	"github.com/wskctl/wskctl/pkg/internal/stored"
)

// maxHeaderSize is how much of a file is looked at to find its first line.
const maxHeaderSize = 128

// File is a saved plan whose HMAC has been verified. It keeps no file open.
type File struct {
	Document
	// Desired has the restored entities, in the order of the document's. Their
	// secrets are missing, and their code is read from the file when it is sent.
	Desired []*entity.Entity

	path string
	// code has the place of each file of code, by the code's digest.
	code map[string]section
}

type section struct{ offset, size int64 }

// ReadFile reads a plan that was saved under the key. It parses nothing but the first line until the HMAC is verified.
func ReadFile(ctx context.Context, path string, key entity.Key) (*File, error) {
	info, err := os.Stat(path)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return nil, diag.Wrap(fmt.Errorf("the saved plan %s does not exist", path), diag.MissingFile, diag.Alternative{Text: "correct the path"})
	case err != nil:
		return nil, unreadable(path, err)
	case !info.Mode().IsRegular():
		return nil, invalid("name the file that the plan was saved as", "%s is not a regular file, and so no saved plan", path)
	case info.Size() > MaxSize:
		return nil, tooLarge(path + " is")
	}
	contents, err := os.Open(path)
	if err != nil {
		return nil, unreadable(path, err)
	}
	defer contents.Close()
	signed, err := verify(ctx, path, io.NewSectionReader(contents, 0, info.Size()), key)
	if err != nil {
		return nil, err
	}
	f := &File{path: path, code: map[string]section{}}
	if err := f.readArchive(ctx, signed); err != nil {
		return nil, damaged(path, err)
	}
	return f, nil
}

// isPlan reports whether a file starts as a saved plan does.
func isPlan(path string) bool {
	file, err := os.Open(path)
	if err != nil {
		return false
	}
	defer file.Close()
	return readHeader(file) != nil
}

func unreadable(path string, err error) error {
	return diag.Wrap(fmt.Errorf("reading the saved plan %s: %w", path, withoutPath(err)), diag.Unreadable)
}

// readHeader returns the words of the first line after the magic, or nil if it lacks that.
func readHeader(contents io.ReaderAt) []string {
	start := make([]byte, maxHeaderSize)
	n, _ := contents.ReadAt(start, 0) // A short file is judged by what it has.
	line, _, _ := strings.Cut(string(start[:n]), "\n")
	rest, found := strings.CutPrefix(line, stored.PlanMagic)
	if !found {
		return nil
	}
	return strings.Split(rest, " ")
}

// verify returns the part of a file that its HMAC covers.
func verify(ctx context.Context, path string, contents *io.SectionReader, key entity.Key) (*io.SectionReader, error) {
	header := readHeader(contents)
	if header == nil {
		return nil, invalid("name the file that the plan was saved as, and copy it only as a binary file", "%s is not a saved plan", path)
	}
	if format, _ := strconv.Atoi(header[0]); format > Format {
		return nil, invalid("upgrade wskctl, or make a new plan with this one",
			"the saved plan %s has the format %d, and this wskctl reads only up to %d", path, format, Format)
	}
	signed := io.NewSectionReader(contents, 0, max(contents.Size()-int64(trailerSize), 0))
	trailer := make([]byte, trailerSize)
	if _, err := contents.ReadAt(trailer, signed.Size()); err != nil || !strings.HasPrefix(string(trailer), trailerStart) {
		return nil, damaged(path, errors.New("its end is cut off or changed"))
	}
	if len(header) == 2 && len(header[1]) == len(key.Fingerprint()) && header[1] != key.Fingerprint() {
		return nil, diag.Wrap(fmt.Errorf("the saved plan %s was made with another key", path), diag.WrongTarget,
			diag.Alternative{Text: "use the key that it was made with"}, diag.Alternative{Text: "make a new plan"})
	}
	mac := newMAC(key)
	if _, err := io.Copy(mac, interruptible{ctx, signed}); err != nil {
		return nil, unreadable(path, err)
	}
	if !hmac.Equal(trailer, fmt.Appendf(nil, "%s%x\n", trailerStart, mac.Sum(nil))) {
		return nil, damaged(path, errors.New("it has been changed since it was saved"))
	}
	return signed, nil
}

// interruptible is a reader that fails once its context has ended.
type interruptible struct {
	ctx context.Context
	r   io.Reader
}

func (i interruptible) Read(p []byte) (int, error) {
	if err := context.Cause(i.ctx); err != nil {
		return 0, err
	}
	return i.r.Read(p)
}

func (f *File) readArchive(ctx context.Context, signed *io.SectionReader) error {
	archive, err := zip.NewReader(signed, signed.Size())
	if err != nil {
		return err
	}
	sections := map[string]section{}
	for _, file := range archive.File {
		offset, err := file.DataOffset()
		if err != nil {
			return err
		}
		if file.Method != zip.Store || file.UncompressedSize64 > uint64(signed.Size()) {
			return fmt.Errorf("%q is compressed", file.Name)
		}
		sections[file.Name] = section{offset, int64(file.UncompressedSize64)}
	}
	document := sections[documentPath]
	if document.size > MaxDocumentSize {
		return tooLarge(documentPath + " is")
	}
	if err := json.NewDecoder(io.NewSectionReader(signed, document.offset, document.size)).Decode(&f.Document); err != nil {
		return fmt.Errorf("reading %s: %w", documentPath, err)
	}
	for digest, file := range f.Code {
		place, found := sections[file.Path]
		if !found {
			return fmt.Errorf("it lacks %q", file.Path)
		}
		f.code[digest] = place
	}
	return f.restoreEntities(ctx)
}

func (f *File) restoreEntities(ctx context.Context) error {
	// An empty plan that prunes would delete the whole project.
	if len(f.Entities) == 0 || f.Project == "" {
		return errors.New("it declares no project")
	}
	declared := map[entity.Name]bool{}
	for _, saved := range f.Entities {
		e, err := saved.Restore(f.writeCode)
		if err != nil {
			return err
		}
		if declared[e.Name] {
			return fmt.Errorf("it declares %s twice", e)
		}
		declared[e.Name] = true
		if err := f.describeCode(ctx, e.Exec.Code); err != nil {
			return err
		}
		f.Desired = append(f.Desired, e)
	}
	return nil
}

// describeCode gives saved code its exact size, and the text that a plan shows. The code may be nil.
func (f *File) describeCode(ctx context.Context, code *entity.Code) error {
	if code == nil || code.Digest == "" {
		return nil
	}
	place, isSaved := f.code[code.Digest]
	if !isSaved {
		return nil
	}
	code.Size = place.size
	if !f.Code[code.Digest].Shown || code.Size > entity.MaxTextSize {
		return nil
	}
	var text strings.Builder
	err := code.Write(ctx, &text)
	code.Text = text.String()
	return err
}

// writeCode checks the bytes as it copies them, because the file may have been replaced since it was verified.
func (f *File) writeCode(ctx context.Context, code stored.Code, w io.Writer) error {
	place, isSaved := f.code[code.Digest]
	if !isSaved {
		return diag.Advise(errors.New("the saved plan lacks the code, as the server had it then"), "make a new plan")
	}
	contents, err := os.Open(f.path)
	if err != nil {
		return unreadable(f.path, err)
	}
	defer contents.Close()
	sum := sha256.New()
	if _, err := io.Copy(io.MultiWriter(w, sum), interruptible{ctx, io.NewSectionReader(contents, place.offset, place.size)}); err != nil {
		return err
	}
	if hex.EncodeToString(sum.Sum(nil)) != f.Code[code.Digest].SHA256 {
		return diag.Advise(fmt.Errorf("%s has changed since it was read", f.path), "make a new plan")
	}
	return nil
}
