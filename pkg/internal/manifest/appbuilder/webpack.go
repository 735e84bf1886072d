package appbuilder

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"io/fs"
	"path"
	"strings"

	_ "embed" // The programs for Node.js are files of their own.

	"github.com/wskctl/wskctl/pkg/internal/diag"
	"github.com/wskctl/wskctl/pkg/internal/entity"
	"github.com/wskctl/wskctl/pkg/internal/manifest/kit"
	"github.com/wskctl/wskctl/pkg/internal/manifest/resource"
	"github.com/wskctl/wskctl/pkg/internal/source/tree"
)

//go:embed webpack.cjs
var webpackScript string

// webpackConfig is what a webpack configuration means for the bundler.
type webpackConfig struct {
	// settings is nil after an error.
	settings *resource.Webpack
	// pending names the hook that must evaluate the file. Until then, the settings are aio's own.
	pending string
}

// configureBundle gives an action the settings of its webpack configuration, or else aio's own.
func (l *loader) configureBundle(a *action) {
	file := l.findWebpackConfig(path.Dir(a.entry))
	config, known := l.webpackConfigs[file]
	if !known {
		config = l.readWebpackConfig(file)
		l.webpackConfigs[file] = config
	}
	a.Check(kit.Code, config.settings != nil)
	a.CodeOptions.Webpack = config.settings
	a.CodeOptions.Pending = cmp.Or(a.CodeOptions.Pending, config.pending)
}

// findWebpackConfig returns the nearest configuration at or above a directory, as far as the root. It is empty if there is none.
func (l *loader) findWebpackConfig(dir string) string {
	for ; tree.Contains(l.root, dir); dir = path.Dir(dir) {
		entries, _ := fs.ReadDir(l.In.Tree.FS, dir) // Reading the action's file meets the same error.
		for _, entry := range entries {
			name := entry.Name()
			isConfig := strings.HasSuffix(name, "webpack-config.js") || strings.HasSuffix(name, "webpack-config.cjs")
			if isConfig && !entry.IsDir() && !strings.HasPrefix(name, ".") {
				return path.Join(dir, name)
			}
		}
		if dir == l.root {
			break
		}
	}
	return ""
}

// readWebpackConfig reads a file that only exports a literal by itself, and declares a hook to evaluate any other.
func (l *loader) readWebpackConfig(name string) webpackConfig {
	defaults := newWebpackSettings(l.root, l.stage())
	if name == "" {
		return webpackConfig{settings: defaults.finish()}
	}
	file, diags := l.In.ReadFile(name)
	if len(diags) > 0 {
		l.CodeDiagnostics = append(l.CodeDiagnostics, diags...)
		return webpackConfig{}
	}
	exported, isKnown := exportedLiteral(string(file.Text))
	if !isKnown {
		defaults.Revision = fmt.Sprintf("%x", sha256.Sum256(file.Text))
		exported, isKnown = l.In.HookResults[name]
	}
	if !isKnown {
		hook := l.newHook(name, "the webpack configuration", l.at(name), resource.ConfigureBuild)
		hook.Script = webpackScript
		hook.Input = entity.String(tree.Rel(l.root, name))
		l.Hooks = append(l.Hooks, hook)
		return webpackConfig{settings: defaults.finish(), pending: hook.Name}
	}
	defaults.read(exported)
	if len(defaults.unknown) > 0 {
		l.CodeDiagnostics.Errorf(diag.Unsupported, l.at(name), "the bundler cannot honour these settings of webpack: %s",
			strings.Join(defaults.unknown, ", ")).
			Advisef("remove them").
			Offer("run aio app build, and deploy its zips", diag.OptionPrebuilt)
		if !l.In.Trusted {
			l.CodeDiagnostics[len(l.CodeDiagnostics)-1].Advisef("run aio app build, and commit what wskctl render --prebuilt --artifacts prints")
		}
		return webpackConfig{}
	}
	return webpackConfig{settings: defaults.finish()}
}
