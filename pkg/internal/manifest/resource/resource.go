// Package resource defines what every manifest format takes and returns, so that no code after the
// loader needs to know about formats.
package resource

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/wskctl/wskctl/pkg/apis/v1alpha1"
	"github.com/wskctl/wskctl/pkg/internal/diag"
	"github.com/wskctl/wskctl/pkg/internal/entity"
)

// These are the kinds of Store.
const (
	Secret    = "Secret"
	ConfigMap = "ConfigMap"
)

// File is one input of a format.
type File struct {
	// Name is the file's name in messages.
	Name string
	// Path is the file in the file system, without symbolic links. It is empty for stdin.
	Path string
	// Dir is the directory that its paths are relative to.
	Dir string
	// Text is the contents in UTF-8, with lines that end in line feeds.
	Text []byte
	// Named says that the user named this file, and not only its directory.
	Named bool
}

// At returns the position of a line of the file. Line 0 stands for the whole file.
func (f File) At(line int) diag.Position { return diag.Position{File: f.Name, Line: line} }

// Resource is one declaration, with all the fields that could be read.
type Resource struct {
	// Object points to a Package, Function, Trigger, Rule or API of package v1alpha1.
	Object metav1.Object
	Origin diag.Origin
	// Dir is the directory that its paths are relative to.
	Dir string
	// FromStdin says that it came from stdin.
	FromStdin bool
	// InvalidFields lists the fields whose errors are already reported, so that later checks skip them.
	InvalidFields []string
	// Interpolated has the values that came from variables. They are secret, so Object lacks them. The
	// keys are paths below spec.parameters, spec.env, spec.annotations or spec.feed.parameters.
	Interpolated map[string]entity.Interpolated
	// Defaulted has the sources of the values, secret or not, in which a default stands in for a variable. Its
	// keys are like those of Interpolated.
	Defaulted map[string]*entity.ValueSource
	// ObjectsFrom refers to JSON objects whose fields become parameters, and AnnotationsFrom refers to
	// values that become annotations. Our own resources have neither.
	ObjectsFrom, AnnotationsFrom []v1alpha1.ValueSource

	// Format names the format that declared the resource. It is empty for Kubernetes resources, which are
	// ours and IBM's: only their field paths and metadata.name mean anything to the user.
	Format string
	// Adopt takes over an entity of the same name that nobody manages.
	Adopt bool
	// ServerDecidesAPIKey leaves provide-api-key to the server unless the function declares it.
	ServerDecidesAPIKey bool
	// StaysDisabled leaves a rule disabled if someone has disabled it on the server.
	StaysDisabled bool
	// WebDomain is entity.Entity.WebDomain.
	WebDomain string
	// DecodeValues reads a referenced value as JSON wherever it looks like JSON.
	DecodeValues bool
	// FallbackFamily is the family of runtimes to fall back on if the runtime names none that the server has.
	FallbackFamily string
	// Unsupported says why no OpenWhisk can run the entity, if none can. It has a remedy.
	Unsupported error
	// FeedReplaces names another platform's service that the trigger's feed stands in for.
	FeedReplaces string
	CodeOptions  CodeOptions
	BuildOptions BuildOptions
}

// CodeOptions says how a function's code is fetched and packed, where spec.code cannot.
type CodeOptions struct {
	// AllowNoChecksum lets code come from a URL that has no checksum.
	AllowNoChecksum bool
	// TokenSecrets name the Secrets that may hold a token for that URL. The first that does is used.
	TokenSecrets []string
	// SkipTemporaryFiles leaves the files of editors and file managers out of the archive.
	SkipTemporaryFiles bool
	// SkipNames has path.Match patterns for the base names of further files to leave out.
	SkipNames []string
	// FollowLinks packs the targets of links that leave the function's directory.
	FollowLinks bool
	// UnwrapSingleFile sends a directory's only file as it is, and not as an archive.
	UnwrapSingleFile bool
	// Boundary, if it is set, is the directory outside which a bundle may import nothing.
	Boundary string
	// Webpack, if it is set, takes the place of the settings in spec.code.bundle, and lets a bundle have includes.
	Webpack *Webpack
	// Pending names a hook that has not run, and that may create the code or what it imports.
	Pending string
}

// BuildOptions says how a function is built, where spec.code.build cannot.
type BuildOptions struct {
	// Implied says that the build follows from the function's files, so the user cannot list its inputs.
	Implied bool
	// InstallsOnly says that the build only installs dependencies, so any other
	// file that is uploaded is a source, even if git ignores it.
	InstallsOnly bool
	// DependsOn runs before the build, once for all the functions that share it.
	DependsOn entity.Command
}

