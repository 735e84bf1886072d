package environment

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/wskctl/wskctl/pkg/internal/diag"
)

// Commands says what becomes of an environment's envCommand and verify.
type Commands int

const (
	// SkipCommands goes on without them, as a run that needs no secrets can.
	SkipCommands Commands = iota
	// RefuseCommands stops a run that needs one of them.
	RefuseCommands
	// RunCommands runs them.
	RunCommands
)

// Options says which project and which of its environments a run is about.
type Options struct {
	// Name is the environment's. If it is empty, only the file's defaults apply.
	Name string
	// Paths are those that the user gave. The first decides which file applies.
	Paths []string
	// Stdin says that manifests come from the standard input too.
	Stdin bool
	// EnvFile, if it is set, replaces the environment's env file or command.
	EnvFile  string
	Commands Commands
	// OnCommand, if it is set, is called as a command starts, and the function that it returns as the command ends.
	OnCommand func(name string) (end func())
	// Environ has the variables that commands get, and Home is what ~ stands for.
	Environ []string
	Home    string
}

// Selection is the settings that apply to one run. The zero Selection is that of a project without the file.
type Selection struct {
	Environment

	File File
	// Paths are the files and directories to load.
	Paths []string

	options Options
	// The output of envCommand is kept, since a vault may ask for a touch or count each use.
	once      sync.Once
	output    []byte
	outputErr error
}

// Select finds the file that applies to a project, and the environment in it.
func Select(o Options) (*Selection, error) {
	path := "."
	if len(o.Paths) > 0 {
		path = o.Paths[0]
	}
	file, err := Find(path, o.Home)
	if err != nil {
		return nil, err
	}
	s := &Selection{Environment: file.Defaults, File: file, Paths: slices.Clone(o.Paths), options: o}
	if o.Name != "" {
		index := slices.Index(file.Names(), o.Name)
		if index < 0 {
			return nil, unknownEnvironment(file, o.Name, path)
		}
		s.Environment = file.Environments[index]
	}
	if o.EnvFile != "" {
		s.EnvFile = o.EnvFile
		s.EnvCommand = ""
	}
	switch defaultPath := cmp.Or(s.Path, s.Dir()); {
	case len(o.Paths) == 0 && o.Stdin && o.Name == "":
		// Manifests on stdin may belong to any project, so the file only guards its namespaces.
		s.Environment = Environment{}
	case len(o.Paths) == 0 && o.Stdin:
		s.Project = ""
	case len(o.Paths) == 0:
		s.Paths = []string{defaultPath}
	case isSameFile(path, file.Name), s.Path != "" && isSameFile(path, s.Dir()):
		// The file and its directory stand for the project, as the current directory does.
		s.Paths[0] = defaultPath
	}
	return s, nil
}

// announce calls OnCommand.
func (s *Selection) announce(command string) (end func()) {
	if s.options.OnCommand == nil {
		return func() {}
	}
	return s.options.OnCommand(command)
}

// Dir returns the directory of the file, in which its commands run.
func (s *Selection) Dir() string { return filepath.Dir(s.File.Name) }

func unknownEnvironment(file File, name, path string) error {
	var diags diag.List
	names := file.Names()
	switch {
	case file.Name == "" && exists(FileName):
		diags.Errorf(diag.UnknownEnvironment, diag.Position{},
			"there is no environment %q: %s has no %s, and the one in the current directory does not name it", name, path, FileName).
			Advisef("leave the path out, or make it the environment's path")
	case file.Name == "":
		diags.Errorf(diag.UnknownEnvironment, diag.Position{}, "there is no environment %q, as the project has no %s", name, FileName).
			Advisef("write one, or run from the directory that has it")
	case len(names) == 0:
		diags.Errorf(diag.UnknownEnvironment, file.Defaults.Origin.Position, "there is no environment %q, nor any other", name).
			Advisef("add it under environments")
	default:
		diags.Errorf(diag.UnknownEnvironment, file.Defaults.Origin.At("environments"),
			"there is no environment %q%s", name, diag.Suggest(name, slices.Values(names))).
			Advisef("choose one of %s", strings.Join(names, ", "))
	}
	return diags.Err()
}
