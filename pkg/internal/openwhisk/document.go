package openwhisk

import (
	"encoding/json"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/wskctl/wskctl/pkg/internal/entity"
)

// document is the server's JSON for an entity of any kind, in a list or alone.
type document struct {
	Namespace   string        `json:"namespace"`
	Name        string        `json:"name"`
	Version     string        `json:"version"`
	Updated     float64       `json:"updated"`
	Publish     bool          `json:"publish"`
	Annotations []storedValue `json:"annotations"`
	Parameters  []storedValue `json:"parameters"`

	// Binding is an object, which may be empty, or false.
	Binding json.RawMessage `json:"binding"`
	Actions []member        `json:"actions"`
	Feeds   []member        `json:"feeds"`

	Exec   execDocument                     `json:"exec"`
	Limits map[entity.Limit]json.RawMessage `json:"limits"`

	Rules map[string]link `json:"rules"`

	Trigger pathName `json:"trigger"`
	Action  pathName `json:"action"`
	Status  string   `json:"status"`
}

type keyValue struct {
	Key   string      `json:"key"`
	Value entity.JSON `json:"value"`
	Init  bool        `json:"init,omitempty"`
	// Without Encryption, the server would encrypt ciphertext a second time.
	Encryption string `json:"encryption,omitempty"`
}

// storedValue is a parameter or an annotation as the server returns it.
type storedValue struct {
	Key        string          `json:"key"`
	Value      json.RawMessage `json:"value"`
	Init       bool            `json:"init"`
	Encryption string          `json:"encryption"`
}

// canonical returns the value in canonical form, or empty if it is missing.
func (v storedValue) canonical() entity.JSON {
	value, _ := entity.ParseJSON(v.Value)
	return value
}

func (v storedValue) isMark() bool { return v.Key == entity.AnnotationMark }

type member struct {
	Name string `json:"name"`
}

type execDocument struct {
	Kind       string   `json:"kind"`
	Main       string   `json:"main,omitempty"`
	Image      string   `json:"image,omitempty"`
	Components []string `json:"components,omitempty"`
	Binary     bool     `json:"binary,omitempty"`
	Code       *string  `json:"code,omitempty"`
}

type bindingDocument struct {
	Namespace string `json:"namespace"`
	Name      string `json:"name"`
}

type link struct {
	Action pathName `json:"action"`
	Status string   `json:"status"`
}

// pathName is a name in two parts, whose path is "namespace" or "namespace/package".
type pathName struct {
	Path string `json:"path"`
	Name string `json:"name"`
}

const (
	statusActive   = "active"
	statusInactive = "inactive"
)

func (p pathName) name(own string) entity.Name {
	namespace, pkg, _ := strings.Cut(strings.TrimPrefix(p.Path, "/"), "/")
	return entity.Name{Namespace: namespace, Package: pkg, Base: p.Name}.In(own).In(ownNamespace)
}

func (d document) id() string { return d.Namespace + "/" + d.Name }

// live converts the document, and makes its references relative to its own namespace.
func (d document) live(kind entity.Kind, detail entity.Detail) *entity.Live {
	own, _, _ := strings.Cut(d.Namespace, "/")
	live := &entity.Live{Detail: detail, Entity: entity.Entity{
		Kind:        kind,
		Name:        pathName{d.Namespace, d.Name}.name(own),
		Version:     d.Version,
		Annotations: toValues(slices.DeleteFunc(slices.Clone(d.Annotations), storedValue.isMark)),
		Parameters:  toValues(d.Parameters),
	}}
	if d.Updated > 0 {
		live.Updated = time.UnixMilli(int64(d.Updated))
	}
	live.Mark = d.mark(live.Name)
	switch kind {
	case entity.Package:
		d.fillPackage(live, own)
	case entity.Function:
		d.fillFunction(live, own)
	case entity.Trigger:
		d.fillTrigger(live, own)
	case entity.Rule:
		live.Trigger = d.Trigger.name(own)
		live.Function = d.Action.name(own)
	case entity.API: // only the gateway shows those
	}
	return live
}

// mark returns the entity's mark, or nil. Marks are most of a listing, so one is put in canonical form
// only if it cannot be parsed as it is.
func (d document) mark(name entity.Name) *entity.Mark {
	for _, annotation := range slices.Backward(d.Annotations) {
		if !annotation.isMark() {
			continue
		}
		if mark := entity.ParseMark(name, entity.JSON(annotation.Value)); mark != nil {
			return mark
		}
		return entity.ParseMark(name, annotation.canonical())
	}
	return nil
}

func (d document) fillPackage(live *entity.Live, own string) {
	live.Publish = d.Publish
	take(live.Annotations, entity.AnnotationBinding)
	var binding bindingDocument
	if json.Unmarshal(d.Binding, &binding) == nil && binding.Name != "" {
		live.Binding = pathName{binding.Namespace, binding.Name}.name(own)
		return
	}
	for _, function := range append(d.Actions, d.Feeds...) {
		live.Contents = append(live.Contents, live.Name.Child(function.Name))
	}
}

func (d document) fillFunction(live *entity.Live, own string) {
	// Until the code is fetched, all that is known of it is whether it is binary.
	live.Exec = entity.Exec{Runtime: d.Exec.Kind, Main: d.Exec.Main, Image: d.Exec.Image, Code: &entity.Code{Binary: d.Exec.Binary}}
	// Lists show the runtime only as this annotation.
	if runtime, ok := take(live.Annotations, entity.AnnotationExec).Text(); ok && d.Exec.Kind == "" {
		live.Exec.Runtime = runtime
	}
	for _, component := range d.Exec.Components {
		if name, ok := storedName(component, own); ok {
			live.Exec.Components = append(live.Exec.Components, name)
		}
	}
	if live.IsSequence() {
		// A sequence's parameters are only the server's copy of its components, and what it inherits.
		live.Parameters = nil
	}
	live.Limits = entity.Limits{}
	for limit, text := range d.Limits {
		// A limit that is null is not set.
		if value, err := strconv.ParseFloat(string(text), 64); err == nil {
			live.Limits[limit] = int(value)
		}
	}
}

func (d document) fillTrigger(live *entity.Live, own string) {
	text, _ := live.Annotations[entity.AnnotationFeed].JSON.Text()
	if feed, ok := storedName(text, own); ok {
		live.Feed = &entity.Feed{Name: feed}
		take(live.Annotations, entity.AnnotationFeed)
	}
	live.Links = map[entity.Name]entity.Link{}
	for rule, link := range d.Rules {
		if name, ok := storedName("/"+strings.TrimPrefix(rule, "/"), own); ok {
			live.Links[name] = entity.Link{Function: link.Action.name(own), Active: link.Status == statusActive}
		}
	}
}

// storedName parses a name from the server. Like wsk, it accepts namespace/package/name without the
// leading slash.
func storedName(text, own string) (entity.Name, bool) {
	if strings.Count(text, "/") == 2 && !strings.HasPrefix(text, "/") {
		text = "/" + text
	}
	name, err := entity.ParseName(entity.Function, text)
	return name.In(own), err == nil
}

func toValues(list []storedValue) entity.Values {
	values := make(entity.Values, len(list))
	for _, item := range list {
		values[item.Key] = entity.Value{JSON: item.canonical(), Env: item.Init, Encryption: item.Encryption}
	}
	return values
}

func take(values entity.Values, key string) entity.JSON {
	value := values[key]
	delete(values, key)
	return value.JSON
}
