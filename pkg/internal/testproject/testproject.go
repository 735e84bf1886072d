// Package testproject loads projects from memory for table tests, and describes
// what they declare in lines of text.
package testproject

import (
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/wskctl/wskctl/pkg/internal/convert"
	"github.com/wskctl/wskctl/pkg/internal/entity"
	"github.com/wskctl/wskctl/pkg/internal/install"
	"github.com/wskctl/wskctl/pkg/internal/manifest"
	"github.com/wskctl/wskctl/pkg/internal/manifest/resource"
	"github.com/wskctl/wskctl/pkg/internal/project"
	"github.com/wskctl/wskctl/pkg/internal/shell"
)

const (
	// Secret is a value that no diagnostic may show.
	Secret = "hunter2"
	// Link is the prefix of contents that stand for a symbolic link.
	Link = "-> "

	directory = "home/app"
)

// Files holds contents by their paths from the project's directory. A name that ends in * is executable.
type Files map[string]string

// Case is a project, and what loading it gives.
type Case struct {
	Files     Files
	Variables map[string]string
	// Paths default to the project's directory.
	Paths      []string
	EnvFile    string
	Mode       convert.Mode
	AllowUnset bool

	// Want has lines that the description must contain. After a leading !, it has a prefix that no line may have.
	Want []string
	// Diagnostics has the start of each diagnostic, in order, such as "error a.yml:1: the".
	Diagnostics []string
}

// Options returns the options that load the case's project.
func (c Case) Options() project.Options {
	fsys := fstest.MapFS{directory: {Mode: fs.ModeDir}}
	for name, contents := range c.Files {
		file := &fstest.MapFile{Data: []byte(contents)}
		if target, isLink := strings.CutPrefix(contents, Link); isLink {
			file = &fstest.MapFile{Data: []byte(target), Mode: fs.ModeSymlink}
		} else if strings.HasSuffix(name, "*") {
			file.Mode = 0o755
		}
		fsys[path.Join(directory, strings.TrimSuffix(name, "*"))] = file
	}
	o := project.Options{FS: fsys, WorkDir: directory, Mode: c.Mode, Builder: shell.New("", nil), Installer: install.New("", nil, "")}
	o.Trusted = true
	o.AllowUnset = c.AllowUnset
	o.Environment = func(name string) (string, bool) {
		value, set := c.Variables[name]
		return value, set
	}
	for _, name := range c.Paths {
		o.Paths = append(o.Paths, path.Join(directory, name))
	}
	if o.Paths == nil {
		o.Paths = []string{directory}
	}
	if c.EnvFile != "" {
		o.EnvFile = path.Join(directory, c.EnvFile)
	}
	return o
}

// Resources returns what the case's files declare, before it is converted to entities.
func (c Case) Resources(t *testing.T) []resource.Resource {
	t.Helper()
	o := c.Options()
	set := manifest.NewReader(o.FS, o.WorkDir).Read(t.Context(), manifest.Inputs{Paths: o.Paths})
	require.Empty(t, set.Diagnostics.Errors())
	return set.Resources
}

// Run checks each case in a subtest.
func Run(t *testing.T, cases map[string]Case) {
	t.Helper()
	for intent, c := range cases {
		t.Run(intent, func(t *testing.T) {
			p := project.Load(t.Context(), c.Options())
			var diags []string
			for _, diagnostic := range p.Diagnostics() {
				diags = append(diags, fmt.Sprintf("%s %s", diagnostic.Severity, diagnostic))
			}
			require.Len(t, diags, len(c.Diagnostics))
			for i, diagnostic := range diags {
				assert.True(t, strings.HasPrefix(diagnostic, c.Diagnostics[i]), "want %s\n got %s", c.Diagnostics[i], diagnostic)
				assert.NotContains(t, diagnostic, Secret)
				assert.NotContains(t, diagnostic, "spec.")
			}
			checkLines(t, c.Want, describe(p))
		})
	}
}

// WithoutSources returns the values without the record of where they came from, for tests that are not about that.
func WithoutSources(values entity.Values) entity.Values {
	bare := entity.Values{}
	for name, value := range values {
		value.Source = nil
		bare[name] = value
	}
	return bare
}

// InterpolatedWithoutSources is WithoutSources for the values of a resource.
func InterpolatedWithoutSources(values map[string]entity.Interpolated) map[string]entity.Interpolated {
	bare := map[string]entity.Interpolated{}
	for path, value := range values {
		value.Source = nil
		bare[path] = value
	}
	return bare
}

func checkLines(t *testing.T, want, got []string) {
	t.Helper()
	for _, line := range want {
		if start, absent := strings.CutPrefix(line, "!"); absent {
			assert.Empty(t, slices.DeleteFunc(slices.Clone(got), func(g string) bool { return !strings.HasPrefix(g, start) }))
		} else {
			assert.Contains(t, got, line)
		}
	}
}

// describe returns a line for each entity, and one for each of its fields that is set.
func describe(p *project.Project) (lines []string) {
	for _, e := range p.Entities() {
		lines = append(lines, e.String())
		add := func(what string, value any) {
			if text := fmt.Sprint(value); !slices.Contains([]string{"", "false", "[]"}, text) {
				lines = append(lines, fmt.Sprintf("%s %s %s", e.Name, what, text))
			}
		}
		for what, value := range map[string]any{
			"runtime": e.Exec.Runtime, "main": e.Exec.Main, "image": e.Exec.Image, "sequence": e.Exec.Components,
			"publish": e.Publish, "binds": e.Binding, "on": e.Trigger, "runs": e.Function, "disabled": e.Disabled,
			"adopt": e.Adopt, "family": e.Exec.FallbackFamily,
		} {
			add(what, value)
		}
		for limit, value := range e.Limits {
			add(string(limit), value)
		}
		describeValues("parameter", e.Parameters, add)
		describeValues("annotation", e.Annotations, add)
		if e.Feed != nil {
			add("substitutes", e.Feed.Replaces)
			describeValues("feed", e.Feed.Parameters, add)
		}
		describeCode(e.Exec.Code, add)
	}
	slices.Sort(lines)
	return lines
}

func describeValues(what string, values entity.Values, add func(what string, value any)) {
	for key, value := range values {
		label := what
		if value.Env {
			label = "env"
		}
		if value.Secret {
			label = "secret " + label
		}
		add(label, key+"="+string(value.JSON))
	}
}

func describeCode(code *entity.Code, add func(what string, value any)) {
	switch {
	case code == nil:
	case code.Build != nil:
		add("build", code.Build.Command)
	case code.Open != nil:
		archive, err := code.Open()
		if err != nil {
			add("archive", err.Error())
			return
		}
		defer archive.Close()
		var names []string
		for _, entry := range archive.Entries {
			names = append(names, entry.Path)
		}
		add("archive", names)
	default:
		add("code", code.Text)
	}
}
