package entity

import (
	"cmp"
	"crypto/hmac"
	"crypto/sha256"
	"encoding/hex"
	"maps"
	"slices"
)

// These prefixes, followed by a value's name, make the field paths that marks and plans use.
const (
	FieldParameters  = "parameters."
	FieldEnv         = "env."
	FieldAnnotations = "annotations."
	FieldFeed        = "feed.parameters."
	FieldPackageEnv  = "package.env."
	FieldRoutes      = "routes."
	FieldOpenAPI     = "openAPI."
)

// Redacted is shown in place of a secret.
const Redacted = "(secret)"

// Key is an OpenWhisk auth key, "uuid:key". It prints as Redacted.
type Key string

// String keeps the key out of formatted text.
func (Key) String() string { return Redacted }

// GoString keeps the key out of %#v.
func (Key) GoString() string { return Redacted }

// Fingerprint tells keys apart without revealing them.
func (k Key) Fingerprint() string { return k.sign("fingerprint")[:16] }

func (k Key) sign(message JSON) string {
	mac := hmac.New(sha256.New, []byte(k))
	mac.Write([]byte("wskctl\n" + message))
	return hex.EncodeToString(mac.Sum(nil))
}

// ParameterField is the field path of a parameter or environment variable.
func ParameterField(name string, value Value) string {
	if value.Env {
		return FieldEnv + name
	}
	return FieldParameters + name
}

// fields returns every value of the entity by its field path.
func (e *Entity) fields() Values {
	fields := Values{}
	for name, value := range e.Parameters {
		fields[ParameterField(name, value)] = value
	}
	add := func(prefix string, values Values) {
		for name, value := range values {
			fields[prefix+name] = value
		}
	}
	add(FieldAnnotations, e.Annotations)
	add(FieldPackageEnv, e.PackageEnv)
	add("", e.API.Details())
	if e.Feed != nil {
		add(FieldFeed, e.Feed.Parameters)
	}
	return fields
}

// split separates plain values from secret ones.
func (v Values) split() (plain, secret map[string]JSON) {
	plain = map[string]JSON{}
	secret = map[string]JSON{}
	for name, value := range v {
		if value.Secret {
			secret[name] = value.JSON
		} else {
			plain[name] = value.JSON
		}
	}
	return plain, secret
}

// digestInput is what an entity's digest covers. It is part of the stored format, so a new field must
// be omitted while it is zero, or old digests would change.
type digestInput struct {
	Kind       Kind              `json:"kind"`
	Version    string            `json:"version,omitempty"`
	Values     map[string]JSON   `json:"values,omitempty"`
	Orphan     bool              `json:"orphan,omitempty"`
	Publish    bool              `json:"publish,omitempty"`
	Binding    Name              `json:"binding,omitzero"`
	Runtime    string            `json:"runtime,omitempty"`
	Main       string            `json:"main,omitempty"`
	Image      string            `json:"image,omitempty"`
	Code       string            `json:"code,omitempty"`
	Components []Name            `json:"components,omitempty"`
	Limits     Limits            `json:"limits,omitempty"`
	Feed       Name              `json:"feed,omitzero"`
	Trigger    Name              `json:"trigger,omitzero"`
	Function   Name              `json:"function,omitzero"`
	Disabled   bool              `json:"disabled,omitempty"`
	API        map[string]string `json:"api,omitempty"`
}

func (e *Entity) digest() string {
	plain, _ := e.fields().split()
	d := digestInput{
		Kind: e.Kind, Version: e.Version, Values: plain, Orphan: e.Orphan,
		Publish: e.Publish, Binding: e.Binding,
		Runtime: e.Exec.Runtime, Main: e.Exec.Main, Image: e.Exec.Image, Components: e.Exec.Components, Limits: e.Limits,
		Trigger: e.Trigger, Function: e.Function, Disabled: e.Disabled,
		API: e.API.Outline(),
	}
	if code := e.Exec.Code; code != nil && code.Build != nil {
		d.Code = code.Build.Digest
	} else if code != nil {
		d.Code = code.Digest
	}
	if e.Feed != nil {
		d.Feed = e.Feed.Name
	}
	return digestOf(Encode(d))
}

// DescribesAllButCode reports whether the mark was written for a function that differs from e at most in its code and its secrets.
func (m Mark) DescribesAllButCode(e *Entity) bool {
	withOldCode := *e
	withOldCode.Exec.Code = &Code{Digest: cmp.Or(m.Build, m.Code)}
	return withOldCode.digest() == m.Digest
}

func (e *Entity) secretsMark(key Key) SecretsMark {
	fields := e.fields()
	_, secret := fields.split()
	if len(secret) == 0 {
		return SecretsMark{}
	}
	mark := SecretsMark{Names: slices.Sorted(maps.Keys(secret)), HMAC: key.signValues(e.Name, secret)}
	if unsigned := fields.unsigned(); len(unsigned) > 0 {
		mark.Unsigned = unsigned
	}
	return mark
}

func (f *Feed) mark(trigger Name, key Key) FeedMark {
	plain, all := f.Settings().split()
	maps.Copy(all, plain)
	return FeedMark{Name: f.Name, Digest: digestOf(Encode(plain)), HMAC: key.signValues(trigger, all), Key: key.Fingerprint()}
}

// SignValue returns the HMAC of one of an entity's values.
func (k Key) SignValue(owner Name, name string, value JSON) string {
	return k.signValues(owner, map[string]JSON{name: value})
}

// signValues includes the entity's name, so that nobody can tell that two entities share a secret.
func (k Key) signValues(name Name, values map[string]JSON) string {
	return k.sign(JSON(name.String()) + "\n" + Encode(values))
}

func digestOf(value JSON) string { return DigestBytes(sha256.Sum256([]byte(value))) }

// SecretValues returns the entity's secret values by field path.
func (e *Entity) SecretValues() map[string]JSON {
	_, secret := e.fields().split()
	return secret
}
