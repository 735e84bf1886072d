package resource

import (
	"context"
	"net/url"

	"github.com/wskctl/wskctl/pkg/internal/diag"
	"github.com/wskctl/wskctl/pkg/internal/entity"
	"github.com/wskctl/wskctl/pkg/internal/manifest/document"
	"github.com/wskctl/wskctl/pkg/internal/source/tree"
)

// Format is an entry in the registry of package manifest. A format sets the functions for the
// one or two ways in which it is detected, and leaves the others nil. They are listed here in
// the order in which they are tried.
type Format struct {
	Name string
	// Platform names the hosting platform whose own format this is, if there is one.
	Platform string

	// Detect returns the paths of the files, such as kustomization.yaml, that make a whole
	// directory a project of this format. Load then gets the directory, which is not searched.
	Detect func(in Input, dir string) []string
	// Unnamed, if it is set, gets the detected directories that the user did not name, in place of Load.
	Unnamed func(ctx context.Context, in Input, dirs []string) Set

	// Recognizes reports whether a single file is in this format. It is asked about every YAML
	// and JSON file of a directory that no format has detected, so it must be quick to say no.
	Recognizes func(file File) bool

	// Load reads what Detect or Recognizes found.
	Load func(ctx context.Context, in Input, dir Directory) Set

	// ReadDocument reads a Kubernetes document, if its apiVersion is this format's.
	// Such documents may share a file with those of other formats.
	ReadDocument func(file File, root *document.Node) (set Set, ok bool)
	// Mentions reports whether text seems to hold such a document. A syntax error in it then stops the run.
	Mentions func(text []byte) bool

	// Infer is asked about a named directory in which no manifest was found. It reports whether
	// the layout alone makes the directory a project of this format. The set counts either way.
	Infer func(ctx context.Context, in Input, dir Directory) (set Set, ok bool)
	// Layout names the subdirectory that Infer goes by. It is searched only if no format takes it.
	Layout string
}

// Directory is what a Format is asked to read.
type Directory struct {
	// Path is the directory in the file system, without symbolic links. It is empty if Files is set.
	Path string
	// Files are the files that the format recognized: either all that the user named,
	// or all that are in one directory.
	Files []File

	// Unread lists, for Infer, the files in the directory that may be damaged manifests.
	Unread diag.List
	// Nested names, for Infer, the formats that recognize a file below the Layout subdirectory.
	Nested []string
}

// Input is everything that a Format may use.
type Input struct {
	Settings

	Tree tree.Tree
	// ReadFile reads a text file, given its path in Tree. All its diagnostics are errors.
	ReadFile func(file string) (File, diag.List)
}

// Settings are the user's options for the formats that have variables and overrides.
type Settings struct {
	// Variable looks a name up in the environment, and then in the env file. It is never nil in an Input.
	Variable func(name string) (value string, set bool)
	// VariablesNear is Variable for a project that has its own env files and its own syntax for
	// them. They are consulted before the usual env file, unless the user named one. It is never
	// nil in an Input.
	VariablesNear func(syntax EnvSyntax, envFiles ...string) Variables
	// AioSetting, if it is set, looks a key up in the user's own settings of Adobe's aio.
	AioSetting func(key string) string
	// Trusted allows features that run no code and fetch nothing, but whose cost cannot be bounded
	// beforehand.
	Trusted bool
	// AllowUnset treats an unset variable as an empty one.
	AllowUnset bool
	// Checkout fetches a version of a git repository, and returns its directory in the file system. If it
	// is nil, nothing is fetched.
	Checkout func(ctx context.Context, url, version string) (directory string, err error)

	// HookResults has the result of each hook that has run, by its ID.
	HookResults map[string]entity.JSON
	// Prebuilt takes the archives that the format's own tool has built, in place of building them.
	Prebuilt bool

	// Overrides is the path of a file whose values override the manifest's.
	Overrides string
	// Parameters override those of the same name, wherever they are declared.
	Parameters map[string]entity.JSON
	// Origin, if it is set, is the URL that stdin was downloaded from. Paths of code are relative to it.
	Origin *url.URL
	// Strict turns off the corrections that a format would make, such as of a runtime that does not suit a
	// file.
	Strict bool
}

// Use says what a variable is used for, which decides which commands need it.
type Use int

const (
	// InName is the name of an entity or a project. Every command needs it.
	InName Use = iota
	// InField is any other text that may be printed, such as a path.
	InField
	// InValue is a parameter, env or annotation value, needed only to deploy.
	InValue
)

// Unset is one use of a variable that is not set and has no default. A format only records it, and
// package project decides whether it is an error.
type Unset struct {
	Name     string
	Position diag.Position
	Use      Use
	// Optional says that the format takes the variable as empty, so that it is never an error.
	Optional bool
}
