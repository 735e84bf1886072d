// Package project loads a directory of manifests as entities. The command line, the operator and the
// Go library share it, and differ only in the options that they pass.
package project

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/wskctl/wskctl/pkg/internal/bundle"
	"github.com/wskctl/wskctl/pkg/internal/convert"
	"github.com/wskctl/wskctl/pkg/internal/diag"
	"github.com/wskctl/wskctl/pkg/internal/entity"
	"github.com/wskctl/wskctl/pkg/internal/manifest"
	"github.com/wskctl/wskctl/pkg/internal/manifest/resource"
	"github.com/wskctl/wskctl/pkg/internal/source"
)

// Options says what to load, and what the loader has access to. The zero value of each field is the
// safe one: no environment, no network and no builds.
type Options struct {
	// FS is the only way in which files are read. It must be an fs.ReadLinkFS if there are symbolic
	// links.
	FS fs.FS
	// Root is the directory on disk at which FS starts, if there is one.
	Root string
	// WorkDir is the path in FS that messages name files relative to.
	WorkDir string
	// Paths are files and directories, as paths in FS.
	Paths []string
	// Stdin, if it is set, is read as one more manifest.
	Stdin io.Reader
	// BaseDir is the path in FS that Stdin's code paths are relative to. It defaults to WorkDir.
	BaseDir string
	// EnvFile is the path in FS of an env file that must exist. Without it, .env
	// is looked for in the project's directory, and then in WorkDir.
	EnvFile string
	// EnvText, if it is set, takes the place of EnvFile.
	EnvText *EnvText
	// SkipDefaultEnvFile takes no variable from .env or .env.NAME, even if there is neither an EnvFile nor an EnvText.
	SkipDefaultEnvFile bool
	// SecretFiles are the paths in FS of further files that must never be uploaded as code.
	SecretFiles []string
	// SkipWorkDirEnvFile looks for env files only in the project's directory.
	SkipWorkDirEnvFile bool
	// Environment looks up a variable. If it is nil, variables come only from env files.
	Environment func(name string) (string, bool)
	// Resolver, if it is set, reads a cluster's Secrets and ConfigMaps. References then use it in
	// place of variables and env files, and in place of a document that cannot be read.
	Resolver convert.Resolver
	// Fetcher downloads code. If it is nil, code at a URL is an error.
	Fetcher bundle.Fetcher
	// Locate finds the git repositories that manifests depend on, as git.Cache.Locate does. If it is
	// nil, such dependencies are not fetched.
	Locate source.Locator
	// Builder runs build commands. Load itself runs none, but leaves that to each entity's Build.Run.
	// If Builder is nil, a function with a build is an error in the modes that need its code.
	Builder bundle.Builder
	// Installer installs dependencies, under the same rules as Builder.
	Installer bundle.Installer
	// Hooks says which of the project's hooks Load runs, and HookRunner runs them.
	Hooks      HookPolicy
	HookRunner HookRunner
	// Isolate, if it is set, bundles code and installs its packages although the files are not Trusted.
	Isolate bundle.Isolator
	// Progress, if it is set, follows the bundling.
	Progress bundle.Progress
	Mode     convert.Mode
	// Select, if it is set, limits a Full load to the entities that it picks. The others are still
	// listed, but their secrets, variables and code may be missing.
	Select Selector
	// SkipUnsupported reports an entity that needs another platform's service as a warning, and not as
	// an error.
	SkipUnsupported bool
	// KeepSecrets leaves a secret that is not at hand without a value, for a deploy to take from the server.
	KeepSecrets bool
	// Trusted allows input whose cost cannot be bounded beforehand, such as kustomize's
	// replacements and code to bundle. It suits the user's own files, and not those of a cluster's tenants.
	Trusted bool
	// Settings apply to other deployers' formats. Load fills in their Variable, VariablesNear,
	// HookResults, Checkout and Trusted.
	resource.Settings
}

// EnvText is the contents of an env file that is not on the disk, such as a command's output.
type EnvText struct {
	// Name is what messages call it.
	Name string
	Data []byte
}

