package bundle

import (
	"context"
	"fmt"
	"io/fs"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/wskctl/wskctl/pkg/internal/entity"
	"github.com/wskctl/wskctl/pkg/internal/source/tree"
)

// These bound the work spent on a path that points to the wrong directory.
const (
	maxArchiveFiles = 200_000
	maxArchiveSize  = 2 << 30
)

// selection collects the files of one archive.
type selection struct {
	*Bundler
	result *Result
	local  Local
	// root is the directory that becomes the archive.
	root location
	// rules say which files below the root are left out.
	rules excludeRules

	members   map[string]*member // the keys are paths in the archive
	size      int64
	overLimit bool
}

// readArchive selects and digests the files of a directory, or of a file with includes.
func (b *Bundler) readArchive(ctx context.Context, local Local, at location, result *Result) {
	b.selectFiles(ctx, local, at, result).pack(ctx)
}

func (b *Bundler) selectFiles(ctx context.Context, local Local, at location, result *Result) *selection {
	s := &selection{Bundler: b, result: result, local: local, root: at, members: map[string]*member{}}
	if result.Directory {
		s.rules = s.excludeRules()
		s.walk(ctx, fieldPath, at.resolved, s.rules.keeps, func(file, rel string) { s.add(fieldPath, file, rel) })
	} else {
		s.root = location{path: path.Dir(at.path), resolved: path.Dir(at.resolved)}
		s.add(fieldPath, at.resolved, path.Base(at.path))
	}
	for i, include := range local.Include {
		s.include(ctx, fmt.Sprintf("include[%d]", i), include)
	}
	if local.FollowLinks {
		s.followLinks(ctx)
	}
	return s
}

// pack digests the selected files, and makes them the result's code.
func (s *selection) pack(ctx context.Context) {
	b := s.Bundler
	result := s.result
	if err := ctx.Err(); err != nil {
		result.fail(fieldPath, err)
	}
	members := slices.SortedFunc(maps.Values(s.members), func(a, b *member) int { return strings.Compare(a.name, b.name) })
	if s.local.UnwrapSingleFile && len(members) == 1 && !result.failed() {
		s.unwrap(ctx, members[0])
		return
	}
	s.check(members)
	if result.failed() {
		return
	}
	code, err := b.zipCode(ctx, members)
	if err != nil {
		result.fail(fieldPath, err)
		return
	}
	result.Code = code
	code.Open = func() (*entity.Archive, error) { return b.openMembers(members), nil }
}

// unwrap sends an archive's only file by itself.
func (s *selection) unwrap(ctx context.Context, m *member) {
	file, err := s.locate(Local{}, m.file)
	if err != nil {
		s.result.fail(m.field, err)
		return
	}
	s.checkFile(ctx, Local{}, file, s.result)
	if !s.result.failed() {
		s.readSingleFile(ctx, file, s.result)
	}
}

// pathFilter says whether a file or a directory is wanted, given its path below the root of a walk.
type pathFilter func(rel string, isDir bool) bool

// walk visits the wanted files below dir, and enters only the wanted directories. It follows no
// symbolic link, and skips files that hold secrets.
func (s *selection) walk(ctx context.Context, field, dir string, wanted pathFilter, visit func(file, rel string)) {
	// The function reports its errors itself, so WalkDir has none to return.
	_ = fs.WalkDir(s.FS, dir, func(file string, entry fs.DirEntry, err error) error {
		rel := strings.TrimPrefix(file, dir+"/")
		switch {
		case s.overLimit || ctx.Err() != nil:
			return fs.SkipAll
		case err != nil:
			s.result.fail(field, readError(s.tree.Name(file), err))
		case file == dir:
		case s.skipsName(entry.Name()) || !wanted(rel, entry.IsDir()):
			if entry.IsDir() {
				return fs.SkipDir
			}
		case !entry.IsDir() && (!entry.Type().IsRegular() || !s.IsSecret(ctx, file)):
			visit(file, rel)
		}
		return nil
	})
}

// skipsName reports whether files and directories with a name are left out at every level.
func (s *selection) skipsName(name string) bool {
	return isPrivateName(name) || s.local.SkipTemporaryFiles && tree.IsTemporary(name) || tree.MatchesAny(name, s.local.SkipNames)
}

// isPrivateName reports whether a name is that of git's directory or of an env file, which are never uploaded.
func isPrivateName(name string) bool { return name == ".git" || strings.HasPrefix(name, ".env") }

// add puts a file in the archive under a name.
func (s *selection) add(field, file, name string) {
	if other, taken := s.members[name]; taken {
		if other.file != file {
			s.reportConflict(field, name, other.file, file)
		}
		return
	}
	m, err := s.newMember(file, name)
	switch {
	case err != nil:
		s.result.fail(field, readError(s.tree.Name(file), err))
		return
	case !m.mode.IsRegular() && !m.isLink():
		s.result.warnf(field, "%s is a pipe, socket or device, and is left out", s.tree.Name(file)).
			Advisef("add it to exclude")
		return
	}
	m.field = field
	s.members[name] = m
	s.size += m.want.size
	if !s.overLimit && (s.size > maxArchiveSize || len(s.members) > maxArchiveFiles) {
		s.overLimit = true
		s.result.errorf(field, "the archive would hold more than %d files or %d GiB", maxArchiveFiles, maxArchiveSize>>30).
			Advisef("point to a smaller directory, or use exclude")
	}
	// The list of each archive stays in memory until it is sent, and many functions can have the same packages.
	if !s.overLimit && s.isolation != nil && field == fieldInstall && s.packageFiles.Add(1) > maxArchiveFiles {
		s.overLimit = true
		s.result.errorf(field, "the archives would hold more than %d files of packages in all", maxArchiveFiles).
			Advisef("bundle the functions").
			Advisef("commit what wskctl render --artifacts prints")
	}
}

func (s *selection) reportConflict(field, name, first, second string) {
	s.result.errorf(field, "%s and %s both need the path %s in the archive", s.tree.Name(first), s.tree.Name(second), name).
		Advisef("exclude one, or move it with to")
}

// check reports an empty archive, a file that has the path of a directory, and links that would be
// broken.
func (s *selection) check(members []*member) {
	if len(members) == 0 && !s.result.failed() {
		s.result.errorf(fieldPath, "%s has no files to upload", s.tree.Name(s.root.path)).
			Advisef("add the function's code, or exclude less")
	}
	reported := map[*member]bool{}
	for _, m := range members {
		for dir := path.Dir(m.name); dir != "."; dir = path.Dir(dir) {
			if file, ok := s.members[dir]; ok && !reported[file] {
				reported[file] = true
				// An include is the likelier cause, and "include[n]" sorts before "path".
				s.reportConflict(min(file.field, m.field), dir, file.file, m.file)
			}
		}
		if m.isLink() && m.leavesArchive() && !m.isInterpreter() {
			s.warnOfBrokenLink(m)
		}
	}
}

func (s *selection) warnOfBrokenLink(m *member) {
	cause := "to outside the archive"
	remedy := "exclude it, and include its target with from and to"
	if s.local.FollowLinks {
		cause = "whose target cannot be found"
		remedy = "repair or remove it"
	} else if s.local.Implied {
		remedy = "put its target in its place"
	}
	s.result.warnf(m.field, "%s is a link %s, so it will be broken on the server", s.tree.Name(m.file), cause).
		Advisef("%s", remedy)
}
