// Package openserverless reads Apache OpenServerless projects. Their directories say which functions
// exist, and wsk flags in comments configure them.
package openserverless

import (
	"context"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/wskctl/wskctl/pkg/apis/v1alpha1"
	"github.com/wskctl/wskctl/pkg/internal/diag"
	"github.com/wskctl/wskctl/pkg/internal/entity"
	"github.com/wskctl/wskctl/pkg/internal/manifest/digitalocean"
	"github.com/wskctl/wskctl/pkg/internal/manifest/kit"
	"github.com/wskctl/wskctl/pkg/internal/manifest/layout"
	"github.com/wskctl/wskctl/pkg/internal/manifest/resource"
	"github.com/wskctl/wskctl/pkg/internal/manifest/wskdeploy"
)

const (
	formatName    = "OpenServerless"
	argsExtension = ".args"
	webDirectory  = "web"
)

// Format returns OpenServerless's format, which has no manifest and so can only be inferred.
func Format() resource.Format {
	return resource.Format{Name: formatName, Platform: formatName, Infer: infer, Layout: layout.Directory}
}

// infer takes a directory that shows a sign of OpenServerless. DigitalOcean has the same layout
// but makes every function public, so a note says which of the two was chosen.
func infer(ctx context.Context, in resource.Input, dir resource.Directory) (resource.Set, bool) {
	p := layout.Open(formatName, in, dir.Path)
	hasOtherManifests := slices.ContainsFunc(dir.Nested, func(format string) bool { return format != wskdeploy.Format().Name })
	if hasOtherManifests || !p.IsDirectory(layout.Directory) {
		return resource.Set{}, false
	}
	evidence := findEvidence(p)
	if evidence == "" {
		return resource.Set{}, false
	}
	p.Own(layout.Directory)
	// A damaged project.yml or package.json may have said something else about the functions.
	before := len(p.Diagnostics)
	digitalocean.CheckConfig(p)
	p.CheckPackageFile()
	if !p.Diagnostics[before:].HasErrors() {
		p.Notef(diag.DetectedFormat, p.At(layout.Directory, 0), "read as an OpenServerless project, since %s", evidence).
			Advisef("functions are public only with --web")
		read(ctx, p)
	}
	return p.Set, true
}

// findEvidence says what shows that a project is OpenServerless's, or returns "".
func findEvidence(p *layout.Project) string {
	file := p.List(".").File(layout.PackageFile)
	if fields := p.PackageFields(file); fields[settingsKey] != nil || fields["nuvolaris"] != nil { // Nuvolaris is its former name.
		return fmt.Sprintf("%s has settings for it", p.At(file, 0))
	}
	for _, pkg := range p.Packages() {
		if args := argsFile(p, pkg); args != "" {
			return fmt.Sprintf("%s has a package's flags", p.At(args, 0))
		}
		if at := findFlag(p, pkg); at != "" {
			return fmt.Sprintf("%s has a flag in a comment", at)
		}
	}
	return ""
}

// findFlag looks in the files of a package for a comment that can only be a flag. It returns the
// comment's position, or "".
func findFlag(p *layout.Project, pkg layout.Entry) string {
	for _, entry := range p.List(pkg.Path).Visible() {
		file := entry.Path
		if entry.IsDir {
			file = p.List(entry.Path).File(layout.Mains()...)
		}
		if layout.Family(file) == "" {
			continue
		}
		for number, text := range flagLines(p.Peek(file), false) {
			if unambiguousFlag().MatchString(text) {
				return p.At(file, number).String()
			}
		}
	}
	return ""
}

func argsFile(p *layout.Project, pkg layout.Entry) string {
	for _, entry := range p.List(layout.Directory) {
		extension := path.Ext(entry.Path)
		if !entry.IsDir && strings.EqualFold(extension, argsExtension) && entry.Name() == pkg.Name()+extension {
			return entry.Path
		}
	}
	return ""
}

