package convert

import (
	"cmp"
	"context"
	"maps"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/wskctl/wskctl/pkg/apis/v1alpha1"
	"github.com/wskctl/wskctl/pkg/internal/bundle"
	"github.com/wskctl/wskctl/pkg/internal/bundle/esbuild"
	"github.com/wskctl/wskctl/pkg/internal/bundle/node"
	"github.com/wskctl/wskctl/pkg/internal/diag"
	"github.com/wskctl/wskctl/pkg/internal/entity"
	"github.com/wskctl/wskctl/pkg/internal/lazyregexp"
	"github.com/wskctl/wskctl/pkg/internal/manifest/resource"
	"github.com/wskctl/wskctl/pkg/internal/runtimes"
)

const (
	fieldBundle = fieldCode + ".bundle"
	// defaultNode is the version of Node.js to bundle for if the runtime names none. It is the oldest
	// that a server is known to have as its default.
	defaultNode = 14
	nodeEnv     = "NODE_ENV"
)

// bundleMain matches what a bundle can export as its main: a name, which the name of a file may precede.
var bundleMain = lazyregexp.New(`^([\w-]+\.)?[A-Za-z_$][\w$]*$`)

// loneFile is the code of a Node.js function that is one file. Such code is read before any resource is
// converted, so that the imports of all can be found in one pass.
type loneFile struct {
	bundle.Result
	// script is nil if the file is sent as it is.
	script *bundle.Script
	// optional says that it is bundled only if it turns out that it cannot run alone.
	optional bool
	// badMain says that it must be bundled, and that no bundle could export its main.
	badMain bool
	// untrusted says that it would have been given to esbuild, if the load trusted it.
	untrusted bool
}

// readLoneFile returns nil for a resource that has other code.
func (c *Converter) readLoneFile(ctx context.Context, r resource.Resource) *loneFile {
	function, ok := r.Object.(*v1alpha1.Function)
	if !ok || c.Mode == NamesOnly || r.Unsupported != nil || !isLoneNodeFile(&function.Spec, r.CodeOptions) {
		return nil
	}
	invalid := newInvalidFields(r.InvalidFields)
	if invalid[fieldBuild] { // The file need not exist before the build.
		return nil
	}
	spec := &function.Spec
	code := spec.Code
	local := localOf(r, code)
	alone := local
	alone.Include = nil
	lone := &loneFile{Result: c.bundler.FromPath(ctx, alone)}
	includes := c.bundler.ReadIncludes(ctx, local, &lone.Result)
	switch {
	case lone.Directory: // Its name only looks like a file's.
		return nil
	case lone.Code == nil || lone.Code.Binary || invalid.overlaps(fieldCode):
		return lone
	case code.Bundle != nil && code.Bundle.Disabled, code.Bundle == nil && r.Format != "":
		return lone
	case code.Bundle == nil && !code.Install && esbuild.IsScript(code.Path):
		// Text is empty for a large file, which is most likely another bundler's output.
		if !esbuild.MayNeedBundling(lone.Code.Text) {
			return lone
		}
		lone.optional = true
	}
	switch {
	case !c.Trusted && c.Isolate == nil:
		lone.untrusted = true
	case spec.Main == "" || bundleMain().MatchString(spec.Main):
		lone.script = &bundle.Script{Lone: lone.Result, Dir: r.Dir, Main: spec.Main, Install: code.Install, Options: bundleOptions(r, spec)}
		lone.script.Includes = includes
	default:
		lone.badMain = !lone.optional
	}
	return lone
}

// scan finds the imports of those files that may be bundled, and reports whether there are any. A file may be nil.
func (c *Converter) scan(ctx context.Context, files []*loneFile) bool {
	var scripts []*bundle.Script
	for _, file := range files {
		if file != nil && file.script != nil {
			scripts = append(scripts, file.script)
		}
	}
	c.bundler.Scan(ctx, scripts)
	return len(scripts) > 0
}

func isLoneNodeFile(spec *v1alpha1.FunctionSpec, options resource.CodeOptions) bool {
	code := spec.Code
	if code == nil || code.Build != nil || len(code.Include) > 0 && options.Webpack == nil || strings.Contains(code.Path, "://") {
		return false
	}
	if strings.TrimSpace(spec.Image) != "" && (code.Bundle == nil || code.Bundle.Disabled) {
		return false
	}
	if code.Install && code.Bundle != nil && code.Bundle.Disabled { // It becomes an archive with node_modules.
		return false
	}
	family, _, _ := strings.Cut(normalizeRuntime(spec.Runtime), ":")
	isSource := runtimes.Family(code.Path) == "nodejs" || runtimes.NeedsCompiling(code.Path)
	return isSource && (family == "" || family == "nodejs" || family == entity.RuntimeImage)
}

