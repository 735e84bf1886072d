package entity

import (
	"encoding/json"
	"fmt"
	"path"
	"slices"
	"time"
)

const (
	// MarkFormat is the newest format of mark that this release reads and writes.
	MarkFormat = 1
	// ManagerCLI is the manager of whatever the command line deploys.
	ManagerCLI = "cli"
	// ManagerHistory is the manager of the functions that hold a project's releases. Their
	// marks name no project, so that a wskctl which knows nothing of releases leaves them alone.
	ManagerHistory = "wskctl history"
)

// Owner is who writes an entity.
type Owner struct {
	Project string `json:"project,omitempty"`
	Manager string `json:"manager"`
}

// Owns reports whether an entity marked by other is o's. A cluster's manager
// names one resource, so there the project does not count.
func (o Owner) Owns(other Owner) bool {
	return o.Manager == other.Manager && (o.Manager != ManagerCLI || o.Project == other.Project)
}

// String names the owner in a sentence.
func (o Owner) String() string {
	switch {
	case o.Manager == ManagerCLI:
		return fmt.Sprintf("project %q", o.Project)
	case o.Project == "":
		return o.Manager
	default:
		return fmt.Sprintf("project %q (%s)", o.Project, o.Manager)
	}
}

// Mark is the annotation that records who wrote an entity and from what, so that no state file is
// needed. It is a stored format, which golden tests pin.
type Mark struct {
	Format int  `json:"format"`
	Entity Name `json:"entity"`
	Owner
	// UID is that of the resource that wrote the entity. It tells apart two clusters of
	// the same name, and has no part in who owns the entity or in whether it has changed.
	UID     string    `json:"uid,omitempty"`
	Version string    `json:"version"`
	Written time.Time `json:"written"`
	Digest  string    `json:"digest"`
	Code    string    `json:"code,omitempty"`
	Build   string    `json:"build,omitempty"`
	// File is the base name of a lone source file, which the runtimes' stack traces do not give.
	File string `json:"file,omitempty"`
	// Built is the digest of the build's inputs as the build left them, if it added to them.
	Built   string      `json:"built,omitempty"`
	Secrets SecretsMark `json:"secrets,omitzero"`
	Pending bool        `json:"pending,omitempty"`
	Limits  Limits      `json:"limits,omitempty"`
	Orphan  bool        `json:"orphan,omitempty"`
	Feeds   []FeedMark  `json:"feeds,omitempty"`
	Parent  ParentMark  `json:"parent,omitzero"`
	// Backend is the host that an API's routes were pointed at.
	Backend string `json:"backend,omitempty"`
	// Unnamed says that wskdeploy's commands wrote the entity with no project
	// name stated, so any other run of them may take it.
	Unnamed bool `json:"unnamed,omitempty"`
	// Commit is the commit that the entity was last written from. A new commit alone is no reason to write it.
	Commit string `json:"commit,omitempty"`
}

// SecretsMark allows a changed secret to be detected without revealing it.
type SecretsMark struct {
	// Names are field paths, such as "parameters.token".
	Names []string `json:"names"`
	HMAC  string   `json:"hmac"`
	// Unsigned names the secrets that were kept without their values being known. HMAC covers their
	// ciphertext, so a deploy that has the values finds it different, and writes them.
	Unsigned []string `json:"unsigned,omitempty"`
}

// FeedMark is a feed that may be registered.
type FeedMark struct {
	Name Name `json:"name"`
	// Digest covers the plain parameters, and HMAC all of them.
	Digest string `json:"digest,omitempty"`
	HMAC   string `json:"hmac,omitempty"`
	// Key is the fingerprint of the key that registered the feed.
	Key string `json:"key,omitempty"`
	// MaybeRegistered says that CREATE failed, so the feed may or may not be registered.
	MaybeRegistered bool `json:"doubtful,omitempty"`
	// Call is what DELETE must carry. It is nil if that is nothing, or if the
	// release that wrote the mark did not record it.
	Call *FeedCall `json:"call,omitempty"`
}

