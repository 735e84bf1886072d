package esbuild

import (
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"path"
	"strings"
	"unicode/utf8"

	"github.com/evanw/esbuild/pkg/api"

	"github.com/wskctl/wskctl/pkg/internal/bundle/node"
	"github.com/wskctl/wskctl/pkg/internal/diag"
	"github.com/wskctl/wskctl/pkg/internal/lazyregexp"
	"github.com/wskctl/wskctl/pkg/internal/textfile"
)

// Of several such comments, esbuild takes the last. So with one of these at its end, no file can make
// esbuild read a source map from the disk.
const (
	// mappedComment maps a file to itself.
	mappedComment = "\n//# sourceMappingURL=none:"
	// unmappedComment keeps a file out of the source map. Its only mapping is for a column that no line has.
	unmappedComment = "\n//# sourceMappingURL=data:application/json," +
		`{"version":3,"sources":["_"],"sourcesContent":[""],"mappings":"ggggggBAAA"}`
)

// CommonJS has no import.meta, so esbuild replaces its fields with what this module exports.
const (
	importMetaPath = "import-meta"
	importMetaCode = `
const url = /* @__PURE__ */ (() => require("url").pathToFileURL(__filename).href)();
const filename = /* @__PURE__ */ (() => __filename)();
const dirname = /* @__PURE__ */ (() => __dirname)();
export {url as "import.meta.url", filename as "import.meta.filename", dirname as "import.meta.dirname"};`
)

var errOutside = errors.New("an import leads outside the files that may be read")

var (
	defaultImport = lazyregexp.New(`(?m)^import\s+(?:[\w$]|\*)`)
	// ownRequire matches the statement with which an ES module gets a require.
	ownRequire = lazyregexp.New(`(?m)^(\s*(?:const|let|var)\s+)require` +
		`(\s*=\s*(?:[\w$]+\.)?[\w$]*createRequire[\w$]*\(\s*import\.meta\.url\s*\))`)
)

// load gives esbuild the code of a file that resolve has found.
func (p *pass) load(args api.OnLoadArgs) (api.OnLoadResult, error) {
	if args.Path == importMetaPath && args.PluginData == nil {
		return api.OnLoadResult{Contents: new(importMetaCode + unmappedComment), PluginData: importMetaPath}, nil
	}
	file, isFound := args.PluginData.(string)
	if !isFound {
		return api.OnLoadResult{}, errOutside
	}
	if err := p.interrupted(); err != nil {
		return api.OnLoadResult{}, fmt.Errorf("bundling was interrupted: %w", err)
	}
	p.mu.Lock()
	code := p.modules[file].code
	p.mu.Unlock()
	loader := loaderFor(file)
	switch {
	case loader == api.LoaderJSON && !p.isOwn(file) && json.Valid([]byte(code)):
		// Packages hold megabytes of JSON. As one string it takes no time to print, and stays out of the source map.
		loader = api.LoaderJS
		code = "module.exports = JSON.parse(" + quote(code) + ");" + unmappedComment
	case loader == api.LoaderJSON || loader == api.LoaderText:
	case p.isOwn(file):
		code += exposeMains(code, p.mains[file]) + mappedComment
	default:
		code += unmappedComment
	}
	return api.OnLoadResult{Contents: &code, Loader: loader, PluginData: file, ResolveDir: nowhere()}, nil
}

// nowhere returns a directory that does not exist, and is too deep to climb out of. esbuild looks there
// for what resolve has not found, and for the files of computed imports.
func nowhere() string { return "/wskctl-no-such-directory" + strings.Repeat("/_", 100) }

func loaderFor(file string) api.Loader {
	switch strings.ToLower(path.Ext(file)) {
	case ".js", ".cjs", ".mjs", "":
		return api.LoaderJS
	case ".ts", ".cts", ".mts":
		return api.LoaderTS
	case ".jsx":
		return api.LoaderJSX
	case ".tsx":
		return api.LoaderTSX
	case ".json":
		return api.LoaderJSON
	case ".txt":
		return api.LoaderText
	default:
		return api.LoaderNone
	}
}

// module reads a file, unless the pass has already.
func (p *pass) module(file string) (*module, error) {
	p.mu.Lock()
	m := p.modules[file]
	p.mu.Unlock()
	if m != nil {
		return m, nil
	}
	m, err := p.readModule(file)
	if err != nil {
		return nil, err
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	if first := p.modules[file]; first != nil {
		return first, nil
	}
	p.read += int64(len(m.text))
	if p.read > p.limit {
		return nil, diag.Wrap(fmt.Errorf("the code to bundle has more than %d MiB", p.MaxInput>>20), diag.TooLarge,
			diag.Alternative{Text: "import less"})
	}
	m.path = p.newPath(file, m)
	m.imports = map[node.Import]node.Module{}
	p.modules[file] = m
	p.files[m.path] = file
	return m, nil
}

func (p *pass) readModule(file string) (*module, error) {
	// A build takes the text that the digest covers, even if the file has changed since.
	if scanned := p.own[file]; scanned != nil {
		return &module{text: scanned.text, code: scanned.code, traits: scanned.traits}, nil
	}
	name := p.Tree.Name(file)
	if loaderFor(file) == api.LoaderNone {
		return nil, diag.Advise(fmt.Errorf("%s is not JavaScript, TypeScript, JSON or a .txt file", name),
			"make it one of those, or %s and read it from there", p.advice().directory)
	}
	if !node.IsInstalled(file) && (strings.HasPrefix(path.Base(file), ".env") || p.isSecret(file)) {
		return nil, diag.Advise(fmt.Errorf("%s holds secrets, so it is never uploaded", name),
			"pass its values with parametersFrom or envFrom")
	}
	text, err := p.resolver.ReadFile(file)
	if err != nil {
		return nil, diag.Advise(err, "check the file and its permissions")
	}
	if p.isOwn(file) && (!utf8.ValidString(text) || strings.Contains(text, "\x00")) {
		decoded, err := textfile.Decode([]byte(text))
		if err != nil {
			return nil, diag.Advise(fmt.Errorf("%s is not UTF-8 or UTF-16 text", name), "save it as UTF-8")
		}
		text = string(decoded)
	}
	m := &module{text: text, code: text, traits: p.resolver.Traits(file)}
	if p.isOwn(file) {
		m.sum = sha256.Sum256([]byte(text))
	}
	if earlier, ok := p.expanded.Load(file); ok && !p.isOwn(file) {
		// The count goes with the code, or a further lookup would get a name that is taken.
		m.code = earlier.(expansion).code
		m.lookups = earlier.(expansion).lookups
		return m, nil
	}
	if strings.Contains(text, "createRequire") {
		// Under another name of the same length, it no longer hides the require that esbuild follows.
		m.code = ownRequire().ReplaceAllString(text, "${1}requir_${2}")
	}
	if !p.isOwn(file) && loaderFor(file) == api.LoaderJS {
		p.expandAhead(file, m)
	}
	return m, nil
}
