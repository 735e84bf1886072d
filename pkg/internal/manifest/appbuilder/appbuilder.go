// Package appbuilder reads Adobe App Builder projects as Adobe's aio does. The documentation lists
// where it differs on purpose.
package appbuilder

import (
	"context"
	"io/fs"
	"path"

	"github.com/wskctl/wskctl/pkg/internal/diag"
	"github.com/wskctl/wskctl/pkg/internal/entity"
	"github.com/wskctl/wskctl/pkg/internal/manifest/aio"
	"github.com/wskctl/wskctl/pkg/internal/manifest/document"
	"github.com/wskctl/wskctl/pkg/internal/manifest/kit"
	"github.com/wskctl/wskctl/pkg/internal/manifest/resource"
)

const formatName = "App Builder"

// These files are in a project's root.
const (
	configFile   = "app.config.yaml"
	legacyFile   = "manifest.yml"
	packageFile  = "package.json"
	settingsFile = aio.LocalFile
	envFile      = aio.EnvFile
)

// Format returns App Builder's format.
func Format() resource.Format {
	return resource.Format{Name: formatName, Platform: entity.AdobeVendor, Detect: detect, Unnamed: skip, Load: load}
}

// loader reads one project.
type loader struct {
	kit.Loader

	// root is the project's directory in the file system.
	root string
	// packageJSON and aio are the contents of those files in the root. They are zero if there is no such file.
	packageJSON, aio field
	units            []*unit
	// included has the file of each value that $include has put into a map of another file.
	included map[*document.Node]*resource.File
	// includeCount is how many times $include has been followed.
	includeCount int
	// webpackConfigs has each configuration by its path. The empty path stands for none.
	webpackConfigs map[string]webpackConfig

	// These hold what the units declare. All of them deploy into one namespace, so they may repeat a name.
	packages           declarations[*packageDeclaration]
	functions          declarations[declaration]
	bindings, triggers declarations[declaration]
	rules              declarations[declaration]
	apis               declarations[*api]
}

func load(_ context.Context, in resource.Input, dir resource.Directory) resource.Set {
	in.Variable = in.VariablesNear(resource.AioEnv, path.Join(dir.Path, envFile))
	l := &loader{Loader: kit.Loader{In: in, Format: formatName}, root: dir.Path, included: map[*document.Node]*resource.File{}}
	l.webpackConfigs = map[string]webpackConfig{}
	if !l.readUnits() {
		return l.Set
	}
	if name := l.get(l.packageJSON, "name"); name.Is(document.String) && name.IsSet() && l.appName() != "" {
		l.ProjectNames = []resource.ProjectName{{Name: l.appName(), Position: name.At}}
	}
	l.findWebDomains()
	l.readHooks()
	l.collect()
	l.declareAll()
	l.Predecessors = l.predecessors()
	l.noteOtherParts()
	return l.Set
}

// predecessors describes the marks that aio may have left for this project. It names a unit's marks
// after the unit's first package, and any of the packages may once have been the first.
func (l *loader) predecessors() []entity.Predecessor {
	var predecessors []entity.Predecessor
	for name, pkg := range l.packages.all {
		predecessors = append(predecessors, entity.AioAnnotation(name))
		if pkg.isVersioned {
			predecessors = append(predecessors, entity.AioAnnotation(l.appName()+"-[0-9]*.[0-9]*.[0-9]*"))
		}
	}
	return predecessors
}

// exists reports whether the file system has something at a path.
func (l *loader) exists(name string) bool {
	_, err := fs.Stat(l.In.Tree.FS, name)
	return err == nil
}

// at returns the position of a whole file or directory.
func (l *loader) at(name string) diag.Position { return diag.Position{File: l.In.Tree.Name(name)} }
