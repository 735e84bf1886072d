package diskcache

import (
	"cmp"
	"errors"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
)

// blockSize is what a file system takes for a directory, and at most adds to the size of a file.
const blockSize = 4 << 10

// Writer adds the files of an entry. It makes only files and directories, so no path can lead out of it.
type Writer struct {
	dir  string
	grow func(bytes int64) error
}

// WriteFile writes size bytes as a file, in place of any earlier one of that name. It takes the room
// before it reads them. The name must be valid for an fs.FS.
func (w *Writer) WriteFile(name string, mode fs.FileMode, size int64, contents io.Reader) error {
	local, err := filepath.Localize(name)
	if err != nil {
		return &fs.PathError{Op: "create", Path: name, Err: fs.ErrInvalid}
	}
	if err := cmp.Or(w.grow(size), w.grow(blockSize)); err != nil {
		return err
	}
	if err := w.makeDirectory(path.Dir(name)); err != nil {
		return err
	}
	file, err := os.OpenFile(filepath.Join(w.dir, local), os.O_WRONLY|os.O_CREATE|os.O_TRUNC, mode)
	if err != nil {
		return err
	}
	_, err = io.CopyN(file, contents, size)
	return cmp.Or(err, file.Close())
}

// makeDirectory is os.MkdirAll, but takes room for each directory that it makes.
func (w *Writer) makeDirectory(name string) error {
	dir := filepath.Join(w.dir, filepath.FromSlash(name))
	if _, err := os.Lstat(dir); !errors.Is(err, fs.ErrNotExist) || name == "." {
		return err
	}
	if err := w.makeDirectory(path.Dir(name)); err != nil {
		return err
	}
	if err := w.grow(blockSize); err != nil {
		return err
	}
	return os.Mkdir(dir, 0o700)
}
