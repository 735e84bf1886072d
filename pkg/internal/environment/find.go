package environment

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"syscall"

	"github.com/wskctl/wskctl/pkg/internal/diag"
	"github.com/wskctl/wskctl/pkg/internal/manifest"
	"github.com/wskctl/wskctl/pkg/internal/source/tree"
)

// FileName is the name of the file in a project's directory.
const FileName = manifest.ConfigFile

// Find returns the file that applies to the project at a path. That is the one in the project's
// directory, else the one in the current directory if it names the path, else the zero File.
func Find(path, home string) (File, error) {
	directory := path
	if info, err := os.Stat(path); err == nil && !info.IsDir() {
		directory = filepath.Dir(path)
	}
	file, err := read(directory, home)
	if file.Name != "" || isSameFile(directory, ".") {
		return file, err
	}
	// A broken file may be one that names the path, so its errors stop the run.
	file, err = read(".", home)
	namesPath := func(e Environment) bool { return isSameFile(e.Path, path) || isSameFile(e.Path, directory) }
	if err == nil && !slices.ContainsFunc(file.all(), namesPath) {
		return File{}, nil
	}
	return file, err
}

// read returns the file in a directory, or the zero File if there is none.
func read(directory, home string) (File, error) {
	var diags diag.List
	name := filepath.Join(directory, FileName)
	if !exists(name) {
		// To pass over this one would turn off the safeguards that it declares.
		misnamed := filepath.Join(directory, "wskctl.config.yml")
		if !exists(misnamed) {
			return File{}, nil
		}
		diags.Errorf(diag.SkippedFile, diag.Position{File: misnamed}, "the file is not read under this name").Advisef("rename it to %s", FileName)
		return File{Name: misnamed}, diags.Err()
	}
	data, err := ReadRegularFile(name)
	if err != nil {
		diags.Errorf(diag.Unreadable, diag.Position{File: name}, "cannot be read: %v", err)
		return File{Name: name}, diags.Err()
	}
	return Parse(name, data, home)
}

// ReadRegularFile reads a regular file of bounded size, since a repository can name a device or a pipe.
func ReadRegularFile(name string) ([]byte, error) {
	contents, err := tree.Tree{FS: os.DirFS(filepath.Dir(name))}.Open(filepath.Base(name))
	if err != nil {
		return nil, tree.Cause(err)
	}
	defer contents.Close()
	data, err := io.ReadAll(io.LimitReader(contents, manifest.MaxFileSize+1))
	if len(data) > manifest.MaxFileSize {
		return nil, fmt.Errorf("it is larger than %d MiB", manifest.MaxFileSize>>20)
	}
	return data, err
}

// exists reports whether there may be anything at a path, even a broken link.
func exists(path string) bool {
	_, err := os.Lstat(path)
	return !errors.Is(err, fs.ErrNotExist) && !errors.Is(err, syscall.ENOTDIR)
}

func isSameFile(a, b string) bool {
	first, firstErr := os.Stat(a)
	second, secondErr := os.Stat(b)
	return firstErr == nil && secondErr == nil && os.SameFile(first, second)
}
