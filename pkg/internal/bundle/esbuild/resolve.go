package esbuild

import (
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
	"github.com/evanw/esbuild/pkg/api"

	"github.com/wskctl/wskctl/pkg/internal/bundle/node"
	"github.com/wskctl/wskctl/pkg/internal/diag"
	"github.com/wskctl/wskctl/pkg/internal/source/tree"
)

const (
	// namespace tells esbuild that a path is not one on the disk.
	namespace = "source"
	// entryPrefix, followed by a path in the file system, is how esbuild is told of an entry.
	entryPrefix = "entry:"
	// moduleSuffix makes esbuild import CommonJS into a file as Node.js does into an ES module.
	moduleSuffix = "?.mjs"
)

// resolve tells esbuild which file an import names. For one that names none, it gives no answer. Only
// esbuild knows whether the import is inside a try, where it is no error.
func (p *pass) resolve(args api.OnResolveArgs) (api.OnResolveResult, error) {
	from, isImport := args.PluginData.(string)
	switch {
	case !isImport && args.Path == importMetaPath:
		return api.OnResolveResult{Path: importMetaPath, Namespace: namespace, SideEffects: api.SideEffectsFalse}, nil
	case !isImport:
		return p.found(strings.TrimPrefix(args.Path, entryPrefix))
	case p.isExternal(args.Path):
		return api.OnResolveResult{Path: args.Path, External: true}, nil
	case args.Kind == api.ResolveJSRequireResolve && !node.IsBuiltin(args.Path):
		return api.OnResolveResult{}, nil // esbuild warns that it will throw.
	}
	i := node.Import{From: from, Specifier: args.Path, Require: args.Kind == api.ResolveJSRequireCall}
	target, err := p.resolver.Resolve(i)
	if err == nil && path.Ext(target.File) == ".node" {
		err = diag.Advise(errors.New("it is a native addon, which a bundle cannot hold"),
			"%s that has the function and its packages", p.advice().directory)
	}
	switch {
	case errors.Is(err, node.ErrNotFound) && node.IsInImage(target.Package):
		return api.OnResolveResult{Path: args.Path, External: true}, nil
	case errors.Is(err, node.ErrNotInstalled):
		return failedResolve(diag.Advise(fmt.Errorf("the package %s is not installed", target.Package), "%s", p.advice().install))
	case err != nil:
		p.mu.Lock()
		defer p.mu.Unlock()
		p.reasons[node.Import{From: from, Specifier: args.Path}] = err
		return api.OnResolveResult{}, nil
	case target.Builtin != "":
		return api.OnResolveResult{Path: p.builtinName(target.Builtin), External: true, SideEffects: api.SideEffectsFalse}, nil
	}
	return p.follow(i, target)
}

// follow records an import, and has esbuild load its file unless that lies in a package that is not entered.
func (p *pass) follow(i node.Import, target node.Module) (api.OnResolveResult, error) {
	p.mu.Lock()
	p.modules[i.From].imports[i] = target
	p.mu.Unlock()
	if target.File == "" {
		return api.OnResolveResult{Path: i.Specifier, External: true}, nil
	}
	if target.Package != "" {
		if err := p.resolver.Verify(p.locks, target); err != nil {
			return failedResolve(diag.Advise(err, "%s", p.advice().install))
		}
	}
	return p.found(target.File)
}

// found returns the answer that makes esbuild load a file.
func (p *pass) found(file string) (api.OnResolveResult, error) {
	m, err := p.module(file)
	if err != nil {
		return failedResolve(err)
	}
	result := api.OnResolveResult{Path: p.pathOf(file), Namespace: namespace, PluginData: file}
	if m.traits.IsPure && p.mains[file] == nil {
		result.SideEffects = api.SideEffectsFalse
	}
	return result, nil
}

// pathOf returns the path by which esbuild knows a file that has been read.
func (p *pass) pathOf(file string) string {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.modules[file].path
}

func (p *pass) newPath(file string, m *module) string {
	name := tree.Rel(p.base, file)
	if _, installed, ok := strings.Cut(name, "node_modules/"); ok && !tree.Contains(p.base, file) && p.files["node_modules/"+installed] == "" {
		name = "node_modules/" + installed // The way there may lead through a link, and so name this machine.
	}
	if m.traits.IsModule && path.Ext(file) == ".js" && (node.IsInstalled(file) || defaultImport().MatchString(m.text)) {
		return name + moduleSuffix
	}
	return name
}

// failedResolve keeps the error's remedy, which esbuild hands back as the detail of its message.
func failedResolve(err error) (api.OnResolveResult, error) {
	return api.OnResolveResult{Errors: []api.Message{{Text: err.Error(), Detail: err}}}, nil
}

func (p *pass) isExternal(specifier string) bool {
	if p.LikeWebpack {
		return slices.Contains(p.External, specifier)
	}
	name, _ := node.SplitPackage(specifier)
	return slices.ContainsFunc(p.External, func(pattern string) bool {
		return doublestar.MatchUnvalidated(pattern, specifier) || !node.IsRelative(specifier) && doublestar.MatchUnvalidated(pattern, name)
	})
}

// builtinName drops the prefix "node:" for the versions whose require does not take it.
func (p *pass) builtinName(specifier string) string {
	if bare := strings.TrimPrefix(specifier, "node:"); p.Node < 16 && node.IsBuiltin(bare) {
		return bare
	}
	return specifier
}
