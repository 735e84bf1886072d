// Package stored has the JSON form of a desired entity, which saved plans and release records share.
// It is a stored format: a field may be added if it is omitted while it is zero, and none may change.
// It holds no secret values, and only a description of code. The package does no I/O.
package stored

import (
	"path"

	"github.com/wskctl/wskctl/pkg/internal/entity"
)

// PlanMagic starts the file of a saved plan, which a search for manifests must tell from a damaged manifest.
const PlanMagic = "wskctl-plan "

// Entity is a package, function, trigger, rule or API. Fields of other kinds are omitted.
type Entity struct {
	Kind        string `json:"kind"`
	Name        string `json:"name"`
	Version     string `json:"version,omitempty"`
	Annotations Values `json:"annotations,omitempty"`
	Parameters  Values `json:"parameters,omitempty"`
	Orphan      bool   `json:"orphan,omitempty"`
	Adopt       bool   `json:"adopt,omitempty"`
	Unsupported bool   `json:"unsupported,omitempty"`

	Publish        bool   `json:"publish,omitempty"`
	PublishSecrets bool   `json:"publishSecrets,omitempty"`
	Binding        string `json:"binding,omitempty"`

	Runtime        string         `json:"runtime,omitempty"`
	FallbackFamily string         `json:"fallbackFamily,omitempty"`
	Main           string         `json:"main,omitempty"`
	Image          string         `json:"image,omitempty"`
	Code           *Code          `json:"code,omitempty"`
	Sequence       []string       `json:"sequence,omitempty"`
	Limits         map[string]int `json:"limits,omitempty"`
	ExactLogs      int            `json:"exactLogs,omitempty"`
	LogsInKiB      bool           `json:"logsInKiB,omitempty"`
	WebDomain      string         `json:"webDomain,omitempty"`
	PackageEnv     Values         `json:"packageEnv,omitempty"`
	Checks         []Check        `json:"checks,omitempty"`

	Feed *Feed `json:"feed,omitempty"`

	Trigger  string `json:"trigger,omitempty"`
	Function string `json:"function,omitempty"`
	Disabled bool   `json:"disabled,omitempty"`

	StaysDisabled bool `json:"staysDisabled,omitempty"`

	API *API `json:"api,omitempty"`

	Recorded *Recorded `json:"recorded,omitempty"`
}

// Recorded is what the mark said of an entity that was read back from a server.
type Recorded struct {
	Digest string         `json:"digest"`
	Limits map[string]int `json:"limits,omitempty"`
}

// Code describes a function's code.
type Code struct {
	// Digest is empty if the code comes from a build that did not have to run. Size and Binary are then unknown too.
	Digest string `json:"digest,omitempty"`
	// Size may be an upper bound.
	Size   int64 `json:"size,omitempty"`
	Binary bool  `json:"binary,omitempty"`
	// File is the base name of a lone source file.
	File string `json:"file,omitempty"`
	// Build and Built are the digests of a build's inputs, before and after it ran. Its command is not stored.
	Build string `json:"build,omitempty"`
	Built string `json:"built,omitempty"`
}

// Check is one invocation of a function, and what its result must contain.
type Check struct {
	Name       string                 `json:"name,omitempty"`
	Parameters map[string]entity.JSON `json:"parameters,omitempty"`
	Expect     map[string]entity.JSON `json:"expect,omitempty"`
}

// Feed is a trigger's registration with a feed action.
type Feed struct {
	Name       string      `json:"name"`
	Parameters Values      `json:"parameters,omitempty"`
	Bound      Values      `json:"bound,omitempty"`
	References []Reference `json:"references,omitempty"`
	Replaces   string      `json:"replaces,omitempty"`
}

// Reference names a Secret, a ConfigMap or a variable that a feed takes parameters from.
type Reference struct {
	Kind string `json:"kind"`
	Name string `json:"name"`
	Key  string `json:"key,omitempty"`
	As   string `json:"as,omitempty"`
	JSON bool   `json:"json,omitempty"`
}

// API is what is served under a base path.
type API struct {
	Title   string                 `json:"title"`
	Routes  []Route                `json:"routes,omitempty"`
	OpenAPI map[string]entity.JSON `json:"openAPI,omitempty"`
}

// Route maps one method and path to a function. It has no password, as a plan takes that from the function.
type Route struct {
	Method   string      `json:"method"`
	Path     string      `json:"path"`
	Function string      `json:"function,omitempty"`
	Response string      `json:"response,omitempty"`
	OpenAPI  entity.JSON `json:"openAPI,omitempty"`
}

// NewEntity returns the stored form of an entity.
func NewEntity(e *entity.Entity) Entity {
	s := Entity{
		Kind: string(e.Kind), Name: e.Name.String(), Version: e.Version,
		Annotations: newValues(e.Annotations), Parameters: newValues(e.Parameters),
		Orphan: e.Orphan, Adopt: e.Adopt, Unsupported: e.Unsupported,
		Publish: e.Publish, PublishSecrets: e.PublishSecrets, Binding: e.Binding.String(),
		Runtime: e.Exec.Runtime, FallbackFamily: e.Exec.FallbackFamily, Main: e.Exec.Main, Image: e.Exec.Image,
		Code: newCode(e), Limits: convertKeys[string](e.Limits), ExactLogs: e.ExactLogs, LogsInKiB: e.LogsInKiB,
		WebDomain: e.WebDomain, PackageEnv: newValues(e.PackageEnv),
		Feed:    newFeed(e.Feed),
		Trigger: e.Trigger.String(), Function: e.Function.String(), Disabled: e.Disabled, StaysDisabled: e.StaysDisabled,
		API: newAPI(e.API),
	}
	if e.Recorded != nil {
		s.Recorded = &Recorded{Digest: e.Recorded.Digest, Limits: convertKeys[string](e.Recorded.Limits)}
	}
	for _, component := range e.Exec.Components {
		s.Sequence = append(s.Sequence, component.String())
	}
	for _, check := range e.Checks {
		s.Checks = append(s.Checks, Check{Name: check.Name, Parameters: check.Parameters, Expect: check.Expect})
	}
	return s
}

func newCode(e *entity.Entity) *Code {
	code := e.Exec.Code
	if code == nil {
		return nil
	}
	s := &Code{Digest: code.Digest, Size: code.Size, Binary: code.Binary}
	if code.Build != nil {
		s.Build = code.Build.Digest
		s.Built = code.Build.Built
	} else if !code.Binary && e.Origin.Code != "" {
		s.File = path.Base(e.Origin.Code)
	}
	return s
}

func newFeed(feed *entity.Feed) *Feed {
	if feed == nil {
		return nil
	}
	s := &Feed{Name: feed.Name.String(), Parameters: newValues(feed.Parameters), Bound: newValues(feed.Bound), Replaces: feed.Replaces}
	for _, source := range feed.Sources {
		s.References = append(s.References, Reference(source))
	}
	return s
}

func newAPI(api *entity.APIDefinition) *API {
	if api == nil {
		return nil
	}
	s := &API{Title: api.Title, OpenAPI: api.Custom}
	for _, route := range api.Routes {
		s.Routes = append(s.Routes, Route{
			Method: route.Method, Path: route.Path, Function: route.Function.String(), Response: route.Response, OpenAPI: route.Custom,
		})
	}
	return s
}

// convertKeys copies limits into a map with another type of key. It returns nil for none.
func convertKeys[To, From ~string](limits map[From]int) map[To]int {
	if len(limits) == 0 {
		return nil
	}
	converted := make(map[To]int, len(limits))
	for limit, value := range limits {
		converted[To(limit)] = value
	}
	return converted
}