// FeedCall has the parameters of a registration, without its secrets.
type FeedCall struct {
	Parameters map[string]JSON `json:"parameters,omitempty"`
	// Withheld names the parameters whose values a mark must not hold.
	Withheld []string `json:"withheld,omitempty"`
	// Sources are where the withheld values came from.
	Sources []Source `json:"sources,omitempty"`
	// HMACs has one for each withheld value, by name. It proves that whoever wrote
	// the mark knew the value that a source gives.
	HMACs map[string]string `json:"hmacs,omitempty"`
	// Address is an HMAC of the withheld values that say where the registration is.
	Address string `json:"address,omitempty"`
}

// SameCall reports whether one DELETE would remove both registrations.
func (f FeedMark) SameCall(other FeedMark) bool {
	return f.Name == other.Name && f.Call.withoutHMACs().ApproxEqual(other.Call.withoutHMACs())
}

// withoutHMACs returns JSON that is equal for two calls that differ only by a rotated secret.
func (c *FeedCall) withoutHMACs() JSON {
	if c == nil {
		return "null"
	}
	call := *c
	call.HMACs = nil
	return Encode(call)
}

// ParentMark records that a function's package or a rule's trigger was ours,
// because wsk easily erases their own marks.
type ParentMark struct {
	Name   Name `json:"name"`
	Orphan bool `json:"orphan,omitempty"`
}

// NewMark returns the part of an entity's mark that follows from the entity alone.
func NewMark(e *Entity, owner Owner, key Key) Mark {
	mark := Mark{
		Format:  MarkFormat,
		Entity:  e.Name,
		Owner:   owner,
		Digest:  e.digest(),
		Secrets: e.secretsMark(key),
		Limits:  e.Limits,
		Orphan:  e.Orphan,
	}
	if code := e.Exec.Code; code != nil {
		mark.Code = code.Digest
		if code.Build != nil {
			mark.Build = code.Build.Digest
		} else if !code.Binary && e.Origin.Code != "" {
			mark.File = path.Base(e.Origin.Code)
		}
	}
	if e.Feed != nil {
		mark.Feeds = []FeedMark{e.Feed.mark(e.Name, key)}
	}
	e.Recorded.applyTo(&mark)
	return mark
}

// ParseMark reads the mark found on the entity called name. A mark that is
// malformed, or that was copied from another entity, counts as absent. Of a
// newer format, only the format and the owner are read.
func ParseMark(name Name, value JSON) *Mark {
	var body struct {
		Mark
		// Entity is read as text, because a base path would parse as a name with a namespace.
		Entity string `json:"entity"`
	}
	if json.Unmarshal([]byte(value), &body) != nil || body.Format != MarkFormat {
		return parseNewerMark(name, value)
	}
	lacksName := slices.ContainsFunc(body.Feeds, func(feed FeedMark) bool { return feed.Name.IsZero() }) ||
		body.Parent.Orphan && body.Parent.Name.IsZero()
	if body.Entity != name.String() || body.Entity == "" || body.Manager == "" || lacksName {
		return nil
	}
	body.Mark.Entity = name
	return &body.Mark
}

// parseNewerMark reads only the header, since any other field may have changed its type.
func parseNewerMark(name Name, value JSON) *Mark {
	var header struct {
		Format int    `json:"format"`
		Entity string `json:"entity"`
		Owner
	}
	_ = json.Unmarshal([]byte(value), &header)
	if header.Format <= MarkFormat || header.Entity != "" && header.Entity != name.String() {
		return nil
	}
	return &Mark{Format: header.Format, Entity: name, Owner: header.Owner}
}

// JSON returns the value of the annotation.
func (m Mark) JSON() JSON { return Encode(m) }

// AsPending returns the mark for a write that is not the last one that the entity needs.
func (m Mark) AsPending() Mark {
	m.Pending = true
	return m
}

// SameSpec reports whether two marks were made from the same desired state.
func (m Mark) SameSpec(other Mark) bool {
	return m.Digest == other.Digest && m.Secrets.HMAC == other.Secrets.HMAC
}

// WasSecret reports whether the value at a field path was secret when written.
func (m Mark) WasSecret(field string) bool { return slices.Contains(m.Secrets.Names, field) }
