package esbuild

import (
	"context"
	"maps"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"sync"

	"github.com/evanw/esbuild/pkg/api"

	"github.com/wskctl/wskctl/pkg/internal/bundle/node"
	"github.com/wskctl/wskctl/pkg/internal/diag"
)

// pass is one scan or one build, of entries that have the same options.
type pass struct {
	*Bundler
	Options
	resolver *node.Resolver
	// These come from the context, which esbuild does not pass to a plugin.
	interrupted func() error
	isSecret    func(file string) bool
	// base is the directory that the paths in esbuild's output start from, so that they do not name this machine.
	base string

	// These are set only for a build. own has the files that were scanned, and mains has the names of
	// the functions that each entry's file must export.
	own   map[string]*module
	locks []*node.Lock
	mains map[string][]string
	// limit bounds the bytes that are read.
	limit int64

	mu      sync.Mutex
	modules map[string]*module
	// files has the path in the file system for each path that esbuild was given.
	files map[string]string
	// reasons says why an import was not found.
	reasons map[node.Import]error
	read    int64
}

func (b *Bundler) newPass(ctx context.Context, resolver *node.Resolver, graphs []*Graph) *pass {
	base := path.Dir(graphs[0].File)
	for _, g := range graphs {
		base = commonDirectory(base, []string{g.File})
	}
	return &pass{
		Bundler: b, Options: graphs[0].Options, resolver: resolver, base: base, limit: b.MaxInput,
		interrupted: func() error { return context.Cause(ctx) },
		isSecret:    func(file string) bool { return b.IsSecret(ctx, file) },
		modules:     map[string]*module{}, files: map[string]string{}, reasons: map[node.Import]error{},
	}
}

// buildOptions returns the options that a scan and a build have in common.
func (p *pass) buildOptions(tsconfig string) api.BuildOptions {
	return api.BuildOptions{
		AbsWorkingDir: rootDirectory(),
		Bundle:        true,
		Platform:      api.PlatformNode,
		Format:        api.FormatCommonJS,
		Engines:       []api.Engine{{Name: api.EngineNode, Version: strconv.Itoa(p.Node)}},
		Define:        p.Define,
		TsconfigRaw:   tsconfig,
		Inject:        []string{importMetaPath},
		LogLevel:      api.LogLevelSilent,
		LogOverride: map[string]api.LogLevel{
			"unsupported-require-call":   api.LogLevelWarning,
			"unsupported-dynamic-import": api.LogLevelWarning,
			"ignored-dynamic-import":     api.LogLevelSilent,
			"tsconfig.json":              api.LogLevelSilent,
		},
		Plugins: plugin(p.resolve, p.load),
	}
}

// plugin takes over all of esbuild's resolving and loading.
func plugin(
	resolve func(api.OnResolveArgs) (api.OnResolveResult, error), load func(api.OnLoadArgs) (api.OnLoadResult, error),
) []api.Plugin {
	return []api.Plugin{{Name: namespace, Setup: func(build api.PluginBuild) {
		build.OnResolve(api.OnResolveOptions{Filter: "^"}, resolve)
		build.OnLoad(api.OnLoadOptions{Filter: "^"}, load)
	}}}
}

// rootDirectory is esbuild's working directory, so that it has no reason to look at the real one.
func rootDirectory() string {
	root, _ := filepath.Abs("/") // It fails only on Windows, and esbuild then says why.
	return root
}

// runUntilDone runs esbuild until it succeeds or every entry has failed. An error stops esbuild for all
// entries, so it runs again without those that import the faulty file. It returns no diagnostics at
// all if the entries exceed a limit that each might keep alone.
func (p *pass) runUntilDone(
	graphs []*Graph, options func([]*Graph) api.BuildOptions,
) (result api.BuildResult, passed []*Graph, diags map[*Graph]diag.List) {
	diags = map[*Graph]diag.List{}
	passed = slices.Clone(graphs)
	for len(passed) > 0 {
		result = api.Build(options(passed))
		if p.read > p.limit && p.limit < p.MaxInput {
			return result, nil, nil
		}
		if p.relaxConstants(result.Errors) || p.expandComputedImports(result.Errors) {
			continue
		}
		problems := p.problems(result)
		for _, g := range passed {
			diags[g] = p.diagnose(g, problems)
		}
		if len(result.Errors) == 0 {
			break
		}
		failed := func(g *Graph) bool { return diags[g].HasErrors() }
		if !slices.ContainsFunc(passed, failed) {
			// No import leads to the error, so it is everybody's.
			for _, g := range passed {
				diags[g] = diag.List{problems[0].Diagnostic}
			}
		}
		passed = slices.DeleteFunc(passed, failed)
	}
	return result, passed, diags
}

// reachable returns the modules that a file imports, directly or not, and its own.
func (p *pass) reachable(file string) map[string]*module {
	found := map[string]*module{}
	for queue := []string{file}; len(queue) > 0; queue = queue[1:] {
		m := p.modules[queue[0]]
		if m == nil || found[queue[0]] != nil {
			continue
		}
		found[queue[0]] = m
		for target := range maps.Values(m.imports) {
			queue = append(queue, target.File)
		}
	}
	return found
}

// isOwn reports whether a file is among those that the digest covers.
func (p *pass) isOwn(file string) bool { return p.own == nil || p.own[file] != nil }
