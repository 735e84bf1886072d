package plan

import (
	"slices"
	"strings"

	"github.com/wskctl/wskctl/pkg/internal/entity"
)

// KeptSecret is a secret that was not at hand, and stays as the server has it.
type KeptSecret struct {
	Entity *entity.Entity
	// Field is a path such as "parameters.token".
	Field string
}

// OverwritesSecrets reports whether a secret on the server gets another value, or may get one where the server does not show it.
func (p *Plan) OverwritesSecrets() bool {
	return slices.ContainsFunc(p.Changes, func(c *Change) bool {
		return slices.ContainsFunc(c.Fields, func(f Field) bool { return f.OverwritesSecret })
	})
}

func keptSecrets(desired []*entity.Entity) []KeptSecret {
	var kept []KeptSecret
	for _, e := range desired {
		secrets := e.OwnSecrets()
		for _, field := range secrets.Keys() {
			if secrets[field].Kept {
				kept = append(kept, KeptSecret{e, field})
			}
		}
	}
	return kept
}

// KeepSecrets returns the request with the values that a listing has for its missing secrets, or else what must
// be read first. A secret that the server lacks stays missing, and a source that stands for none stays unread.
//
// The server does not show the parameters of a feed. If keepFeeds is set, those that a registration has are flagged
// as kept although they stay missing, which does for a plan that leaves the registration alone.
func KeepSecrets(request Request, state *State, keepFeeds bool) (Request, []Read) {
	k := keeper{state: state, keepFeeds: keepFeeds && request.Refresh == TrustMarks}
	request.Desired = slices.Clone(request.Desired)
	request.intactMarks = map[entity.Name]*entity.Mark{}
	for i, want := range request.Desired {
		live := state.Entities[want.Name]
		if live == nil || live.Kind != want.Kind {
			live = &entity.Live{Detail: entity.Fetched}
		}
		if live.IsIntact() {
			request.intactMarks[want.Name] = live.Mark
		}
		if len(want.UnreadSources) > 0 {
			want = withSecretsOfMark(want, live)
		}
		if want.OwnSecrets().HasMissing() {
			want = want.WithValues(func(field, name string, value entity.Value) entity.Value { return k.keep(live, field, name, value) })
		}
		request.Desired[i] = want
	}
	return request, k.reads
}

// withSecretsOfMark returns the entity with a missing secret for each one that the mark
// names and that an unread source may have given. aio's mark names none, so any may be one.
func withSecretsOfMark(want *entity.Entity, live *entity.Live) *entity.Entity {
	_, isAios := entity.AioAnnotation("").Project(&live.Entity)
	want = want.WithValues(func(_, _ string, value entity.Value) entity.Value { return value })
	sources := want.UnreadSources
	want.UnreadSources = nil
	for _, unread := range sources {
		if unread.Prefix == entity.FieldFeed && want.Feed == nil {
			continue // The request leaves the feeds out.
		}
		names := live.Mark.SecretNames(unread.Prefix)
		if isAios && live.Mark == nil && unread.Name != "" {
			names = []string{unread.Name}
		}
		if len(names) == 0 && !unread.Optional {
			want.UnreadSources = append(want.UnreadSources, unread)
		}
		values := valuesAt(want, unread.Prefix)
		for _, name := range names {
			_, declared := values[name]
			if unread.Name != "" && name != unread.Name || declared && !slices.Contains(unread.Overrides, name) {
				continue
			}
			source := unread.Source
			if unread.Name == "" {
				source = source.Select(name)
			}
			values[name] = entity.Value{Secret: true, Env: unread.Prefix == entity.FieldEnv, Source: source}
		}
	}
	return want
}

func valuesAt(e *entity.Entity, prefix string) entity.Values {
	switch prefix {
	case entity.FieldAnnotations:
		return e.Annotations
	case entity.FieldFeed:
		return e.Feed.Parameters
	default:
		return e.Parameters
	}
}

// keeper takes the values of secrets from the state.
type keeper struct {
	state     *State
	keepFeeds bool
	reads     []Read
}

func (k *keeper) keep(live *entity.Live, field, name string, value entity.Value) entity.Value {
	if !value.IsMissing() {
		return value
	}
	value.Kept = false
	if strings.HasPrefix(field, entity.FieldFeed) {
		value.Kept = k.keepFeeds && live.IsIntact() && live.Mark.WasSecret(field)
		return value
	}
	// Lists show annotations, but round their numbers.
	if !k.fetch(live) {
		return value
	}
	found := live.Annotations[name]
	if !strings.HasPrefix(field, entity.FieldAnnotations) {
		found = k.ownParameter(live, name)
	}
	// These switch a web function's password on or off, and are not one.
	isSwitch := found.JSON == entity.Bool(true) || found.JSON == entity.Bool(false)
	if found.JSON != "" && (!isSwitch || field != entity.FieldAnnotations+entity.AnnotationWebAuth) {
		value.JSON = found.JSON
		value.Encryption = found.Encryption
		value.Kept = true
	}
	return value
}

// ownParameter returns a parameter unless it is inherited, which the server gives no sign of.
func (k *keeper) ownParameter(live *entity.Live, name string) entity.Value {
	value := live.Parameters[name]
	if live.IsIntact() && live.Mark.WasSecret(entity.ParameterField(name, value)) {
		return value
	}
	from := live.Name.Parent()
	if live.IsBinding() {
		from = live.Binding
	}
	if from.IsZero() || value.JSON == "" || k.state.Absent[from] {
		return value
	}
	pkg := k.state.Entities[from]
	if pkg == nil {
		k.ask(Read{Kind: entity.Package, Name: from})
	} else if k.fetch(pkg) && pkg.Parameters[name].JSON == value.JSON {
		return entity.Value{}
	}
	return value
}

func (k *keeper) fetch(live *entity.Live) bool {
	if live.Detail == entity.Listed && !live.Unreadable {
		k.ask(Read{Kind: live.Kind, Name: live.Name})
	}
	return live.Detail != entity.Listed
}

func (k *keeper) ask(read Read) {
	if !slices.Contains(k.reads, read) {
		k.reads = append(k.reads, read)
	}
}
