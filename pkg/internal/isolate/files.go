package isolate

import (
	"context"
	"errors"
	"io"
	"io/fs"

	"github.com/wskctl/wskctl/pkg/internal/source/tree"
)

// chunkSize is how much of a file one answer has. A shorter chunk is the last.
const chunkSize = 1 << 20

// maxPathLength is that of Linux.
const maxPathLength = 4096

// answer looks at the files on behalf of a child.
func (s *Session) answer(ctx context.Context, q question) (a answer) {
	var infos []fs.FileInfo
	var err error
	switch q.Operation {
	case opStat:
		infos = make([]fs.FileInfo, 1)
		infos[0], err = fs.Stat(s.files, q.Path)
	case opLstat:
		infos = make([]fs.FileInfo, 1)
		infos[0], err = fs.Lstat(s.files, q.Path)
	case opReadLink:
		var target string
		target, err = fs.ReadLink(s.files, q.Path)
		a.Data = []byte(target)
	case opReadDir:
		infos, err = listDirectory(s.files, q.Path)
	case opRead:
		a.Data, err = readChunk(s.files, q.Path, q.Offset)
	case opIsSecret:
		a.IsSecret = s.bundler.IsSecret(ctx, q.Path)
	}
	if err != nil {
		return answer{Error: tree.Cause(err).Error(), NotExist: errors.Is(err, fs.ErrNotExist)}
	}
	// Sizes are left out. No job needs them, and that of a directory differs between checkouts.
	for _, info := range infos {
		a.Infos = append(a.Infos, tree.FileInfo{Base: info.Name(), FileMode: info.Mode().Type()})
	}
	return a
}

func listDirectory(files fs.FS, dir string) (infos []fs.FileInfo, err error) {
	entries, err := fs.ReadDir(files, dir)
	for _, e := range entries {
		infos = append(infos, tree.FileInfo{Base: e.Name(), FileMode: e.Type()})
	}
	return infos, err
}

func readChunk(files fs.FS, name string, offset int64) ([]byte, error) {
	file, err := tree.Tree{FS: files}.Open(name)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	random, ok := file.(io.ReaderAt)
	if !ok {
		return nil, errors.ErrUnsupported
	}
	return io.ReadAll(io.NewSectionReader(random, offset, chunkSize))
}

// parentFS is the child's view of the files.
type parentFS struct{ ask func(question) answer }

func (p parentFS) call(q question) (answer, error) {
	if !fs.ValidPath(q.Path) || len(q.Path) > maxPathLength {
		return answer{}, &fs.PathError{Op: "open", Path: q.Path, Err: fs.ErrInvalid}
	}
	switch a := p.ask(q); {
	case a.NotExist:
		return a, &fs.PathError{Op: "open", Path: q.Path, Err: fs.ErrNotExist}
	case a.Error != "":
		return a, &fs.PathError{Op: "open", Path: q.Path, Err: errors.New(a.Error)}
	default:
		return a, nil
	}
}

func (p parentFS) info(op operation, name string) (fs.FileInfo, error) {
	a, err := p.call(question{Operation: op, Path: name})
	if err != nil {
		return nil, err
	}
	return a.Infos[0], nil
}

// Stat implements fs.StatFS.
func (p parentFS) Stat(name string) (fs.FileInfo, error) { return p.info(opStat, name) }

// Lstat implements fs.ReadLinkFS.
func (p parentFS) Lstat(name string) (fs.FileInfo, error) { return p.info(opLstat, name) }

// ReadLink implements fs.ReadLinkFS.
func (p parentFS) ReadLink(name string) (string, error) {
	a, err := p.call(question{Operation: opReadLink, Path: name})
	return string(a.Data), err
}

// ReadDir implements fs.ReadDirFS.
func (p parentFS) ReadDir(name string) (entries []fs.DirEntry, err error) {
	a, err := p.call(question{Operation: opReadDir, Path: name})
	for _, info := range a.Infos {
		entries = append(entries, fs.FileInfoToDirEntry(info))
	}
	return entries, err
}

// Open implements fs.FS, for regular files.
func (p parentFS) Open(name string) (fs.File, error) {
	file := &parentFile{files: p, name: name}
	if err := file.fetch(); err != nil {
		return nil, err
	}
	return file, nil
}

func (p parentFS) isSecret(_ context.Context, name string) bool {
	a, err := p.call(question{Operation: opIsSecret, Path: name})
	return err != nil || a.IsSecret
}

type parentFile struct {
	files parentFS
	name  string
	// unread is the rest of the latest chunk, and offset is where the next one starts.
	unread []byte
	offset int64
	isLast bool
}

func (f *parentFile) fetch() error {
	a, err := f.files.call(question{Operation: opRead, Path: f.name, Offset: f.offset})
	if err != nil {
		return err
	}
	f.unread = a.Data
	f.offset += int64(len(a.Data))
	f.isLast = len(a.Data) < chunkSize
	return nil
}

func (f *parentFile) Read(p []byte) (int, error) {
	for len(f.unread) == 0 {
		if f.isLast {
			return 0, io.EOF
		}
		if err := f.fetch(); err != nil {
			return 0, err
		}
	}
	n := copy(p, f.unread)
	f.unread = f.unread[n:]
	return n, nil
}

func (f *parentFile) Stat() (fs.FileInfo, error) { return f.files.Stat(f.name) }

func (*parentFile) Close() error { return nil }