// SecretOrConfigMap is a Secret or a ConfigMap.
type SecretOrConfigMap struct {
	Kind, Name string
	Position   diag.Position
	Data       map[string][]byte
	// Metadata and Immutable are kept for a ConfigMap, which may be rendered.
	Metadata  metav1.ObjectMeta
	Immutable bool
	// Diagnostics are reported only if the store is used, because it may be meant for another program.
	Diagnostics diag.List
}

// ProjectName is one place where the input names the project.
type ProjectName struct {
	Name     string
	Position diag.Position
}

// DeferredError is an error that stops only the commands that need what it is about,
// such as a required value that is empty.
type DeferredError struct {
	diag.Diagnostic
	Use Use
}

// Set is all that some files declare, in the order of the files.
type Set struct {
	Resources    []Resource
	Stores       []SecretOrConfigMap
	ProjectNames []ProjectName
	Diagnostics  diag.List
	// Unread has an error for each file that may have declared something and
	// could not be read as a manifest. They matter only to a run that would prune.
	Unread diag.List
	// Unsupported has an error for each file of a deployer whose format is not
	// read. They matter only if nothing else is declared.
	Unsupported diag.List
	// CodeDiagnostics are about the functions' files, so they do not stop an undeploy.
	CodeDiagnostics diag.List
	// SecretFiles are the paths of the files that hold a Secret.
	SecretFiles []string
	// Owned lists the paths of the files and directories that a format has dealt with, which the search
	// then skips.
	Owned          []string
	Unset          []Unset
	DeferredErrors []DeferredError
	// Predecessors are other deployers' annotations that show ownership of an entity without our mark.
	Predecessors []entity.Predecessor
	// Destinations has one for each project that names its server, key or namespace.
	Destinations []entity.Destination
	// Inputs are the values that a project declares for its own files to use.
	Inputs entity.Values
	// Hooks are those that have not run yet. The hooks of one stage run in this order.
	Hooks []Hook
	// Cost is how much of the budget the files have used.
	Cost Cost
}

// Add appends what another set holds.
func (s *Set) Add(other Set) {
	s.Resources = append(s.Resources, other.Resources...)
	s.Stores = append(s.Stores, other.Stores...)
	s.ProjectNames = append(s.ProjectNames, other.ProjectNames...)
	s.Diagnostics = append(s.Diagnostics, other.Diagnostics...)
	s.Unread = append(s.Unread, other.Unread...)
	s.Unsupported = append(s.Unsupported, other.Unsupported...)
	s.CodeDiagnostics = append(s.CodeDiagnostics, other.CodeDiagnostics...)
	s.SecretFiles = append(s.SecretFiles, other.SecretFiles...)
	s.Owned = append(s.Owned, other.Owned...)
	s.Unset = append(s.Unset, other.Unset...)
	s.DeferredErrors = append(s.DeferredErrors, other.DeferredErrors...)
	s.Predecessors = append(s.Predecessors, other.Predecessors...)
	s.Destinations = append(s.Destinations, other.Destinations...)
	s.Hooks = append(s.Hooks, other.Hooks...)
	if s.Inputs == nil {
		s.Inputs = other.Inputs
	}
	s.Cost.Add(other.Cost)
}

// Errorf adds an error to the diagnostics.
func (s *Set) Errorf(code diag.Code, at diag.Position, format string, args ...any) *diag.Diagnostic {
	return s.Diagnostics.Errorf(code, at, format, args...)
}

// Warnf adds a warning to the diagnostics.
func (s *Set) Warnf(code diag.Code, at diag.Position, format string, args ...any) *diag.Diagnostic {
	return s.Diagnostics.Warnf(code, at, format, args...)
}

// Notef adds a note to the diagnostics.
func (s *Set) Notef(code diag.Code, at diag.Position, format string, args ...any) *diag.Diagnostic {
	return s.Diagnostics.Notef(code, at, format, args...)
}

// Len counts the resources, stores and diagnostics.
func (s *Set) Len() int { return len(s.Resources) + len(s.Stores) + len(s.Diagnostics) + len(s.Unread) }

// OverBudget reports whether the input has exceeded a limit, so that reading must stop.
func (s *Set) OverBudget() bool { return s.Cost.Excess() != "" }

// AddProjectLabel records the project that an object names in its labels, if it names one.
func (s *Set) AddProjectLabel(object metav1.Object, origin diag.Origin) {
	if name, ok := object.GetLabels()[v1alpha1.ProjectLabel]; ok {
		s.ProjectNames = append(s.ProjectNames, ProjectName{name, origin.At("metadata.labels." + v1alpha1.ProjectLabel)})
	}
}

// AddUnread records a file that may have declared entities, so that nothing is pruned.
// The cause is an error that has a remedy, or else a string, and the caller then adds the remedy.
func (s *Set) AddUnread(at diag.Position, cause any) *diag.Diagnostic {
	return s.Unread.Errorf(diag.UnsafePrune, at, "this may have declared entities, but was not read: %v", cause)
}
