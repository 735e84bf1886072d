package history

import (
	"context"
	"crypto/sha256"
	"errors"
	"io"
	"os"
	"strings"
	"sync"

	"github.com/wskctl/wskctl/pkg/internal/entity"
	"github.com/wskctl/wskctl/pkg/internal/openwhisk"
)

// ErrNoCode says that code cannot be found, or is not what its digest says.
var ErrNoCode = errors.New("the code is neither on the server nor in the history")

// Spool keeps code in temporary files, by digest, so that its size does not count
// against memory. The zero value is ready to use, and it is safe for concurrent use.
type Spool struct {
	mu    sync.Mutex
	files map[string]spooledFile
}

type spooledFile struct {
	path string
	size int64
}

// add keeps what fill writes, if that has the digest. It does not call fill for code that it has.
func (s *Spool) add(client *openwhisk.Client, digest string, fill func(io.Writer) error) error {
	if _, found := s.find(digest); found {
		return nil
	}
	file, err := client.TempFile()
	if err != nil {
		return err
	}
	size, err := fillAndVerify(file, digest, fill)
	if err := errors.Join(err, file.Close()); err != nil {
		_ = os.Remove(file.Name())
		return err
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.files == nil {
		s.files = map[string]spooledFile{}
	}
	s.files[digest] = spooledFile{file.Name(), size}
	return nil
}

func fillAndVerify(file *os.File, digest string, fill func(io.Writer) error) (size int64, err error) {
	hash := sha256.New()
	if err := fill(io.MultiWriter(file, hash)); err != nil {
		return 0, err
	}
	size, err = file.Seek(0, io.SeekCurrent)
	if err != nil {
		return 0, err
	}
	found := entity.DigestBytes([sha256.Size]byte(hash.Sum(nil)))
	if !strings.HasPrefix(digest, "sha256:") {
		found, _ = entity.DigestZip(file, size) // What is no archive has another digest in any case.
	}
	if found != digest {
		return 0, ErrNoCode
	}
	return size, nil
}

// Size returns the size of the code, and whether the spool has it.
func (s *Spool) Size(digest string) (int64, bool) {
	file, found := s.find(digest)
	return file.size, found
}

func (s *Spool) find(digest string) (spooledFile, bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	file, found := s.files[digest]
	return file, found
}

// read calls use with the code.
func (s *Spool) read(digest string, use func(*io.SectionReader) error) error {
	spooled, found := s.find(digest)
	if !found {
		return ErrNoCode
	}
	file, err := os.Open(spooled.path)
	if err != nil {
		return err
	}
	defer file.Close()
	return use(io.NewSectionReader(file, 0, spooled.size))
}

// Copy writes the code to w.
func (s *Spool) Copy(w io.Writer, digest string) error {
	return s.read(digest, func(code *io.SectionReader) error {
		_, err := io.Copy(w, code)
		return err
	})
}

// Clear removes the files. The spool can be used again.
func (s *Spool) Clear() {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, file := range s.files {
		_ = os.Remove(file.path) // A temporary file that stays does no harm to the run.
	}
	clear(s.files)
}

// download calls use with the code of a function, which it keeps in a temporary file for that long.
func download(ctx context.Context, client *openwhisk.Client, name entity.Name, use func(*io.SectionReader) error) error {
	file, err := client.TempFile()
	if err != nil {
		return err
	}
	defer os.Remove(file.Name())
	defer file.Close()
	_, code, err := client.DownloadCode(ctx, name, file)
	if err != nil {
		return err
	}
	return use(code)
}
