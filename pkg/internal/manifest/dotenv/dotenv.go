// Package dotenv reads env files. It does so by hand because each deployer has its
// own syntax, and the usual libraries quote the file in their errors, know no line
// numbers, and expand $NAME without a bound.
package dotenv

import (
	"bytes"
	"encoding/json"
	"errors"
	"strings"
	"unicode/utf8"

	"github.com/wskctl/wskctl/pkg/internal/diag"
	"github.com/wskctl/wskctl/pkg/internal/entity"
	"github.com/wskctl/wskctl/pkg/internal/lazyregexp"
	"github.com/wskctl/wskctl/pkg/internal/manifest/document"
	"github.com/wskctl/wskctl/pkg/internal/manifest/kit"
	"github.com/wskctl/wskctl/pkg/internal/manifest/resource"
)

var (
	envAssignment = lazyregexp.New(`^[ \t]*(?:export[ \t]+)?([\pL\pN_.-]+)[ \t]*=`)
	envComment    = lazyregexp.New(`[ \t]#`)
	envQuoted     = lazyregexp.New(`(?s)^[ \t]*(?:'([^']*)'|"((?:[^"\\]|\\.)*)")[ \t]*(?:#[^\n]*)?(?:\n|$)`)
)

// File is a file of NAME=value lines, or of one JSON object.
type File struct {
	// Name is the file's name in messages.
	Name        string
	Variables   map[string]Variable
	Diagnostics diag.List
}

// Variable is one assignment in a File.
type Variable struct {
	Value string
	Line  int
}

// Parse reads text whose lines end in line feeds. If OpenServerless would refuse a file in its syntax,
// the file is read in the native syntax, whose errors name the line.
func Parse(name string, text []byte, syntax resource.EnvSyntax) *File {
	f := &File{Name: name, Variables: map[string]Variable{}}
	switch {
	case syntax == resource.NodeEnv:
		f.parseNode(string(text))
	case syntax == resource.AioEnv:
		f.parseNode(string(text))
		f.addUpperCase()
	case syntax == resource.TaskEnv && f.parseTask(string(text)):
	case startsAsJSON(string(text)):
		f.parseJSON(text)
	default:
		f.parse(string(text))
	}
	for _, variable := range f.Variables {
		if !utf8.ValidString(variable.Value) {
			f.Diagnostics.Errorf(diag.Syntax, f.At(variable.Line), "the value is not UTF-8 text").
				Advisef("save the file as UTF-8")
		}
	}
	return f
}

func startsAsJSON(text string) bool { return strings.HasPrefix(strings.TrimSpace(text), "{") }

// parseJSON sets each variable to a string's text, or to the JSON of any other value. A null leaves it unset.
func (f *File) parseJSON(text []byte) {
	var values map[string]entity.JSON
	if err := json.Unmarshal(text, &values); err != nil {
		line := 1
		if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
			line += bytes.Count(text[:max(syntax.Offset-1, 0)], []byte("\n"))
		}
		f.Diagnostics.Errorf(diag.Syntax, f.At(line), "the file starts as JSON, but is not valid").
			Advisef("check the quotes, commas and brackets")
		return
	}
	for doc := range document.Parse(text) {
		if doc.Err != nil {
			f.Diagnostics.Errorf(diag.Syntax, f.At(doc.Err.Line), "%v", doc.Err)
			return
		}
		for _, field := range doc.Root.Fields {
			if value := values[field.Key]; value != "" && value != "null" {
				f.Variables[field.Key] = Variable{kit.Value{JSON: value}.Text(), field.Line}
			}
		}
	}
}

// At returns the position of a line of the file.
func (f *File) At(line int) diag.Position { return diag.Position{File: f.Name, Line: line} }

func (f *File) parse(text string) {
	for line := 1; text != ""; {
		rest := f.parseStatement(strings.TrimPrefix(text, "\uFEFF"), line)
		line += strings.Count(text[:len(text)-len(rest)], "\n")
		text = rest
	}
}

// parseStatement reads the line or the assignment at the start of text, and
// returns what follows. A later assignment replaces an earlier one, as in a shell.
func (f *File) parseStatement(text string, line int) (rest string) {
	first, rest, _ := strings.Cut(text, "\n")
	if trimmed := strings.TrimSpace(first); trimmed == "" || trimmed[0] == '#' {
		return rest
	}
	assignment := envAssignment().FindStringSubmatch(first)
	if assignment == nil {
		f.Diagnostics.Errorf(diag.Syntax, f.At(line), "the line is no assignment").
			Advisef("write NAME=value, with quotes around a value of several lines")
		return rest
	}
	name := assignment[1]
	value := first[len(assignment[0]):]
	if start := strings.TrimLeft(value, " \t"); !strings.HasPrefix(start, `"`) && !strings.HasPrefix(start, "'") {
		f.Variables[name] = Variable{strings.TrimSpace(envComment().Split(value, 2)[0]), line}
		return rest
	}
	text = text[len(assignment[0]):]
	quoted := envQuoted().FindStringSubmatch(text)
	if quoted == nil {
		f.Diagnostics.Errorf(diag.Syntax, f.At(line), "the value's quote is not closed, or text follows it").
			Advisef("put one pair of quotes around the whole value")
		return "" // The lines that follow may be the rest of the value, so they are not read.
	}
	f.Variables[name] = Variable{quoted[1] + unescape(quoted[2]), line}
	return text[len(quoted[0]):]
}

// unescape resolves the escapes in text from between double quotes, and keeps any other backslash.
func unescape(text string) string {
	return strings.NewReplacer(`\n`, "\n", `\r`, "\r", `\"`, `"`, `\$`, `$`, `\\`, `\`).Replace(text)
}
