package esbuild

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/evanw/esbuild/pkg/api"

	"github.com/wskctl/wskctl/pkg/internal/bundle/node"
	"github.com/wskctl/wskctl/pkg/internal/diag"
)

// Scan returns the graph of each entry. A file that several entries import is parsed once for all
// those that have the same options.
func (b *Bundler) Scan(ctx context.Context, entries []Entry) []*Graph {
	graphs := make([]*Graph, len(entries))
	resolvers := map[string]*node.Resolver{} // the keys tell boundaries and rules apart
	groups := map[string][]*Graph{}
	for i, entry := range entries {
		key := entry.resolverKey()
		if resolvers[key] == nil {
			resolvers[key] = node.NewResolver(b.Tree, entry.Boundary, false).WithRules(entry.Rules)
		}
		g := &Graph{Entry: entry, tree: b.Tree}
		graphs[i] = g
		config, err := resolvers[key].Config(entry.File)
		if err != nil {
			g.Diagnostics.Errorf(diag.InvalidCode, diag.Position{}, "%v", err).
				Advisef("correct it")
			continue
		}
		g.tsconfig = config.JSON()
		g.extends = config.Packages
		groups[g.runKey()] = append(groups[g.runKey()], g)
	}
	for _, group := range groups {
		b.newPass(ctx, resolvers[group[0].resolverKey()], group).scan(group)
	}
	return graphs
}

func (o Options) resolverKey() string {
	return fmt.Sprintf("%q %q %s", o.Boundary, o.Rules.Dir, o.Rules)
}

func (p *pass) scan(graphs []*Graph) {
	result, passed, diags := p.runUntilDone(graphs, func(graphs []*Graph) api.BuildOptions {
		// With one entry point that requires the others, no file is linked or printed twice.
		var all strings.Builder
		for _, g := range graphs {
			fmt.Fprintf(&all, "require(%s);\n", quote(entryPrefix+g.File))
		}
		options := p.buildOptions(graphs[0].tsconfig)
		options.Stdin = &api.StdinOptions{Contents: all.String()}
		options.Metafile = slices.ContainsFunc(graphs, func(g *Graph) bool { return IsScript(g.File) })
		return options
	})
	formats := inputFormats(result.Metafile)
	for _, g := range graphs {
		g.Diagnostics = diags[g]
	}
	for _, g := range passed {
		g.modules = p.reachable(g.File)
		g.root = commonDirectory(g.Dir, slices.Collect(maps.Keys(g.modules)))
		g.IsModule = formats[namespace+":"+p.pathOf(g.File)].Format == "esm"
		if err := g.findLocks(p.resolver); err != nil {
			g.Diagnostics.Errorf(diag.Unreadable, diag.Position{}, "%v", err).
				Advisef("check the file and its permissions")
		}
		if g.Install {
			g.findLocksToInstall(p.resolver)
		}
	}
}

// IsScript reports whether a file's extension leaves open that a runtime can run it as it is.
func IsScript(file string) bool {
	extension := strings.ToLower(path.Ext(file))
	return extension == ".js" || extension == ".cjs"
}

// input is what esbuild's metafile says about a file.
type input struct{ Format string }

func inputFormats(metafile string) map[string]input {
	var meta struct{ Inputs map[string]input }
	_ = json.Unmarshal([]byte(metafile), &meta) // It is empty unless it was asked for.
	return meta.Inputs
}

// quote returns a string literal of JavaScript.
func quote(text string) string {
	literal, _ := json.Marshal(text) // A string always has one.
	return string(literal)
}
