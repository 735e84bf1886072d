package esbuild

import (
	"errors"
	"path"
	"strconv"
	"strings"

	"github.com/evanw/esbuild/pkg/api"

	"github.com/wskctl/wskctl/pkg/internal/bundle/node"
	"github.com/wskctl/wskctl/pkg/internal/diag"
)

// MayNeedBundling reports whether a script seems to be an ES module or to import a file. It parses
// nothing, so a comment or a string can mislead it, but never into saying no.
func MayNeedBundling(text string) bool {
	isRelative := func(after string) bool {
		argument, isCall := strings.CutPrefix(strings.TrimLeft(after, whiteSpace), "(")
		argument = strings.TrimLeft(argument, whiteSpace+"'\"`")
		return isCall && (strings.HasPrefix(argument, ".") || strings.HasPrefix(argument, "/*"))
	}
	isStatement := func(after string) bool { return after != "" && strings.ContainsAny(after[:1], whiteSpace+`{*"'./`) }
	return follows(text, "require", isRelative) || follows(text, "export", isStatement) ||
		follows(text, "import", func(after string) bool { return isStatement(after) || isRelative(after) })
}

const whiteSpace = " \t\r\n"

// follows reports whether the text after any occurrence of a word passes a test.
func follows(text, word string, test func(after string) bool) bool {
	for {
		_, after, found := strings.Cut(text, word)
		if !found || test(after) {
			return found
		}
		text = after
	}
}

// Script is what parsing tells about a file that is sent as it is.
type Script struct {
	// Syntax is the first syntax error, if there is one. The other fields are then empty.
	Syntax *Finding
	// IsModule says that it is an ES module.
	IsModule bool
	// Files and Packages are what it imports outside a try, and what the runtime is not known to have.
	Files, Packages []Finding
}

// Finding is a message or a specifier, and its place in a script.
type Finding struct {
	Text     string
	Position diag.Position
}

// ParseScript parses JavaScript. The name is the file's in messages.
func ParseScript(name, text string) (script Script) {
	options := scriptOptions(text, isProvided)
	options.Plugins = append(options.Plugins, stopBeforeLinking())
	for _, message := range api.Build(options).Errors {
		if message.Location == nil {
			continue
		}
		at := position(name, message.Location)
		match := unresolved().FindStringSubmatch(message.Text)
		if match == nil {
			return Script{Syntax: &Finding{sentence(message.Text), at}}
		}
		specifier, _ := strconv.Unquote(match[1]) // esbuild has quoted it as Go does.
		if node.IsRelative(specifier) {
			script.Files = append(script.Files, Finding{specifier, at})
		} else {
			script.Packages = append(script.Packages, Finding{specifier, at})
		}
	}
	if MayNeedBundling(text) {
		// Only a build that succeeds has a metafile, so this one accepts every import.
		result := api.Build(scriptOptions(text, func(string) bool { return true }))
		script.IsModule = inputFormats(result.Metafile)["<stdin>"].Format == "esm"
	}
	return script
}

// isProvided reports whether the runtime may have a module.
func isProvided(specifier string) bool {
	name, _ := node.SplitPackage(specifier)
	return node.IsBuiltin(specifier) || node.IsInImage(name) || path.IsAbs(specifier)
}

// stopBeforeLinking returns a plugin that fails the build. esbuild still parses the script and resolves
// its imports, but does not link it, which is most of the work for a small one.
func stopBeforeLinking() api.Plugin {
	fail := func() (api.OnStartResult, error) { return api.OnStartResult{}, errors.New("no output is needed") }
	return api.Plugin{Name: "parse-only", Setup: func(build api.PluginBuild) { build.OnStart(fail) }}
}

// scriptOptions has esbuild read a script alone, and report each import that is not accepted.
func scriptOptions(text string, accepts func(specifier string) bool) api.BuildOptions {
	resolve := func(args api.OnResolveArgs) (api.OnResolveResult, error) {
		return api.OnResolveResult{External: accepts(args.Path)}, nil
	}
	refuse := func(api.OnLoadArgs) (api.OnLoadResult, error) { return api.OnLoadResult{}, errOutside }
	return api.BuildOptions{
		AbsWorkingDir: rootDirectory(),
		Stdin:         &api.StdinOptions{Contents: text, ResolveDir: nowhere()},
		Bundle:        true,
		Platform:      api.PlatformNode,
		Format:        api.FormatCommonJS,
		Metafile:      true,
		LogLevel:      api.LogLevelSilent,
		Plugins:       plugin(resolve, refuse),
	}
}
