package export

import (
	"cmp"
	"maps"
	"strings"

	"github.com/wskctl/wskctl/pkg/internal/entity"
	"github.com/wskctl/wskctl/pkg/internal/inventory"
)

// declare makes the simplest guess at an entity's manifest: all that the server shows, without what it
// injects and inherits.
func (s *snapshot) declare(it *item, predecessors []entity.Predecessor) {
	live := it.live
	it.want = &entity.Entity{
		Kind: live.Kind, Name: live.Name,
		Annotations: annotationsOf(live), Parameters: s.parametersOf(live),
		Publish: live.Publish, Binding: live.Binding,
		Exec: live.Exec, Trigger: live.Trigger, Function: live.Function,
	}
	want := it.want
	for _, predecessor := range predecessors {
		if _, marked := predecessor.Project(want); marked {
			delete(want.Annotations, predecessor.Annotation)
		}
	}
	// A version that starts with 0.0 is only a count of writes, and was not declared.
	if !strings.HasPrefix(live.Version, "0.0.") && live.Kind != entity.API {
		want.Version = live.Version
	}
	for name := range s.inheritedBy(live) {
		delete(want.Parameters, name)
	}
	switch live.Kind {
	case entity.Function:
		want.Exec.Code = it.code.content
		want.Limits = s.limitsOf(live)
		want.LogsInKiB = s.catalog.Platform.LogsInKiB
		want.Annotations[entity.AnnotationAPIKey] = cmp.Or(want.Annotations[entity.AnnotationAPIKey], entity.Value{JSON: entity.Bool(true)})
	case entity.Rule:
		trigger := s.fetched[live.Trigger]
		want.Disabled = trigger == nil || !trigger.Links[live.Name].Active
	case entity.API:
		s.declareAPI(it)
	default:
	}
	s.declareFromMark(it)
}

func (s *snapshot) declareFromMark(it *item) {
	if mark := it.live.Mark; mark != nil {
		it.want.Orphan = mark.Orphan
		if mark.Pending {
			it.warnf("a deploy was interrupted while changing it, and this is what it left")
		}
	} else if owner := s.owners.OwnerOf(it.live); owner.Source == inventory.FromChildren {
		it.want.Orphan = owner.Orphan
		if len(it.want.Parameters) > 0 {
			it.warnf("its mark was erased, and with it the list of its secrets").
				Advisef("check its values before you share them")
		}
	}
}

// inheritedBy returns the parameters that seem to come from a function's
// package or a binding's target. The server merges them in without a sign.
func (s *snapshot) inheritedBy(live *entity.Live) entity.Values {
	name, _ := s.source(live)
	source := s.fetched[name]
	if source == nil {
		return nil
	}
	inherited := maps.Clone(live.Parameters)
	maps.DeleteFunc(inherited, func(name string, value entity.Value) bool {
		return value != source.Parameters[name] || isMarkedSecret(live.Mark, name, entity.FieldParameters, entity.FieldEnv)
	})
	return inherited
}

// limitsOf leaves out the limits that nobody seems to have chosen.
func (s *snapshot) limitsOf(live *entity.Live) entity.Limits {
	var ours entity.Limits
	if live.Mark != nil {
		ours = live.Mark.Limits
	}
	limits := maps.Clone(live.Limits)
	maps.DeleteFunc(limits, func(limit entity.Limit, value int) bool {
		if _, set := ours[limit]; set {
			return false
		}
		if limit == entity.LimitInstances {
			// Instances have no default, so a deploy removes the limit by setting this value.
			return live.Mark != nil && value == s.catalog.DefaultLimit(limit)
		}
		return value == entity.Catalog{Platform: s.catalog.Platform}.DefaultLimit(limit)
	})
	return limits
}

// confirm looks for a variant of the guess that matches the digest in the mark. That recovers what the
// server does not show of the deployed manifest, such as nodejs:default.
func (s *snapshot) confirm(it *item) {
	mark := it.live.Mark
	if mark == nil {
		return
	}
	guess := clone(it.want)
	guess.Version = ""
	if pkg := s.fetched[guess.Name.Parent()]; pkg != nil {
		guess.Inherit(&entity.Entity{Parameters: s.parametersOf(pkg)})
	}
	found := findCandidate(guess, s.manifestEdits(it), func(candidate *entity.Entity) bool {
		// The mark's code and limits are used, so that a manual change to them does not prevent a match.
		written := *candidate
		written.Limits = mark.Limits
		written.Exec.Code = nil
		if mark.Code != "" {
			written.Exec.Code = &entity.Code{Digest: mark.Code}
		}
		if written.Version != "" {
			written.Version = mark.Version
		}
		return entity.NewMark(&written, mark.Owner, s.client.Key()).Digest == mark.Digest
	})
	if found != nil {
		it.want = found
		it.confirmed = true
		it.want.PackageEnv = nil
	}
}

// manifestEdits lists the ways in which the deployed manifest may differ from the simplest guess.
func (s *snapshot) manifestEdits(it *item) []edit {
	live := it.live
	edits := []edit{func(e *entity.Entity) { e.Version = live.Version }}
	if live.Kind == entity.Function {
		family, _ := entity.RuntimeFamily(live.Exec.Runtime)
		// Unless the write was ours, someone may have chosen this runtime since.
		if current, _ := s.catalog.Runtime(family + ":default"); live.MatchesMark() || current.Kind == live.Exec.Runtime {
			edits = append(edits, func(e *entity.Entity) { e.Exec.Runtime = family + ":default" })
		}
		// The package may have been another project's.
		edits = append(edits, func(e *entity.Entity) { e.PackageEnv = nil })
	}
	inherited := s.inheritedBy(live)
	for _, name := range inherited.Keys() {
		edits = append(edits, func(e *entity.Entity) { e.Parameters[name] = inherited[name] })
	}
	return edits
}

// dropInexpressible converts or removes what the server can hold and a manifest cannot.
func (it *item) dropInexpressible() {
	want := it.want
	for _, name := range want.Parameters.Keys() {
		value := want.Parameters[name]
		value.Env = value.Env && want.Kind != entity.Trigger
		_, isText := value.JSON.Text()
		switch {
		case value.IsEncrypted():
			it.warnf("the server shows only the ciphertext of %q", name).
				Advisef("set its variable, and add json: true to its reference unless it is a string")
			value = entity.Value{JSON: entity.String(""), Env: value.Env, Secret: true}
		case value.Env && !isText:
			it.notef("the environment variable %q is not a string on the server, and is written as the text that the function gets", name)
			value.JSON = entity.String(strings.TrimPrefix(string(value.JSON), "null"))
		}
		want.Parameters[name] = value
	}
	if _, ok := want.Annotations[entity.AnnotationFeed]; ok && want.Kind == entity.Trigger {
		it.warnf("its feed annotation names no function, and is left out").
			Advisef("add spec.feed if it should have one")
		delete(want.Annotations, entity.AnnotationFeed)
	}
}
