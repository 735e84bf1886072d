// Package environment reads wskctl.config.yaml, which has a project's defaults and names the
// places that it is deployed to. The command line and the Go library share it. It reads no
// variables of its own accord, and runs the file's commands only if the caller allows that.
package environment

import (
	"cmp"
	"maps"
	"slices"

	"github.com/wskctl/wskctl/pkg/internal/diag"
)

// Environment is one entry of the file's environments, with the file's defaults filled in. Without
// a Name, it is the defaults alone. Its paths are absolute, or relative to the current directory.
type Environment struct {
	Name string
	// Project is the project's name, and Path is where its manifests are.
	Project, Path string
	// History is how many releases to keep.
	History int

	APIHost, Namespace string
	CACert, Properties string
	// EnvFile and EnvCommand supply the variables. At most one is set.
	EnvFile, EnvCommand string

	Prefix            string
	Prune             bool
	FailOnDrift       bool
	Protected         bool
	RollbackOnFailure bool
	// Verify is a command that must pass after the checks.
	Verify string

	// Origin has the line of each key that is set, and Written has its value as it stands there.
	Origin  diag.Origin
	Written map[string]string
}

// Keys lists the keys that are set, in the order of the file.
func (e *Environment) Keys() []string {
	return slices.SortedFunc(maps.Keys(e.Written), func(a, b string) int {
		return cmp.Or(cmp.Compare(e.Origin.Lines[a], e.Origin.Lines[b]), cmp.Compare(a, b))
	})
}

// Source says where a key is set, such as "apihost in wskctl.config.yaml:7". It is empty if the key is not set.
func (e *Environment) Source(key string) string {
	if _, set := e.Origin.Lines[key]; !set {
		return ""
	}
	return key + " in " + e.Origin.At(key).String()
}

// File is a wskctl.config.yaml.
type File struct {
	// Name is the file's path. It is empty if the project has no such file.
	Name     string
	Defaults Environment
	// Environments are in the order of the file.
	Environments []Environment
}

// Names lists the names of the environments.
func (f *File) Names() []string {
	var names []string
	for _, e := range f.Environments {
		names = append(names, e.Name)
	}
	return names
}

// all lists the defaults and the environments.
func (f *File) all() []Environment { return slices.Concat([]Environment{f.Defaults}, f.Environments) }
