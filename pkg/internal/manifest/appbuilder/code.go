package appbuilder

import (
	"io/fs"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/wskctl/wskctl/pkg/apis/v1alpha1"
	"github.com/wskctl/wskctl/pkg/internal/diag"
	"github.com/wskctl/wskctl/pkg/internal/manifest/kit"
	"github.com/wskctl/wskctl/pkg/internal/runtimes"
	"github.com/wskctl/wskctl/pkg/internal/source/tree"
)

// readCode says how an action's code is made from its files.
func (l *loader) readCode(a *action) {
	a.Locate(kit.Code, a.entryAt)
	a.CodeOptions.Pending = l.pendingHook()
	if l.usesZips(a.unit) {
		l.readZip(a)
		return
	}
	a.Spec.Code = &v1alpha1.Code{Path: tree.Rel(l.root, a.entry)}
	info, err := fs.Stat(l.In.Tree.FS, a.entry)
	switch {
	case err != nil: // Package convert reports it, unless a hook may create it.
	case info.IsDir():
		l.readDirectory(a)
	case runtimes.Family(a.entry) == "nodejs" || runtimes.NeedsCompiling(a.entry):
		a.Spec.Code.Bundle = &v1alpha1.Bundle{}
		// A repository has no node_modules, and nobody to install them before the deploy.
		a.Spec.Code.Install = !l.In.Trusted
		l.configureBundle(a)
		l.readIncludes(a)
	}
}

// readZip takes the code from where aio app build, or the hook build-actions, leaves it.
func (l *loader) readZip(a *action) {
	zip := path.Join(a.unit.dist, "actions", a.pkg, a.name+".zip")
	a.Spec.Code = &v1alpha1.Code{Path: tree.Rel(l.root, zip)}
	if l.exists(zip) || a.CodeOptions.Pending != "" {
		return
	}
	a.Invalidate(kit.Code)
	missing := l.CodeDiagnostics.Errorf(diag.MissingFile, a.entryAt, "%s has not been built", l.In.Tree.Name(zip))
	if l.In.Prebuilt {
		missing.Advisef("run aio app build first")
	} else {
		missing.Advisef("have the hook %s leave it there, or remove the hook", hookBuildActions)
	}
}

func (l *loader) readDirectory(a *action) {
	a.CodeOptions.FollowLinks = true
	if !l.exists(path.Join(a.entry, "index.js")) && !l.exists(path.Join(a.entry, packageFile)) && a.CodeOptions.Pending == "" {
		a.Invalidate(kit.Code)
		l.CodeDiagnostics.Errorf(diag.MissingFile, a.entryAt, "%s has neither index.js nor %s", l.In.Tree.Name(a.entry), packageFile).
			Advisef("add one, or point function at the action's file")
	}
	l.readIncludes(a)
}

// readIncludes lists each file that include matches under its base name. A later one takes the place of
// an earlier one, and the files of the action's own directory take the place of both.
func (l *loader) readIncludes(a *action) {
	type source struct {
		file string
		at   diag.Position
	}
	sources := map[string]source{}
	for _, include := range a.includes {
		for _, file := range l.glob(include.glob) {
			sources[path.Join(".", include.to, path.Base(file))] = source{file, include.at}
		}
	}
	for _, name := range slices.Sorted(maps.Keys(sources)) {
		if !fs.ValidPath(name) || !l.exists(path.Join(a.entry, name)) {
			a.Include(v1alpha1.Include{From: tree.Rel(l.root, sources[name].file), To: name}, sources[name].at)
		}
	}
}

// glob returns the files that a pattern matches, or that lie below the directory that it names. A wildcard matches no hidden name.
func (l *loader) glob(pattern string) []string {
	if info, err := fs.Stat(l.In.Tree.FS, pattern); err == nil && !info.IsDir() {
		return []string{pattern}
	}
	// The root is no part of the pattern, whatever its name holds.
	base, rest := doublestar.SplitPattern(tree.Rel(l.root, pattern))
	dir := path.Join(l.root, base)
	if info, err := fs.Stat(l.In.Tree.FS, pattern); err == nil && info.IsDir() {
		dir = pattern
		rest = "**"
	}
	below, err := fs.Sub(l.In.Tree.FS, dir)
	if err != nil {
		return nil
	}
	// As for aio, a pattern that is not valid matches nothing.
	matches, _ := doublestar.Glob(below, rest, doublestar.WithFilesOnly())
	var files []string
	for _, match := range slices.Sorted(slices.Values(matches)) {
		if strings.Count("/"+match, "/.") <= strings.Count("/"+rest, "/.") {
			files = append(files, path.Join(dir, match))
		}
	}
	return files
}
