package esbuild

import (
	"context"
	"maps"
	"path/filepath"
	"slices"
	"strconv"

	"github.com/evanw/esbuild/pkg/api"

	"github.com/wskctl/wskctl/pkg/internal/bundle/node"
	"github.com/wskctl/wskctl/pkg/internal/diag"
)

// Output is a bundle. After an error it has only Diagnostics.
type Output struct {
	Code        []byte
	Map         SourceMap
	Diagnostics diag.List
}

// Build returns the bundle of each graph. The graphs must have no errors, and must be able to share a
// run. A package is then parsed once for all of them, but the memory grows with their number. So Build
// gives up, and says that they do not fit, once it finds that they could exceed MaxOutput. One always fits.
func (b *Bundler) Build(ctx context.Context, graphs []*Graph) (outputs []Output, fit bool) {
	// Packages may have been installed since the scan.
	p := b.newPass(ctx, node.NewResolver(b.Tree, graphs[0].Boundary, true).WithRules(graphs[0].Rules), graphs)
	p.own = map[string]*module{}
	p.mains = map[string][]string{}
	p.locks = graphs[0].Locks
	for _, g := range graphs {
		maps.Copy(p.own, g.modules)
		p.mains[g.File] = append(p.mains[g.File], g.Main)
	}
	if len(graphs) > 1 {
		// The project's own files are in the source map too, as text and as mappings.
		var mapped int64
		for _, g := range graphs {
			mapped += 2 * g.size()
		}
		p.limit = min(p.limit-1, (b.MaxOutput-mapped)/int64(len(graphs)))
	}
	outputs = make([]Output, len(graphs))
	config, err := p.resolver.Config(graphs[0].File)
	if err != nil {
		for i := range outputs {
			outputs[i].Diagnostics.Errorf(diag.InvalidCode, diag.Position{}, "%v", err).
				Advisef("%s", p.advice().install)
		}
		return outputs, true
	}
	result, passed, diags := p.runUntilDone(graphs, func(graphs []*Graph) api.BuildOptions { return p.outputOptions(config, graphs) })
	if diags == nil {
		return nil, false
	}
	files := map[string][]byte{}
	for _, file := range result.OutputFiles {
		files[filepath.Base(file.Path)] = file.Contents
	}
	for i, g := range graphs {
		outputs[i].Diagnostics = diags[g]
		if n := slices.Index(passed, g); n >= 0 {
			name := strconv.Itoa(n) + ".js"
			outputs[i].Code = files[name]
			outputs[i].Map = p.sourceMap(g, files[name+".map"])
			outputs[i].Diagnostics = slices.Concat(diags[g], g.Hazards(), p.packageHazards(g))
		}
	}
	return outputs, true
}

func (p *pass) outputOptions(config *node.Config, graphs []*Graph) api.BuildOptions {
	options := p.buildOptions(config.JSON())
	for i, g := range graphs {
		entry := api.EntryPoint{InputPath: entryPrefix + g.File, OutputPath: strconv.Itoa(i)}
		options.EntryPointsAdvanced = append(options.EntryPointsAdvanced, entry)
	}
	options.Outdir = "out" // Nothing is written there.
	options.Footer = map[string]string{"js": footer}
	if p.LikeWebpack {
		options.Banner = map[string]string{"js": webpackBanner}
	}
	options.Sourcemap = api.SourceMapExternal
	options.SourcesContent = api.SourcesContentExclude
	options.KeepNames = true
	options.MinifyWhitespace = p.Minify
	options.MinifyIdentifiers = p.Minify
	options.MinifySyntax = p.Minify
	return options
}
