package wskdeploy

import (
	"io/fs"
	"path"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/wskctl/wskctl/pkg/apis/v1alpha1"
	"github.com/wskctl/wskctl/pkg/internal/manifest/document"
	"github.com/wskctl/wskctl/pkg/internal/manifest/resource"
	"github.com/wskctl/wskctl/pkg/internal/source/tree"
)

// readArchive restates include and exclude, which are both relative to the
// manifest, for the archive that is made of a folder.
func (p *packageReader) readArchive(f *function, folder string, keys section) {
	for _, item := range p.items(keys.get("exclude")) {
		written, ok := p.text(item, resource.InField)
		if !f.check(pathCode, ok) || written == "" {
			continue
		}
		switch pattern, reaches := rebase(written, tree.Rel(p.manifest.Dir, folder)); {
		case !f.check(pathCode, doublestar.ValidatePattern(written)):
			p.errorf(item.at, "%q is no valid pattern; close its brackets and braces", written)
		case reaches:
			f.exclude(pattern, item)
		default:
			p.warnf(item.at, "%q excludes nothing, as it is relative to the manifest and the function's folder is %s; start it with that folder", written, f.spec.Code.Path)
		}
	}
	for _, item := range p.items(keys.get("include")) {
		if paths, ok := p.readIncludePaths(item); f.check(pathCode, ok) && paths != nil {
			p.include(f, folder, item, paths[0], paths[len(paths)-1], len(paths) == 2)
		}
	}
}

func (f *function) exclude(pattern string, item field) {
	f.call(indexed(pathCode+".exclude", len(f.spec.Code.Exclude)), item)
	f.spec.Code.Exclude = append(f.spec.Code.Exclude, pattern)
}

// rebase turns a pattern from the manifest's folder into one from the function's.
// A mere name that does not lead there, such as *.md, is meant at any depth.
func rebase(written, folder string) (pattern string, reaches bool) {
	written = path.Clean(strings.TrimLeft(written, "/"))
	rest := strings.Split(written, "/")
	for step := range strings.SplitSeq(folder, "/") {
		if step == "." || len(rest) == 0 || rest[0] == "**" {
			break
		}
		if !doublestar.MatchUnvalidated(rest[0], step) {
			return "**/" + written, !strings.Contains(written, "/") && written != "." && written != ".."
		}
		rest = rest[1:]
	}
	if len(rest) == 0 {
		return "/*", true
	}
	return "/" + path.Join(rest...), rest[0] != ".."
}

// readIncludePaths returns a source and maybe a destination, or nothing.
func (p *packageReader) readIncludePaths(item field) (paths []string, ok bool) {
	parts := []field{item}
	if item.is(document.List) {
		parts = p.items(item)
	}
	ok = true
	for _, part := range parts {
		text, known := p.text(part, resource.InField)
		paths, ok = append(paths, text), ok && known
	}
	if ok && (len(paths) == 0 || len(paths) > 2 || paths[0] == "") {
		p.warnf(item.at, "this entry of include is ignored; write [source] or [source, destination]")
		return nil, true
	}
	return paths, ok
}

func (p *packageReader) include(f *function, folder string, item field, from, to string, hasDestination bool) {
	from, to = strings.TrimLeft(from, "/"), strings.TrimLeft(to, "/")
	base, pattern := doublestar.SplitPattern(path.Clean(from))
	dir, err := p.manifest.follow(p.in.Tree, base)
	if err == nil {
		_, err = p.manifest.follow(p.in.Tree, from)
	}
	if !f.check(pathCode, err == nil) {
		p.errorf(item.at, "%s cannot be read: %v; correct include", from, err)
		return
	}
	if !hasDestination { // what lies above the manifest goes to the archive's root
		to = strings.TrimPrefix(path.Clean("/"+from), "/")
	}
	switch info := p.stat(from); {
	case info == nil && strings.Contains(from, "*"):
		if !hasMatch(p.in.Tree.FS, dir, pattern) {
			p.warnf(item.at, "%q matches no file; correct it (it is relative to the manifest), or remove it", from)
			return
		}
		plain, _, _ := strings.Cut(to, "*")
		to = path.Dir(plain) + "/"
	case info != nil && info.IsDir():
		to = path.Clean(to)
	default:
		if to == "" || to == "." || strings.HasSuffix(to, "/") {
			to = path.Join(to, path.Base(from))
		}
		// What is included takes the place of the folder's own file.
		if own, err := fs.Lstat(p.in.Tree.FS, path.Join(folder, to)); err == nil && !own.IsDir() && fs.ValidPath(path.Clean(to)) {
			f.exclude("/"+escapeGlob(path.Clean(to)), item)
		}
	}
	f.call(indexed(pathCode+".include", len(f.spec.Code.Include)), item)
	f.spec.Code.Include = append(f.spec.Code.Include, v1alpha1.Include{From: from, To: to})
}

func hasMatch(fsys fs.FS, dir, pattern string) bool {
	matches, err := doublestar.Glob(fsys, path.Join(escapeGlob(dir), pattern), doublestar.WithNoFollow())
	return len(matches) > 0 || err != nil // a bad pattern is reported when it is applied
}

func escapeGlob(name string) string {
	return strings.NewReplacer(`\`, `\\`, "*", `\*`, "?", `\?`, "[", `\[`, "{", `\{`, "}", `\}`).Replace(name)
}