func bundleOptions(r resource.Resource, spec *v1alpha1.FunctionSpec) esbuild.Options {
	declared := cmp.Or(spec.Code.Bundle, &v1alpha1.Bundle{})
	options := esbuild.Options{
		Node:     defaultNode,
		External: slices.Sorted(slices.Values(declared.External)),
		Define:   map[string]string{},
		Minify:   declared.Minify,
		Boundary: path.Clean(r.CodeOptions.Boundary),
	}
	_, version, _ := strings.Cut(normalizeRuntime(spec.Runtime), ":")
	if major, err := strconv.Atoi(version); err == nil && major > 0 {
		options.Node = major
	}
	if webpack := r.CodeOptions.Webpack; webpack != nil {
		options.LikeWebpack = true
		options.Rules = node.Rules(webpack.Resolution)
		options.Revision = webpack.Revision
		options.Define = webpack.Define
		options.External = webpack.External
		options.Minify = webpack.Minify
		return options
	}
	// Packages take their slow way for development unless they are told otherwise.
	_, setsNodeEnv := spec.Env[nodeEnv]
	mayBeNodeEnv := func(from v1alpha1.ValueSource) bool { return from.Key == "" || cmp.Or(from.As, from.Key) == nodeEnv }
	if !setsNodeEnv && !slices.ContainsFunc(spec.EnvFrom, mayBeNodeEnv) {
		options.Define["process.env."+nodeEnv] = `"production"`
	}
	maps.Copy(options.Define, declared.Define)
	return options
}

// loneCode returns the code of a lone file: a bundle that is yet to be made, or the file as it is.
func (c *conversion) loneCode(spec *v1alpha1.Code) sourceCode {
	lone := c.lone
	code := sourceCode{Result: c.report(lone.Result), file: spec.Path, field: fieldPath}
	if runtimes.NeedsCompiling(spec.Path) && c.resource.Format == "" {
		code.file = runtimes.Extension("nodejs")
	}
	if !code.Found {
		code.field = ""
	}
	switch {
	case lone.untrusted:
		c.reportUntrusted(spec)
	case lone.badMain:
		c.failf(diag.InvalidValue, "spec.main", "spec.main is not the name of a function").
			Advisef("name a function that %s exports, or remove spec.main", path.Base(spec.Path))
	case c.invalid.overlaps(fieldCode): // Whether it would be bundled is not known.
	case lone.script == nil:
		code.Code = c.withScriptCheck(code.Code, spec, nil)
	case lone.script.Err != nil: // Sending the file as it is would be a guess.
		c.failf(diag.BuildFailed, fieldPath, "%v", lone.script.Err)
		code.Code = nil
	case lone.optional && lone.script.Graph.Diagnostics.HasErrors():
		code.Code = c.withScriptCheck(code.Code, spec, lone.script.Graph.Diagnostics.Errors())
	case lone.optional && !lone.script.Graph.IsModule && !lone.script.Graph.ImportsFiles():
		code.Code = c.withScriptCheck(code.Code, spec, nil)
	default:
		code.Result = bundle.Result{Code: c.bundledCode(spec, lone.script)}
	}
	return code
}

// bundledCode returns code that bundling will make, or nil after an error.
func (c *conversion) bundledCode(spec *v1alpha1.Code, script *bundle.Script) *entity.Code {
	diags := script.Graph.Diagnostics
	if diags.HasErrors() && c.resource.CodeOptions.Pending != "" {
		c.warnOfPending(diags.Errors())
		return c.pendingCode()
	}
	if diags.HasErrors() {
		c.report(bundle.Result{Findings: bundle.FindingsOf(diags.Errors())})
		return nil
	}
	if spec.Install && !c.allowsInstall(spec) {
		return nil
	}
	if c.Mode == Offline { // In the other modes, the warnings come when the bundle is made.
		c.report(bundle.Result{Findings: bundle.FindingsOf(slices.Concat(diags, script.Graph.Hazards()))})
	}
	result, run := c.bundler.FromScript(script)
	c.report(result)
	if run != nil {
		result.Code.Build.Run = func(ctx context.Context, server entity.Catalog) (*entity.Code, diag.List) {
			return c.builtCode(run(ctx, server))
		}
	}
	return result.Code
}

// reportUntrusted deals with a file that is not parsed here. Deep nesting could overflow esbuild's stack,
// which would end the process for all who share it.
func (c *conversion) reportUntrusted(spec *v1alpha1.Code) {
	const advice = "commit what wskctl render --artifacts prints"
	if spec.Bundle != nil || spec.Install || runtimes.NeedsCompiling(spec.Path) {
		c.failf(diag.Unsupported, fieldPath, "code is not bundled here, since a repository's files are not trusted").
			Advisef(advice)
		return
	}
	c.diags.Warnf(diag.InvalidCode, c.entity.Origin.At(fieldPath),
		"%s seems to be an ES module or to import files, and is sent as it is, since code is not bundled here", path.Base(spec.Path)).
		Advisef(advice).
		Advisef("if it runs alone, set bundle: false")
}

// refuseBundle reports why code that is no lone file for Node.js cannot be bundled.
func (c *conversion) refuseBundle(spec *v1alpha1.Code) {
	switch {
	case spec.Build != nil:
		c.failf(diag.ConflictingFields, fieldBundle, "%s does not go with %s", fieldBundle, fieldBuild).
			Advisef("remove one")
	case len(spec.Include) > 0:
		c.failf(diag.ConflictingFields, fieldBundle, "%s does not go with %s.include", fieldBundle, fieldCode).
			Advisef("import the files, or remove %s", fieldBundle)
	default:
		c.failf(diag.InvalidValue, fieldBundle, "only a JavaScript or TypeScript file for a Node.js runtime can be bundled").
			Advisef("point %s at the file that has the function, or remove %s", fieldPath, fieldBundle)
	}
}
