package esbuild

import (
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/wskctl/wskctl/pkg/internal/bundle/node"
	"github.com/wskctl/wskctl/pkg/internal/diag"
	"github.com/wskctl/wskctl/pkg/internal/lazyregexp"
)

var (
	fileURL       = lazyregexp.New(`new URL\(\s*['"\x60][^:'"\x60]*['"\x60]\s*,\s*import\.meta\.url`)
	ownDirectory  = lazyregexp.New(`(?:[(,{]\s*(?:__dirname|import\.meta\.dirname)\s*[,+}])`)
	otherRequire  = lazyregexp.New(`createRequire\(\s*import\.meta\.url\s*\)`)
	forwardsNames = lazyregexp.New(`\bexport\s*\*|\bmodule\.exports\s*=\s*(?:[^{\s]|\{[^}]*\.\.\.)|` +
		`\(\s*module\.exports\b|\bexports\[|\(\s*exports\b|\bexport\s*=`)
)

const (
	noFilesSummary = "this looks for a file beside the code, and a bundle has no separate files"
	noFilesAdvice  = "import the file, if it is JSON or .txt, or %s that has it"
)

// Hazards warns of what bundles without an error in the project's own files, and then throws.
func (g *Graph) Hazards() (diags diag.List) {
	for _, file := range slices.Sorted(maps.Keys(g.modules)) {
		m := g.modules[file]
		name := g.tree.Name(file)
		if at, ok := findInCode(name, m.code, fileURL(), "import.meta.url"); ok {
			diags.Warnf(diag.InvalidCode, at, noFilesSummary).
				Advisef(noFilesAdvice, g.advice().directory)
		} else if at, ok := findInCode(name, m.code, ownDirectory(), "dirname"); ok && !g.HasFiles {
			diags.Warnf(diag.InvalidCode, at, noFilesSummary).
				Advisef(noFilesAdvice, g.advice().directory)
		}
		if at, ok := findInCode(name, m.text, otherRequire(), "createRequire"); ok && !ownRequire().MatchString(m.text) {
			diags.Warnf(diag.InvalidCode, at, "what this require loads is not in the bundle").
				Advisef("write const require = createRequire(import.meta.url), or use import")
		}
	}
	if entry := g.modules[g.File].text; !hasWord(entry, g.Main) && !forwardsNames().MatchString(entry) {
		diags.Warnf(diag.InvalidCode, diag.Position{}, "%s has no function called %s, so it cannot start", g.tree.Name(g.File), g.Main).
			Advisef("%s", g.advice().main)
	}
	if strings.Contains(g.tsconfig, `"emitDecoratorMetadata":true`) {
		diags.Warnf(diag.Ignored, diag.Position{}, "bundling ignores emitDecoratorMetadata, so code that reads the metadata will fail").
			Advisef("compile with tsc in a build step")
	}
	return diags
}

// packageHazards warns of what only a build can know.
func (p *pass) packageHazards(g *Graph) (diags diag.List) {
	if len(g.packages) > 0 && len(g.Locks) == 0 {
		diags.Warnf(diag.InvalidCode, diag.Position{}, "there is no lock file, so a change in what the packages depend on will not be deployed").
			Advisef("make one, as npm install does, and commit it")
	}
	modules := p.reachable(g.File)
	for _, file := range slices.Sorted(maps.Keys(modules)) {
		if g.modules[file] != nil || node.IsInstalled(file) && !strings.Contains(modules[file].text, "import.meta.url") {
			continue
		}
		name := p.Tree.Name(file)
		if !node.IsInstalled(file) {
			diags.Warnf(diag.InvalidCode, diag.Position{}, "only an installed package leads to %s, so a change there will not be deployed", name).
				Advisef("import it from one of the project's own files too")
		} else if at, ok := findInCode(name, modules[file].text, fileURL(), "import.meta.url"); ok && path.Ext(file) != ".json" {
			diags.Warnf(diag.InvalidCode, at, noFilesSummary).
				Advisef("if the function gets there, %s that has the package", p.advice().directory)
		}
	}
	return diags
}

// hasWord reports whether a name occurs outside the lines of comments, and not as a part of a longer one.
func hasWord(text, name string) bool {
	_, found := findInCode("", text, regexp.MustCompile(`(?:^|[^\w$])`+regexp.QuoteMeta(name)+`(?:$|[^\w$])`), name)
	return found
}

// findInCode returns the first match that is not on a comment's line. The word is a part of every
// match, and much quicker to look for.
func findInCode(name, text string, pattern *regexp.Regexp, word string) (diag.Position, bool) {
	if !strings.Contains(text, word) {
		return diag.Position{}, false
	}
	for _, match := range pattern.FindAllStringIndex(text, -1) {
		before := text[:match[0]]
		if text[match[0]] == '\n' {
			before += "\n"
		}
		line := before[strings.LastIndex(before, "\n")+1:]
		if start := strings.TrimSpace(line + text[match[0]:match[1]]); !strings.HasPrefix(start, "//") && !strings.HasPrefix(start, "*") {
			return diag.Position{File: name, Line: strings.Count(before, "\n") + 1, Column: utf8.RuneCountInString(line) + 1}, true
		}
	}
	return diag.Position{}, false
}
