package plan

import (
	"slices"

	"github.com/wskctl/wskctl/pkg/internal/entity"
)

// findUnsupported settles what is left out because it needs another platform's
// services. It stays declared, so what the server has of it is not pruned.
func (r *run) findUnsupported() {
	for _, want := range r.request.Desired {
		switch {
		case want.Terms.Unsupported != "": // the loader has said so
		case !r.lacksSubstitute(want):
			continue
		case r.request.SkipUnsupported:
			r.warnf(want, "", "left out %s: it needs %s, or the feed %s, which this server lacks", want, want.Terms.Substitutes, want.Feed.Name)
		default:
			r.blockf(entity.Missing, want, "", "%s needs %s, or the feed %s in its place, which this server lacks; install the feed, or %s",
				want, want.Terms.Substitutes, want.Feed.Name, r.option("deploy the rest with --skip-unsupported", "remove the trigger"))
		}
		r.plan.LeftOut = append(r.plan.LeftOut, want.Name)
		r.leftOut[want.Name] = true
	}
	for grew := len(r.leftOut) > 0; grew; {
		grew = false
		for _, want := range r.request.Desired {
			grew = r.leaveOutWithItsNeeds(want) || grew
		}
	}
}

func (r *run) lacksSubstitute(want *entity.Entity) bool {
	if want.Terms.Substitutes == "" || want.Feed == nil {
		return false
	}
	feed, _ := r.future(entity.Reference{Kind: entity.Function, Name: want.Feed.Name})
	return feed == nil
}

// leaveOutWithItsNeeds reports whether it has left out one more entity.
func (r *run) leaveOutWithItsNeeds(want *entity.Entity) bool {
	refs := want.References()
	i := slices.IndexFunc(refs, func(ref entity.Reference) bool {
		name := r.declared.resolve(ref.Name)
		return r.leftOut[name] && r.state.Entities[name] == nil
	})
	if i < 0 || r.leftOut[want.Name] {
		return false
	}
	if r.request.SkipUnsupported {
		r.warnf(want, refs[i].Field, "left out %s: it needs %s %s", want, refs[i].Kind.Noun(), refs[i].Name)
	}
	r.plan.LeftOut = append(r.plan.LeftOut, want.Name)
	r.leftOut[want.Name] = true
	return true
}
