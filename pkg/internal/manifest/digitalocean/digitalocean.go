// Package digitalocean reads DigitalOcean Functions projects. Their directories say which functions
// exist, and project.yml, if there is one, configures them.
package digitalocean

import (
	"context"
	"path"
	"slices"
	"strings"

	"github.com/wskctl/wskctl/pkg/internal/diag"
	"github.com/wskctl/wskctl/pkg/internal/lazyregexp"
	"github.com/wskctl/wskctl/pkg/internal/manifest/document"
	"github.com/wskctl/wskctl/pkg/internal/manifest/kit"
	"github.com/wskctl/wskctl/pkg/internal/manifest/layout"
	"github.com/wskctl/wskctl/pkg/internal/manifest/resource"
)

const (
	formatName   = "DigitalOcean"
	libDirectory = "lib"
	webDirectory = "web"
)

// listOfNames matches the start of a list of packages or functions, even in a file that cannot be
// parsed.
var listOfNames = lazyregexp.New(`(?m)^[ \t-]*(packages|functions|actions)[ \t]*:?[ \t]*(#.*)?\n(\s*#.*\n)*\s*-\s*name\b`)

// configNames returns the names that project.yml may have, in order of precedence.
func configNames() []string { return []string{"project.yml", "project.yaml", "projectconfig.yml"} }

// rank returns the index of a file's name in configNames, or -1.
func rank(file string) int { return slices.Index(configNames(), strings.ToLower(path.Base(file))) }

// Format returns DigitalOcean's format.
func Format() resource.Format {
	return resource.Format{Name: formatName, Platform: formatName, Recognizes: recognizes, Load: load, Infer: infer, Layout: layout.Directory}
}

// recognizes goes by a file's contents, because other programs also have a project.yml. A file with
// another name counts only if the user named it, because a project may have one for each environment.
func recognizes(file resource.File) bool {
	// Our own manifests are often called project.yaml, and may be large, so they are ruled out without parsing.
	if kit.HasTopLevelKey(file.Text, "apiVersion") {
		return false
	}
	usual := rank(file.Name) >= 0
	if !usual && (!file.Named || !kit.Mentions(file.Text, "packages") || kit.Mentions(file.Text, "apiVersion")) {
		return false
	}
	root, err := parse(newTemplate(string(file.Text)))
	if err != nil || !root.Is(document.Map) {
		return listOfNames().Match(file.Text) && !kit.Mentions(file.Text, "apiVersion")
	}
	switch packages := root.Get("packages"); {
	case root.Has("apiVersion"):
		return false
	case packages.Is(document.List):
		return usual && len(packages.Items) == 0 || slices.ContainsFunc(packages.Items, func(pkg *document.Node) bool {
			return pkg.Has("functions", "actions", "binding") || usual && pkg.Has("name")
		})
	default:
		foreign := slices.ContainsFunc(root.Fields, func(f document.Field) bool {
			return f.Key == "packages" && f.Value.Kind == document.Map || !slices.Contains(projectKeys(), f.Key)
		})
		return usual && (!foreign && len(root.Fields) > 0 || listOfNames().Match(file.Text))
	}
}

// load reads one project for each directory that has some of the files.
func load(_ context.Context, in resource.Input, dir resource.Directory) resource.Set {
	var set resource.Set
	files := slices.SortedStableFunc(slices.Values(dir.Files), func(a, b resource.File) int { return rank(a.Name) - rank(b.Name) })
	chosen := map[string]string{}
	for _, file := range files {
		switch first, taken := chosen[file.Dir]; {
		case !taken:
			chosen[file.Dir] = file.Name
			p := layout.Open(formatName, in, file.Dir)
			if !file.Named {
				CheckConfig(p)
			}
			set.Add(read(p, &file))
		case file.Named:
			set.Errorf(diag.Duplicate, file.At(0), "%s describes the same directory", first).
				Advisef("name only one of the two")
		default:
			set.Notef(diag.SkippedFile, file.At(0), "skipped, since %s describes this directory", first).
				Advisef("remove one of the two")
		}
	}
	return set
}

// reader reads one project.
type reader struct {
	*layout.Project
	// file is project.yml, if there is one.
	file     resource.File
	template *template
	// substitutions has an entry for each value that came from a variable or a file.
	substitutions map[*document.Node]*substitution
	lib           library
	schedules     []schedule
}

func read(p *layout.Project, config *resource.File) resource.Set {
	r := &reader{Project: p, substitutions: map[*document.Node]*substitution{}}
	r.Own(layout.Directory, libDirectory)
	r.UseEnvFiles(resource.NodeEnv, layout.EnvFile)
	var root *document.Node
	if config != nil {
		var ok bool
		root, ok = r.readConfig(*config)
		if !ok {
			return r.Set
		}
	}
	r.CheckDamage()
	if r.IsDirectory(webDirectory) {
		r.Notef(diag.Ignored, r.At(webDirectory, 0), "static files are not deployed, as OpenWhisk serves none").
			Advisef("publish them as a static site, such as on App Platform, or return them from a web function")
	}
	r.section("the project", root).readProject()
	r.recordUnset(root)
	r.ExplainUnset("the .env beside project.yml")
	return r.Set
}

// readConfig parses project.yml and substitutes its variables. The root is nil if the file is empty.
func (r *reader) readConfig(file resource.File) (root *document.Node, ok bool) {
	r.file = file
	r.template = newTemplate(string(file.Text))
	root, err := parse(r.template)
	if err != nil {
		r.Errorf(diag.Syntax, r.line(r.template.line(err.Line)), "%v", err)
		return nil, false
	}
	if root != nil && r.Spend(resource.CostOf(root)) {
		r.substitute(root)
	}
	return root, root == nil || !r.OverBudget()
}

// parse returns the file's one document, or nil.
func parse(t *template) (root *document.Node, err *document.Error) {
	for doc := range document.Parse([]byte(t.text)) {
		switch {
		case doc.Err != nil:
			return nil, doc.Err
		case root != nil:
			const remedy = "remove the line with --- before it"
			return nil, &document.Error{Line: doc.Root.Line, Message: "the file has a second document", Remedy: remedy}
		}
		root = doc.Root
	}
	return root, nil
}

// line returns the position of a line of project.yml.
func (r *reader) line(number int) diag.Position { return r.file.At(number) }
