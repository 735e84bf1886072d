// Package entity is the model that the other packages share. It has OpenWhisk's entities, both desired
// and live, their names, their digests, and the mark that records who wrote them. It does no I/O.
package entity

import (
	"maps"

	"github.com/wskctl/wskctl/pkg/internal/diag"
)

// Kind is one of OpenWhisk's four collections, or its gateway's APIs. Its value is the kind of the
// matching Kubernetes resource.
type Kind string

// The kinds of entity.
const (
	Package  Kind = "Package"
	Function Kind = "Function"
	Trigger  Kind = "Trigger"
	Rule     Kind = "Rule"
	API      Kind = "API"
)

// Kinds lists every kind, in the order that people read a project.
func Kinds() []Kind { return []Kind{Package, Function, Trigger, Rule, API} }

// Collections lists the kinds that OpenWhisk itself holds, in one name space.
func Collections() []Kind { return []Kind{Package, Function, Trigger, Rule} }

// Noun is the kind as it appears in a sentence.
func (k Kind) Noun() string {
	switch k {
	case "":
		return "entity"
	case API:
		return string(k)
	default:
		return string(k[0]|0x20) + string(k[1:])
	}
}

// These annotations mean something to OpenWhisk or to wskctl.
const (
	AnnotationMark      = "wskctl"
	AnnotationExec      = "exec"    // The server adds it to functions.
	AnnotationBinding   = "binding" // The server adds it to bindings.
	AnnotationFeed      = "feed"
	AnnotationAPIKey    = "provide-api-key"
	AnnotationWeb       = "web-export"
	AnnotationRawHTTP   = "raw-http"
	AnnotationFinal     = "final"
	AnnotationWebAuth   = "require-whisk-auth"
	AnnotationConductor = "conductor"
	// AnnotationManaged is the mark of wskdeploy, and of Adobe's aio.
	AnnotationManaged = "whisk-managed"
	// AnnotationAdobeAuth asks App Builder's tools to put a validator before a web function. No server acts on it.
	AnnotationAdobeAuth = "require-adobe-auth"
	// AnnotationNoDownload makes Adobe's server withhold a function's code.
	AnnotationNoDownload = "disable-download"
)

// Entity is a package, function, trigger, rule or API. Fields of other kinds are zero.
type Entity struct {
	Kind Kind
	Name Name
	// Version is normalised, and empty where none is declared.
	Version string
	// Annotations excludes the mark, a trigger's feed, and what the server injects on every write. A
	// function has AnnotationAPIKey, unless its format leaves that to the server.
	Annotations Values
	// Parameters includes the environment, as the server keeps both in one list.
	Parameters Values
	// Orphan says that the entity is never deleted from the server.
	Orphan bool

	// Publish and Binding apply to packages.
	Publish bool
	Binding Name
	// PublishSecrets allows secrets in a published package. The package's functions inherit it.
	PublishSecrets bool

	// Exec, Limits and PackageEnv apply to functions. PackageEnv is the environment that the function
	// inherits from its package.
	Exec       Exec
	Limits     Limits
	PackageEnv Values
	// ExactLogs is the declared log limit in KiB, if Limits has it rounded up to MiB.
	ExactLogs int
	// LogsInKiB says that Limits has the log limit in KiB, for a platform that counts so.
	LogsInKiB bool
	// WebDomain replaces the platform's domain in the URL that is shown for a web function, where
	// the platform has one. The server does not store it, so it is not in the digest.
	WebDomain string
	// Checks invoke a function once it is deployed. The server does not store them, so they are not in its digest.
	Checks []Check

	// Feed is set for a trigger that has a feed.
	Feed *Feed

	// Trigger, Function and Disabled apply to rules.
	Trigger  Name
	Function Name
	Disabled bool
	// StaysDisabled leaves a rule disabled if someone has disabled it on the server. It is not in the digest.
	StaysDisabled bool

	// API is set for an API. The entity's name is then its base path.
	API *APIDefinition

	// UnreadSources is set only by a load that leaves it to the plan to keep missing secrets.
	UnreadSources []UnreadSource

	// Recorded is set for an entity that was read back from a server with its mark intact.
	Recorded *Recorded
	// Origin is where the entity was declared.
	Origin diag.Origin
	// Adopt takes over an entity of the same name that nobody manages.
	Adopt bool
	// Unsupported says that the entity needs a service that no OpenWhisk has. It
	// stays declared, so that what the server has of it is not pruned.
	Unsupported bool
	// Incomplete says that something is left out, such as an invalid field, or a value or code that was
	// not resolved. The entity can be checked and referred to, but not deployed.
	Incomplete bool
}

// These runtimes are valid although the server does not list them.
const (
	RuntimeSequence = "sequence"
	RuntimeImage    = "blackbox"
)

// Exec is what a function runs.
type Exec struct {
	// Runtime is in lower case, and may be "family:default".
	Runtime    string
	Main       string
	Image      string
	Code       *Code
	Components []Name
	// FallbackFamily is the family of runtimes to fall back on if Runtime names none that the server has.
	FallbackFamily string
}

// Feed is a trigger's registration with a feed action.
type Feed struct {
	Name       Name
	Parameters Values
	// Sources are the references among the parameters, in the order in which they apply.
	Sources []Source
	// Bound are the parameters of the binding that the feed is named through,
	// which reach the feed just as its own do.
	Bound Values
	// Replaces names another platform's service that the feed stands in for. On a
	// server without the feed, the trigger is unsupported.
	Replaces string
	// Incomplete says that a reference among the parameters was not resolved.
	Incomplete bool
}

// Settings returns all the parameters that the feed gets.
func (f *Feed) Settings() Values {
	settings := Values{}
	maps.Copy(settings, f.Bound)
	maps.Copy(settings, f.Parameters)
	return settings
}

// String names the entity in a sentence: "function shop/checkout".
func (e *Entity) String() string { return e.Kind.Noun() + " " + e.Name.String() }

// IsBinding reports whether the entity is a binding of another package.
func (e *Entity) IsBinding() bool { return !e.Binding.IsZero() }

// IsSequence reports whether the entity is a sequence of other functions.
func (e *Entity) IsSequence() bool { return e.Exec.Runtime == RuntimeSequence }

// IsWeb reports whether the entity is a function with a URL.
func (e *Entity) IsWeb() bool {
	return e.Kind == Function && e.Annotations[AnnotationWeb].JSON == "true"
}

// WithholdsCode reports whether the entity is a function whose code the server may refuse to give back.
func (e *Entity) WithholdsCode() bool { return e.Annotations[AnnotationNoDownload].JSON == Bool(true) }

// InheritsFrom returns the package that the entity inherits from, which is a function's own package or
// that of a trigger's feed.
func (e *Entity) InheritsFrom() Name {
	if e.Feed != nil {
		return e.Feed.Name.Parent()
	}
	return e.Name.Parent()
}

// Inherit copies in what the entity takes from the package that InheritsFrom names. The package's
// environment is part of a function, because warm containers keep the old one until the function is
// written again.
func (e *Entity) Inherit(pkg *Entity) {
	if e.Feed != nil {
		if pkg.IsBinding() {
			e.Feed.Bound = pkg.Parameters
		}
		return
	}
	e.PublishSecrets = pkg.PublishSecrets
	if e.IsSequence() {
		return
	}
	e.PackageEnv = maps.Clone(pkg.Parameters)
	maps.DeleteFunc(e.PackageEnv, func(_ string, v Value) bool { return !v.Env })
}