// Project is the result of a load: the entities that the manifests declare, and the diagnostics about
// them.
type Project struct {
	// Name is the name that the manifests state, or empty.
	Name string
	// Directory is the base name of the first path, or of its parent if it is a
	// file. It is empty if stdin was read.
	Directory string
	// Source names the paths that were read, for messages.
	Source string
	// SkipUnsupported is the option that the project was loaded with. A deploy then also leaves out
	// what needs a service that the server lacks.
	SkipUnsupported bool
	// KeepSecrets is the option that the project was loaded with.
	KeepSecrets bool
	// Formats names the other deployers' formats that the project is written in.
	Formats []string
	// Predecessors describe the marks that the project's former deployers left on its entities.
	Predecessors []entity.Predecessor
	// Destinations are the servers, keys and namespaces that the manifests name.
	Destinations []entity.Destination
	// Inputs are the values that the project declares for its own files to use.
	Inputs entity.Values
	// Lookup resolves references and variables from the same places as the load did, whatever its
	// mode.
	Lookup entity.Lookup
	// Declarations and ConfigMaps are the documents, in the order of the files. They are kept only by
	// a load for rendering.
	Declarations []Declaration
	ConfigMaps   []resource.SecretOrConfigMap

	// These are private, so that no caller can drop an entity or an error and then prune.
	entities []*entity.Entity
	diags    diag.List
	unread   diag.List
	partial  bool

	hooks *hookRun
	// earlier, if it is set, is the load that has read the code.
	earlier      *Project
	converter    *convert.Converter
	dependencies *source.Mounts
}

// Entities returns the declared entities. They have unique names, and are ordered by kind and then by name.
func (p *Project) Entities() []*entity.Entity { return slices.Clone(p.entities) }

// Diagnostics returns the errors, warnings and notes of the load, sorted.
func (p *Project) Diagnostics() diag.List { return slices.Clone(p.diags) }

// Unread returns an error for each file that may be a manifest and could not be
// read as one, such as an empty file. They matter only to a run that would
// prune, so they are not among the Diagnostics.
func (p *Project) Unread() diag.List { return slices.Clone(p.unread) }

// IsPartial reports whether only a selection of the entities was loaded in full.
func (p *Project) IsPartial() bool { return p.partial }

// Declaration is an entity, and the resource that it was made from.
type Declaration struct {
	resource.Resource
	Entity *entity.Entity
}

// Load reads a project. It returns no error, because all that is wrong is among the project's
// Diagnostics. Close the project after use.
func Load(ctx context.Context, o Options) *Project {
	hooks := newHookRun(o)
	p := load(ctx, o, hooks, nil)
	if !p.diags.HasErrors() && hooks.finish(ctx) {
		// The hooks have changed the variables. What they did to the code came after the build, and does not count.
		p = load(ctx, o, hooks, p)
	}
	p.diags = append(p.diags, hooks.report(p.entities)...)
	if err := context.Cause(ctx); err != nil {
		p.diags = nil // the other errors may only be its consequences
		p.diags.Errorf(diag.Failed, diag.Position{}, "loading was interrupted: %v", err).
			Advisef("run again")
	}
	p.diags = p.diags.Sorted()
	return p
}

// reading is what the manifests declare, together with the means by which they were read.
type reading struct {
	set    resource.Set
	reader *manifest.Reader
	values *resolver
}

func read(ctx context.Context, o Options) reading {
	reader := manifest.NewReader(o.FS, o.WorkDir)
	values := newResolver(o, reader, projectDirectory(o))
	o.Variable = values.variable
	o.VariablesNear = values.variablesNear
	o.Settings.Trusted = o.Trusted
	set := reader.Read(ctx, manifest.Inputs{Paths: o.Paths, Stdin: o.Stdin, BaseDir: o.BaseDir, Settings: o.Settings})
	return reading{set, reader, values}
}

