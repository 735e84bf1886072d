package diag

// Code says what kind of diagnostic it is. Codes appear in JSON output and in
// the library, so a code is never renamed or reused. Messages may be reworded.
type Code string

// These codes are about reading files.
const (
	// MissingFile means that a file or a directory that is needed does not exist.
	MissingFile Code = "missing-file"
	// Unreadable means that a file cannot be read as what it should be.
	Unreadable Code = "unreadable-file"
	// Syntax means that a file is not valid YAML, JSON or env file syntax.
	Syntax Code = "syntax"
	// Encrypted means that a file or a value is still encrypted.
	Encrypted Code = "encrypted"
	// TooLarge means that the input is past a limit of wskctl, OpenWhisk or Kubernetes.
	TooLarge Code = "too-large"
	// SkippedFile means that a file or a directory was not read.
	SkippedFile Code = "skipped-file"
	// DetectedFormat says which format a directory was taken to be in.
	DetectedFormat Code = "detected-format"
	// EmptyProject means that the input declares nothing, or that the project owns nothing.
	EmptyProject Code = "empty-project"
	// FetchFailed means that code or a dependency could not be downloaded.
	FetchFailed Code = "fetch-failed"
	// InvalidPlan means that a file is no saved plan, is damaged, or has a newer format.
	InvalidPlan Code = "invalid-plan"
)

// These codes are about what the manifests declare.
const (
	// UnknownField means that a field, a kind or a flag is not part of the format.
	UnknownField Code = "unknown-field"
	// MissingField means that a required field or value is absent or empty.
	MissingField Code = "missing-field"
	// InvalidValue means that a field has the wrong type or a value that is not allowed.
	InvalidValue Code = "invalid-value"
	// InvalidName means that OpenWhisk, its gateway or Kubernetes would refuse a name.
	InvalidName Code = "invalid-name"
	// ConflictingFields means that two fields or options cannot be used together.
	ConflictingFields Code = "conflicting-fields"
	// Duplicate means that something is declared twice.
	Duplicate Code = "duplicate"
	// Ignored means that a setting has no effect, or not the one that it seems to have.
	Ignored Code = "ignored"
	// Unsupported means that wskctl or this server does not offer a feature.
	Unsupported Code = "unsupported"
	// UnsetVariable means that a variable is not set and has no default.
	UnsetVariable Code = "unset-variable"
	// UnresolvedValue means that a Secret, a ConfigMap or one of their keys cannot be found or used.
	UnresolvedValue Code = "unresolved-value"
	// InvalidReference means that an entity refers to one that cannot serve it.
	InvalidReference Code = "invalid-reference"
	// Cycle means that entities or files depend on one another in a cycle.
	Cycle Code = "cycle"
	// InvalidCode means that a function's files are missing or are unlikely to run.
	InvalidCode Code = "invalid-code"
	// BuildFailed means that a build step failed or did not behave as declared.
	BuildFailed Code = "build-failed"
	// InvalidFeed means that a feed would refuse or misread a parameter.
	InvalidFeed Code = "invalid-feed"
	// Exposed means that a secret or a function would be less protected than it seems.
	Exposed Code = "exposed"
	// ProjectName means that the project has no name, several names, or a doubtful one.
	ProjectName Code = "project-name"
)

// These codes are about the server.
const (
	// WrongTarget means that the manifests name another server, key or namespace.
	WrongTarget Code = "wrong-target"
	// OwnershipConflict means that another owner has an entity that the plan needs to change.
	OwnershipConflict Code = "ownership-conflict"
	// MissingDependency means that the server lacks an entity or a service that is needed.
	MissingDependency Code = "missing-dependency"
	// InvalidRuntime means that the runtime is unknown, or that the server does not offer it.
	InvalidRuntime Code = "invalid-runtime"
	// OutOfRange means that the server does not allow a limit's value.
	OutOfRange Code = "out-of-range"
	// NeedsPrune means that an entity must be deleted first, which the run may not do.
	NeedsPrune Code = "needs-prune"
	// UnsafePrune means that a prune was refused because it could delete too much.
	UnsafePrune Code = "unsafe-prune"
	// Kept means that an entity stays on the server although it is not wanted.
	Kept Code = "kept"
	// Drift means that the server was changed outside wskctl.
	Drift Code = "drift"
	// FeedRegistration means that a feed's registration could not be checked, changed or removed.
	FeedRegistration Code = "feed-registration"
	// NotChecked means that the server did not tell enough for a check.
	NotChecked Code = "not-checked"
	// MissingKey means that something needs the namespace's key, and only a token was given.
	MissingKey Code = "missing-key"
	// CheckFailed means that a deployed function did not pass one of its checks.
	CheckFailed Code = "check-failed"
	// History means that a release, or something that going back to it needs, is missing or is to be removed.
	History Code = "history"
	// Locked means that another run holds the project's lock.
	Locked Code = "locked"
	// StalePlan means that the secrets or the changes are no longer those of a saved plan.
	StalePlan Code = "stale-plan"
)

// These codes are about wskctl.config.yaml.
const (
	// UnknownEnvironment means that the project declares no environment of the name that was asked for.
	UnknownEnvironment Code = "unknown-environment"
	// CommandNotAllowed means that an environment's command is needed, and that the user has not asked for it.
	CommandNotAllowed Code = "command-not-allowed"
	// CommandFailed means that an environment's envCommand failed.
	CommandFailed Code = "command-failed"
	// VerifyFailed means that an environment's verify command failed after a deploy.
	VerifyFailed Code = "verify-failed"
	// Hook is about a hook of the project: it ran, failed, or cannot run here.
	Hook Code = "hook"
	// Protected means that a write to a protected environment was not confirmed.
	Protected Code = "protected"
	// SignIn says whether an App Builder project's writes use aio's token or the key.
	SignIn Code = "sign-in"
)

// These codes are about other commands.
const (
	// IncompleteExport means that the exported files fall short of an entity.
	IncompleteExport Code = "incomplete-export"
	// NotRenderable means that a cluster could not take a resource as it is.
	NotRenderable Code = "not-renderable"
	// Failed is the code of an error that has no other, such as a server that cannot be reached.
	Failed Code = "failed"
)