// reader reads one project.
type reader struct {
	*layout.Project
	settings settings
	// fromManifests has what the manifests declare, by identity. OpenServerless deploys them last,
	// so they replace what the directories declare.
	fromManifests map[string]*kit.Builder
}

func read(ctx context.Context, p *layout.Project) {
	r := &reader{Project: p, fromManifests: map[string]*kit.Builder{}}
	r.UseEnvFiles(resource.TaskEnv, layout.Directory+"/"+layout.EnvFile, layout.EnvFile)
	r.settings = r.readSettings()
	r.CheckDamage()
	r.readManifests(ctx)
	for _, pkg := range r.Packages() {
		r.readPackage(pkg)
	}
	for _, id := range slices.Sorted(maps.Keys(r.fromManifests)) {
		r.Declare(r.fromManifests[id])
	}
	r.ExplainUnset("packages/.env, or the .env beside packages")
	if r.IsDirectory(webDirectory) {
		r.Notef(diag.Ignored, r.At(webDirectory, 0), "static files go to OpenServerless's object store, not to OpenWhisk").
			Advisef("upload them with ops ide deploy --web")
	}
}

func (r *reader) readPackage(pkg layout.Entry) {
	if library := r.List(pkg.Path).Library(); library != "" && findFlag(r.Project, pkg) == "" {
		r.Notef(diag.SkippedFile, r.At(pkg.Path, 0), "skipped, as its %s makes it a library", path.Base(library)).
			Advisef("to deploy it, give one of its functions a flag such as --kind")
		return
	}
	sources := r.findSources(pkg)
	for _, source := range sources {
		if r.fromManifests[identity(entity.Function, kit.Qualify(pkg.Name(), source.name))] == nil {
			r.ReadCode(func() { r.readFunction(pkg.Name(), source) })
		}
	}
	later := r.fromManifests[identity(entity.Package, pkg.Name())]
	if len(sources) == 0 && later == nil || pkg.Name() == kit.DefaultPackage {
		return
	}
	object := &v1alpha1.Package{}
	at := r.At(pkg.Path, 0)
	args := argsFile(r.Project, pkg)
	if args != "" {
		at = r.At(args, 1)
	}
	d := r.NewResource(object, pkg.Name(), r.Dir, at)
	if args != "" {
		r.readPackageFlags(d, &object.Spec, args)
	}
	if later != nil {
		inherit(later, d)
	} else {
		r.Declare(d)
	}
}

// source is a function's file or directory.
type source struct {
	layout.Entry
	name string
}

func (r *reader) findSources(pkg layout.Entry) []source {
	var sources []source
	for _, entry := range r.List(pkg.Path).Visible() {
		if strings.EqualFold(path.Ext(entry.Path), argsExtension) {
			r.Warnf(diag.Ignored, r.At(entry.Path, 1), "only a package has such a file").
				Advisef("move the flags into comments of the function's main file")
		}
		if entry.IsDir {
			r.RefuseBrokenLinks(entry.Path, r.settings.makesFunction)
		}
		if !r.isFunction(entry) {
			continue
		}
		name, _, _ := strings.Cut(entry.Name(), ".")
		if i := slices.IndexFunc(sources, func(s source) bool { return s.name == name }); i >= 0 {
			r.Errorf(diag.Duplicate, r.At(entry.Path, 0),
				"%s is also the function %s, as a name ends at its first dot", r.At(sources[i].Path, 0), name).
				Advisef("rename or remove one")
			continue
		}
		sources = append(sources, source{entry, name})
	}
	return sources
}

func (r *reader) isFunction(entry layout.Entry) bool {
	if !entry.IsDir {
		return r.settings.Singles.match(entry.Path)
	}
	return slices.ContainsFunc(r.List(entry.Path), func(e layout.Entry) bool {
		return !e.IsDir && r.settings.makesFunction(e.Path)
	})
}
