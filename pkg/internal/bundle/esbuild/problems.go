package esbuild

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/evanw/esbuild/pkg/api"

	"github.com/wskctl/wskctl/pkg/internal/bundle/node"
	"github.com/wskctl/wskctl/pkg/internal/diag"
	"github.com/wskctl/wskctl/pkg/internal/lazyregexp"
)

// maxProblems bounds the diagnostics about one function's code.
const maxProblems = 20

// unresolved matches esbuild's error about an import that resolve gave no answer for.
var unresolved = lazyregexp.New(`^Could not resolve (?:\w+\()?(".*")\)?$`)

// problem is a diagnostic, and the file that it is about. Without a file, it is about all entries.
type problem struct {
	diag.Diagnostic
	file string
}

// problems returns the errors of a run, and then the warnings that the user can act on.
func (p *pass) problems(result api.BuildResult) []problem {
	var problems []problem
	for _, message := range result.Errors {
		problems = append(problems, p.errorOf(message))
	}
	for _, message := range result.Warnings {
		file := p.fileAt(message.Location)
		isLocalPath := message.ID == "require-resolve-not-external" && strings.HasPrefix(message.Text, `".`)
		if file != "" && p.isOwn(file) || isLocalPath {
			problems = append(problems, problem{warningOf(message, position(p.Tree.Name(file), message.Location)), file})
		}
	}
	return problems
}

func (p *pass) errorOf(message api.Message) problem {
	file := p.fileAt(message.Location)
	err, isOurs := message.Detail.(error)
	match := unresolved().FindStringSubmatch(message.Text)
	switch {
	case match != nil:
		specifier, _ := strconv.Unquote(match[1]) // esbuild has quoted it as Go does.
		err = p.importError(specifier, p.reasons[node.Import{From: file, Specifier: specifier}])
	case isOurs:
	case strings.HasPrefix(message.Text, "Top-level await"):
		err = diag.Advise(errors.New("await is outside a function, and the runtime cannot wait while it loads code"), "move it into the function")
	case message.Location == nil && strings.Contains(message.Text, "define"):
		err = diag.Wrap(errors.New(sentence(message.Text)), diag.InvalidValue,
			diag.Alternative{Text: `write a global name and a JavaScript literal, such as VERSION: '"1.0"'`})
	default:
		err = errors.New(p.reword(message.Text))
	}
	d := diag.FromError(err)
	if d.Code == diag.Failed {
		d.Code = diag.InvalidCode
	}
	if len(d.Remedy) == 0 {
		d.Advisef("correct it")
	}
	if file != "" {
		d.Position = position(p.Tree.Name(file), message.Location)
	} else if message.Location != nil && message.Location.File == "<stdin>" {
		file = entryAt(message.Location)
	}
	return problem{d, file}
}

// entryAt returns the entry that a line of a scan's own entry point requires.
func entryAt(at *api.Location) string {
	specifier, _ := strconv.Unquote(at.LineText[at.Column:min(at.Column+at.Length, len(at.LineText))])
	return strings.TrimPrefix(specifier, entryPrefix)
}

func (p *pass) importError(specifier string, reason error) error {
	switch {
	case reason != nil && !errors.Is(reason, node.ErrNotFound):
		return fmt.Errorf("%q cannot be imported: %w", specifier, reason)
	case node.IsRelative(specifier):
		return diag.Wrap(fmt.Errorf("%q names no file", specifier), diag.MissingFile, diag.Alternative{Text: "create it, or correct the import"})
	default:
		return diag.Wrap(fmt.Errorf("%q names no package that is installed or that package.json lists", specifier), diag.MissingFile,
			diag.Alternative{Text: "add it to package.json and install it"},
			diag.Alternative{Text: p.advice().external})
	}
}

func warningOf(message api.Message, at diag.Position) diag.Diagnostic {
	d := diag.Diagnostic{Severity: diag.Warning, Code: diag.InvalidCode, Position: at, Summary: sentence(message.Text)}
	switch message.ID {
	case "require-resolve-not-external":
		d.Summary = "require.resolve will throw, as a bundle has no separate files"
		d.Advisef("require the module itself")
	case "unsupported-require-call", "unsupported-dynamic-import":
		d.Summary = "the module's name is computed, so the module is not in the bundle"
		d.Advisef(`write the name out, or start it with a directory, as in "./plugins/" + name`)
	default:
		d.Advisef("correct it")
	}
	return d
}

// reword gives the files in one of esbuild's messages the names that the user knows.
func (p *pass) reword(text string) string {
	if _, rest, ok := strings.Cut(text, `"`+namespace+":"); ok {
		name, _, _ := strings.Cut(rest, `"`)
		text = strings.Replace(text, namespace+":"+name, p.Tree.Name(p.files[name]), 1)
	}
	return sentence(text)
}

// sentence starts a message in lower case, as ours do, unless its first word is a name such as JSON.
func sentence(text string) string {
	if len(text) > 1 && (text[1] >= 'a' && text[1] <= 'z' || text[1] == ' ') {
		return strings.ToLower(text[:1]) + text[1:]
	}
	return text
}

// fileAt returns the path in the file system of a message's file, or "".
func (p *pass) fileAt(at *api.Location) string {
	if at == nil {
		return ""
	}
	return p.files[strings.TrimPrefix(at.File, namespace+":")]
}

// position converts a location, whose column counts bytes from 0.
func position(name string, at *api.Location) diag.Position {
	before := at.LineText[:min(at.Column, len(at.LineText))]
	return diag.Position{File: name, Line: at.Line, Column: utf8.RuneCountInString(before) + 1}
}

// diagnose returns those of a run's problems that concern one entry.
func (p *pass) diagnose(g *Graph, problems []problem) diag.List {
	if len(problems) == 0 {
		return nil
	}
	var diags diag.List
	modules := p.reachable(g.File)
	for _, problem := range problems {
		if problem.file == "" || problem.file == g.File || modules[problem.file] != nil {
			diags = append(diags, clampToText(problem.Diagnostic, modules[problem.file]))
		}
	}
	return slices.Clip(diags[:min(len(diags), maxProblems)])
}

// clampToText moves a position in what load has added to a file, such as that of an unexpected end, to its last line.
func clampToText(d diag.Diagnostic, m *module) diag.Diagnostic {
	if m == nil {
		return d
	}
	text := strings.TrimRight(m.text, "\r\n")
	if lines := strings.Count(text, "\n") + 1; d.Position.Line > lines {
		d.Position.Line = lines
		d.Position.Column = utf8.RuneCountInString(text[strings.LastIndex(text, "\n")+1:]) + 1
	}
	return d
}
