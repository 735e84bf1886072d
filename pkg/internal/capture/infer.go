package capture

import (
	"cmp"
	"maps"
	"strings"

	"github.com/wskctl/wskctl/pkg/internal/entity"
)

// Guess makes the simplest guess at an entity's manifest: all that the server shows, without what it
// injects and inherits. It leaves out code and the feed, which take further requests.
func (s *Snapshot) Guess(live *entity.Live) *entity.Entity {
	guess := &entity.Entity{
		Kind: live.Kind, Name: live.Name,
		Annotations: annotationsOf(live), Parameters: s.ownParameters(live), Orphan: s.Owners.OwnerOf(live).Orphan,
		Publish: live.Publish, Binding: live.Binding,
		Exec: live.Exec, Trigger: live.Trigger, Function: live.Function, API: live.API.Clone(),
	}
	guess.Exec.Code = nil
	// A version that starts with 0.0 is only a count of writes, and was not declared.
	if !strings.HasPrefix(live.Version, "0.0.") && live.Kind != entity.API {
		guess.Version = live.Version
	}
	switch live.Kind {
	case entity.Function:
		guess.Limits = s.limitsOf(live)
		guess.LogsInKiB = s.catalog.Platform.LogsInKiB
		guess.Annotations[entity.AnnotationAPIKey] = cmp.Or(guess.Annotations[entity.AnnotationAPIKey], entity.Value{JSON: entity.Bool(true)})
	case entity.Rule:
		trigger := s.fetched[live.Trigger]
		guess.Disabled = trigger == nil || !trigger.Links[live.Name].Active
	case entity.API:
		// A deploy takes the routes' passwords from their functions.
		for i := range guess.API.Routes {
			guess.API.Routes[i].Key = ""
		}
	default:
	}
	return guess
}

// ownParameters returns the parameters that the entity does not seem to inherit.
func (s *Snapshot) ownParameters(live *entity.Live) entity.Values {
	own := s.Parameters(live)
	for name := range s.inheritedBy(live) {
		delete(own, name)
	}
	return own
}

// inheritedBy returns the parameters that seem to come from a function's
// package or a binding's target. The server merges them in without a sign.
func (s *Snapshot) inheritedBy(live *entity.Live) entity.Values {
	name, _ := s.Source(live)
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
func (s *Snapshot) limitsOf(live *entity.Live) entity.Limits {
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

// Confirm returns a variant of the guess that matches the digest in the mark, or nil. That recovers what
// the server does not show of the deployed manifest, such as nodejs:default.
func (s *Snapshot) Confirm(live *entity.Live, guess *entity.Entity) *entity.Entity {
	mark := live.Mark
	if mark == nil {
		return nil
	}
	guess = clone(guess)
	guess.Version = ""
	if pkg := s.fetched[guess.Name.Parent()]; pkg != nil {
		guess.Inherit(&entity.Entity{Parameters: s.Parameters(pkg), PublishSecrets: guess.PublishSecrets})
	}
	return findCandidate(guess, s.manifestEdits(live), func(candidate *entity.Entity) bool {
		// The mark's code and limits are used, so that a manual change to them does not prevent a match.
		written := *candidate
		written.Limits = mark.Limits
		written.Exec.Code = nil
		if mark.Code != "" {
			written.Exec.Code = &entity.Code{Digest: mark.Code}
		}
		if code := candidate.Exec.Code; code != nil && code.Build != nil {
			written.Exec.Code = code
		}
		if written.Version != "" {
			written.Version = mark.Version
		}
		return entity.NewMark(&written, mark.Owner, s.client.Key()).Digest == mark.Digest
	})
}

// manifestEdits lists the ways in which the deployed manifest may differ from the simplest guess.
func (s *Snapshot) manifestEdits(live *entity.Live) []edit {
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
