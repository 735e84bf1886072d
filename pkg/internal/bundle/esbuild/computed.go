package esbuild

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/evanw/esbuild/pkg/api"

	"github.com/wskctl/wskctl/pkg/internal/bundle/node"
	"github.com/wskctl/wskctl/pkg/internal/lazyregexp"
)

// maxLookups bounds the runs that one file may cost. Of calls with the same pattern, a run reports only the first.
const maxLookups = 100

// computedImport matches the error about a call such as require("./locale/" + name). esbuild asks no
// plugin about those, and finds nothing by itself.
var computedImport = lazyregexp.New(`^Could not resolve (require|import)\((".*")\)$`)

// lookupCode declares a function, from its name, its table of modules, and the keyword async or nothing.
const lookupCode = `
;%[3]s function %[1]s(specifier) {
  const modules = new Map([%[2]s]);
  for (const ending of ["", ".js", ".json", ".ts", ".tsx", "/index.js", "/index.ts"]) {
    const load = modules.get(specifier + ending) || modules.get(specifier.replace(/js$/, "ts"));
    if (load) return load();
  }
  throw Object.assign(new Error("Cannot find module '" + specifier + "'"), {code: "MODULE_NOT_FOUND"});
}`

// expansion is a file's code after its computed imports were replaced. lookups counts the rounds of replacing.
type expansion struct {
	code    string
	lookups int
}

// expandComputedImports replaces each computed import among the errors with a lookup in a table of the
// files that it may name. It reports whether it replaced any.
func (p *pass) expandComputedImports(errors []api.Message) (changed bool) {
	byFile := map[string][]api.Message{}
	for _, message := range errors {
		if file := p.fileAt(message.Location); file != "" {
			byFile[file] = append(byFile[file], message)
		}
	}
	for file, messages := range byFile {
		if p.expand(file, p.modules[file], messages) {
			changed = true
		}
	}
	return changed
}

// expandAhead has esbuild look at a package's file alone, if it seems to have a computed import.
// Finding that only in the run of the whole bundle would mean parsing every package twice.
func (p *pass) expandAhead(file string, m *module) {
	if !follows(m.code, "require", startsComputedPath) && !follows(m.code, "import", startsComputedPath) {
		return
	}
	options := scriptOptions(m.code, func(string) bool { return true })
	options.Plugins = append(options.Plugins, stopBeforeLinking())
	p.expand(file, m, api.Build(options).Errors)
}

// startsComputedPath reports whether the text after require or import looks like ("./dir/" + name) or (`./${name}`).
func startsComputedPath(call string) bool {
	if len(call) < len(`(".`) || call[2] != '.' {
		return false
	}
	quoteMark := call[1:2]
	path, rest, _ := strings.Cut(call[2:], quoteMark)
	return strings.Contains(path, "${") || strings.HasPrefix(strings.TrimLeft(rest, whiteSpace), "+")
}

// expand is expandComputedImports for the errors of one file.
func (p *pass) expand(file string, m *module, errors []api.Message) bool {
	tables := map[string][]string{} // the keys are the keywords require and import
	for _, message := range errors {
		match := computedImport().FindStringSubmatch(message.Text)
		if match == nil || m.lookups >= maxLookups {
			continue
		}
		keyword := match[1]
		pattern, _ := strconv.Unquote(match[2]) // esbuild has quoted it as Go does.
		specifiers, err := p.resolver.Glob(file, pattern)
		if err != nil {
			p.mu.Lock()
			p.reasons[node.Import{From: file, Specifier: pattern}] = err
			p.mu.Unlock()
		} else if m.renameCall(keyword, message.Location) {
			tables[keyword] = append(tables[keyword], specifiers...)
		}
	}
	if len(tables) == 0 {
		return false
	}
	for _, keyword := range slices.Sorted(maps.Keys(tables)) {
		m.code += m.lookupFunction(keyword, tables[keyword])
	}
	m.lookups++
	if !p.isOwn(file) {
		p.expanded.Store(file, expansion{m.code, m.lookups})
	}
	return true
}

// lookupName is as long as the keyword that it replaces, so that positions stay as they are.
func (m *module) lookupName(keyword string) string {
	return fmt.Sprintf("$%s$%02d", keyword[:len(keyword)-4], m.lookups)
}

// renameCall replaces the last keyword before a location.
func (m *module) renameCall(keyword string, at *api.Location) bool {
	end := min(lineStart(m.code, at.Line)+at.Column+len(keyword), len(m.code))
	start := strings.LastIndex(m.code[:end], keyword)
	if start < 0 {
		return false
	}
	m.code = m.code[:start] + m.lookupName(keyword) + m.code[start+len(keyword):]
	return true
}

// lineStart returns the offset of a line, counted from 1 with the line breaks of JavaScript.
func lineStart(code string, line int) int {
	for offset, c := range code {
		if line == 1 {
			return offset
		}
		if c == '\n' || c == '\u2028' || c == '\u2029' || c == '\r' && !strings.HasPrefix(code[offset:], "\r\n") {
			line--
		}
	}
	return len(code)
}

func (m *module) lookupFunction(keyword string, specifiers []string) string {
	var table strings.Builder
	for _, specifier := range slices.Compact(slices.Sorted(slices.Values(specifiers))) {
		fmt.Fprintf(&table, "[%[1]s, () => %[2]s(%[1]s)],", quote(specifier), keyword)
	}
	var async string
	if keyword == "import" {
		async = "async"
	}
	return fmt.Sprintf(lookupCode, m.lookupName(keyword), table.String(), async)
}
