package npm

import (
	"errors"
	"io/fs"
	"maps"
	"path"
	"slices"
	"strings"
	"sync"

	"github.com/wskctl/wskctl/pkg/internal/bundle/node"
	"github.com/wskctl/wskctl/pkg/internal/source/tree"
)

// Overlay is a project's files with the installed packages in their node_modules. The files stay as they
// are, so one revision's packages never mix with another's. It is safe for concurrent use.
//
// A directory that only the overlay has can be listed with fs.ReadDir, but cannot be opened.
type Overlay struct {
	base fs.FS

	mu sync.RWMutex
	// mounts has what takes the place of a path and of all below it, unless a deeper mount does.
	mounts map[string]mount
	// children has, for each directory, the names of the mounts in it and of the directories that lead to them.
	children map[string]map[string]bool
}

// mount is a package, a link, or else an empty directory.
type mount struct {
	files    fs.FS
	programs []string
	target   string
}

// NewOverlay returns an overlay that has no packages yet.
func NewOverlay(base fs.FS) *Overlay {
	return &Overlay{base: base, mounts: map[string]mount{}, children: map[string]map[string]bool{}}
}

func (o *Overlay) add(plan Plan, filesOf func(Package) fs.FS) {
	o.mu.Lock()
	defer o.mu.Unlock()
	for _, dir := range plan.Emptied {
		o.mount(dir, mount{})
	}
	for _, p := range plan.Packages {
		o.mount(p.Dir, mount{files: filesOf(p), programs: p.Programs})
	}
	for dir, target := range plan.Links {
		o.mount(dir, mount{target: target})
	}
}

func (o *Overlay) mount(dir string, m mount) {
	o.mounts[dir] = m
	for ; node.IsInstalled(dir); dir = path.Dir(dir) {
		parent := path.Dir(dir)
		if o.children[parent] == nil {
			o.children[parent] = map[string]bool{}
		}
		o.children[parent][path.Base(dir)] = true
	}
}

// location is where a path of the overlay leads.
type location struct {
	// mount has the project's files if the path is in none.
	mount
	// inner is the path in the mount.
	inner string
	// isAdded says that the overlay has a directory or a link there, whatever the mount has.
	isAdded  bool
	children []string
}

// locate follows the overlay's own links, except one at the end of the path if it is told not to.
func (o *Overlay) locate(name string, followLast bool) (location, error) {
	if !fs.ValidPath(name) {
		return location{}, &fs.PathError{Op: "open", Path: name, Err: fs.ErrInvalid}
	}
	o.mu.RLock()
	defer o.mu.RUnlock()
	for {
		at := o.innermost(name)
		if at.target == "" || at.inner == "." && !followLast {
			at.isAdded = o.children[path.Dir(name)][path.Base(name)]
			at.children = slices.Collect(maps.Keys(o.children[name]))
			return at, nil
		}
		// No link leads into a node_modules, so the path has one fewer each time.
		name = path.Join(at.target, at.inner)
	}
}

func (o *Overlay) innermost(name string) location {
	for dir := name; node.IsInstalled(dir); dir = path.Dir(dir) {
		if m, found := o.mounts[dir]; found {
			return location{mount: m, inner: path.Join(".", name[len(dir):])}
		}
	}
	return location{mount: mount{files: o.base}, inner: name}
}

// Open implements fs.FS.
func (o *Overlay) Open(name string) (fs.File, error) {
	at, err := o.locate(name, true)
	switch {
	case err != nil:
		return nil, err
	case at.files == nil:
		return nil, notExist(name)
	}
	return at.files.Open(at.inner)
}

// Stat implements fs.StatFS.
func (o *Overlay) Stat(name string) (fs.FileInfo, error) { return o.stat(name, true, fs.Stat) }

// Lstat implements fs.ReadLinkFS.
func (o *Overlay) Lstat(name string) (fs.FileInfo, error) { return o.stat(name, false, fs.Lstat) }

func (o *Overlay) stat(name string, follow bool, stat func(fs.FS, string) (fs.FileInfo, error)) (fs.FileInfo, error) {
	at, err := o.locate(name, follow)
	switch {
	case err != nil:
		return nil, err
	case at.target != "":
		return tree.FileInfo{Base: path.Base(name), FileMode: fs.ModeSymlink | 0o777}, nil
	case at.isAdded:
		return tree.FileInfo{Base: path.Base(name), FileMode: fs.ModeDir | 0o755}, nil
	case at.files == nil:
		return nil, notExist(name)
	}
	info, err := stat(at.files, at.inner)
	if err == nil && slices.Contains(at.programs, at.inner) {
		return tree.FileInfo{Base: info.Name(), Length: info.Size(), FileMode: info.Mode() | 0o111}, nil
	}
	return info, err
}

// ReadLink implements fs.ReadLinkFS.
func (o *Overlay) ReadLink(name string) (string, error) {
	at, err := o.locate(name, false)
	switch {
	case err != nil:
		return "", err
	case at.target != "":
		return tree.Rel(path.Dir(name), at.target), nil
	case at.files == nil:
		return "", notExist(name)
	}
	return fs.ReadLink(at.files, at.inner)
}

// ReadDir implements fs.ReadDirFS.
func (o *Overlay) ReadDir(name string) (entries []fs.DirEntry, err error) {
	at, err := o.locate(name, true)
	if err != nil {
		return nil, err
	}
	err = notExist(name)
	if at.files != nil {
		entries, err = fs.ReadDir(at.files, at.inner)
	}
	if err != nil && (!at.isAdded || !errors.Is(err, fs.ErrNotExist)) {
		return nil, err
	}
	entries = slices.DeleteFunc(entries, func(e fs.DirEntry) bool { return slices.Contains(at.children, e.Name()) })
	for _, child := range at.children {
		info, err := o.Lstat(path.Join(name, child))
		if err != nil {
			return nil, err
		}
		entries = append(entries, fs.FileInfoToDirEntry(info))
	}
	slices.SortFunc(entries, func(a, b fs.DirEntry) int { return strings.Compare(a.Name(), b.Name()) })
	return entries, nil
}

func notExist(name string) error { return &fs.PathError{Op: "open", Path: name, Err: fs.ErrNotExist} }