// load reads the manifests, with the hooks that come before a build, and converts their resources.
func load(ctx context.Context, o Options, hooks *hookRun, earlier *Project) *Project {
	p := &Project{hooks: hooks, earlier: earlier, dependencies: source.NewMounts(o.FS, o.WorkDir, o.Locate), partial: o.Select != nil}
	if o.Locate != nil {
		o.FS = p.dependencies
		o.Checkout = p.dependencies.Checkout
	}
	found := hooks.read(ctx, o)
	set := found.set
	reader := found.reader
	values := found.values
	directory := projectDirectory(o)
	values.addStores(set.Stores)
	values.locateVariables(set.Resources)

	p.SkipUnsupported = o.SkipUnsupported
	p.KeepSecrets = o.KeepSecrets
	p.diags = set.Diagnostics
	p.unread = set.Unread.Sorted()
	p.Formats = set.Formats()
	p.Predecessors = set.Predecessors
	p.Destinations = set.Destinations
	p.Inputs = set.Inputs
	p.Lookup = values.newLookup()
	p.Source = describeSource(o, reader)
	// Manifests on stdin may belong to any project, so the directory must not name them.
	if directory != "" && directory != "." && o.Stdin == nil {
		p.Directory = path.Base(directory)
	}

	p.converter = convert.New(convert.Options{
		Mode:        o.Mode,
		Resolver:    values,
		Fetcher:     o.Fetcher,
		Builder:     o.Builder,
		Installer:   o.Installer,
		Isolate:     o.Isolate,
		FS:          o.FS,
		WorkDir:     o.WorkDir,
		Root:        o.Root,
		Trusted:     o.Trusted,
		Progress:    o.Progress,
		KeepSecrets: o.KeepSecrets,
		Earlier:     earlier.functionsWithCode(),
		IsSecret:    reader.SecretFiles(set, append([]string{o.EnvFile}, o.SecretFiles...)...),
	})
	for i := range set.Resources {
		p.confineToDependency(&set.Resources[i])
	}
	var entities []*entity.Entity
	if o.Select != nil && o.Mode == convert.Full {
		entities = p.convertSelected(ctx, &set, o.Select)
	} else {
		entities = p.convert(ctx, set.Resources)
	}
	p.setEntities(entities)
	p.diags = append(p.diags, values.allDiagnostics()...)
	p.check(set, entities, o)
	if o.Mode == convert.ForRender {
		p.keepDocuments(set, entities)
	}
	return p
}

// Close removes the code that was downloaded or bundled.
func (p *Project) Close() error {
	if p == nil || p.converter == nil {
		return nil
	}
	return errors.Join(p.converter.Close(), p.dependencies.Close(), p.earlier.Close())
}

// functionsWithCode returns the functions that have code, by name. The project may be nil.
func (p *Project) functionsWithCode() map[entity.Name]*entity.Entity {
	if p == nil {
		return nil
	}
	functions := map[entity.Name]*entity.Entity{}
	for _, e := range p.entities {
		if e.Exec.Code != nil {
			functions[e.Name] = e
		}
	}
	return functions
}

func describeSource(o Options, reader *manifest.Reader) string {
	var names []string
	for _, file := range o.Paths {
		name := reader.Name(file)
		if name == "." {
			name = "the current directory"
		}
		names = append(names, name)
	}
	if o.Stdin != nil {
		names = append(names, "stdin")
	}
	return strings.Join(names, ", ")
}

// projectDirectory returns the first path, or its parent if it is a file.
func projectDirectory(o Options) string {
	if len(o.Paths) == 0 {
		return ""
	}
	if info, err := fs.Stat(o.FS, path.Clean(o.Paths[0])); err == nil && info.IsDir() {
		return path.Clean(o.Paths[0])
	}
	return path.Dir(o.Paths[0])
}

// convert returns an entity for each resource, in the same order. It is nil for a resource without a
// usable name.
func (p *Project) convert(ctx context.Context, resources []resource.Resource) []*entity.Entity {
	entities, diags := p.converter.ConvertAll(ctx, resources)
	p.diags = append(p.diags, convert.FoldBuilds(slices.Concat(diags...))...)
	return entities
}

// keepDocuments fills in Declarations and ConfigMaps.
func (p *Project) keepDocuments(set resource.Set, entities []*entity.Entity) {
	for i, e := range entities {
		if e != nil && !e.Unsupported {
			p.Declarations = append(p.Declarations, Declaration{set.Resources[i], e})
		}
	}
	p.ConfigMaps = slices.DeleteFunc(set.Stores, func(s resource.SecretOrConfigMap) bool { return s.Kind != convert.ConfigMap })
}
