package engine

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/wskctl/wskctl/pkg/internal/diag"
	"github.com/wskctl/wskctl/pkg/internal/entity"
	"github.com/wskctl/wskctl/pkg/internal/observe"
	"github.com/wskctl/wskctl/pkg/internal/plan"
)

// planKeepingSecrets finishes the plan of a request whose secrets may be missing. Each is taken
// from the server if that has it, and is otherwise looked up by its source.
func (e *Engine) planKeepingSecrets(ctx context.Context, early *Plan, state *plan.State, observed time.Time) (*Plan, error) {
	r := early.request
	if r.lookUpFirst {
		r.plan.Desired = r.withSecretsAtHand(ctx)
	}
	for {
		kept, reads := plan.KeepSecrets(r.plan, state, !r.feedsNeedSecrets)
		if len(reads) == 0 {
			r.plan = kept
			break
		}
		if err := observe.ReadAll(ctx, e.client, reads, state); err != nil {
			return nil, err
		}
	}
	for i, want := range r.plan.Desired {
		r.plan.Desired[i] = r.lookUpMissing(ctx, want)
	}
	// Only a plan tells which feeds must be registered, and so need their secrets after all.
	for {
		p, err := e.startPlan(r, early.Namespace, state.Catalog).finish(ctx, state, observed)
		if err != nil || !r.lookUpForFeeds(ctx, p.Changes) {
			return p, err
		}
	}
}

// withSecretsAtHand returns the desired entities with those of their missing secrets that can be
// looked up, other than those that are flagged to be kept.
func (r *Request) withSecretsAtHand(ctx context.Context) []*entity.Entity {
	desired := r.Desired()
	for i, want := range desired {
		desired[i] = want.WithValues(func(_, _ string, value entity.Value) entity.Value {
			if value.IsMissing() && !value.Kept {
				value, _ = r.lookUp(ctx, value) // A secret that is not kept either is reported later.
			}
			return value
		})
	}
	return desired
}

// lookUpForFeeds looks up the kept secrets of the feeds that the changes register, and reports whether there were any.
func (r *Request) lookUpForFeeds(ctx context.Context, changes []*plan.Change) bool {
	found := false
	for _, change := range changes {
		if !change.Trigger.RegisterFeed || change.Desired.Incomplete || !change.Desired.Feed.Parameters.HasMissing() {
			continue
		}
		found = true
		i := slices.IndexFunc(r.plan.Desired, func(e *entity.Entity) bool { return e.Name == change.Desired.Name })
		unkept := r.plan.Desired[i].WithValues(func(_, _ string, value entity.Value) entity.Value {
			value.Kept = value.Kept && !value.IsMissing()
			return value
		})
		r.plan.Desired[i] = r.lookUpMissing(ctx, unkept)
	}
	return found
}

// lookUpMissing returns the entity with the secrets that are neither at hand nor kept. It reports those that it cannot find.
func (r *Request) lookUpMissing(ctx context.Context, want *entity.Entity) *entity.Entity {
	if want.Unsupported || len(want.UnreadSources) == 0 && !want.OwnSecrets().HasMissing() {
		return want
	}
	incomplete := want.Incomplete || len(want.UnreadSources) > 0
	for _, unread := range want.UnreadSources {
		r.diags.Errorf(diag.UnresolvedValue, want.Origin.At("spec."+unread.Prefix),
			"%s takes values from %s, which is not at hand, and the server has none of them to keep", want, unread.Source).
			Offer("supply them", diag.OptionVariables)
	}
	filled := want.WithValues(func(field, _ string, value entity.Value) entity.Value {
		if !value.IsMissing() || value.Kept {
			return value
		}
		value, err := r.lookUp(ctx, value)
		if err != nil {
			incomplete = true
			r.reportMissing(want, field, err)
		}
		return value
	})
	filled.Incomplete = incomplete
	if filled.Feed != nil {
		filled.Feed.Incomplete = filled.Feed.Parameters.HasMissing()
	}
	return filled
}

// lookUp returns a secret with its value, and with a source that says where this run found it.
func (r *Request) lookUp(ctx context.Context, secret entity.Value) (_ entity.Value, err error) {
	switch {
	case secret.Source == nil:
		err = diag.Advise(errors.New("it cannot be looked up by a name"), "deploy it from the project's files")
	case r.lookup == nil:
		err = diag.Advise(fmt.Errorf("%s cannot be read here", secret.Source), "deploy it from the project's files")
	default:
		secret.JSON, secret.Source, err = secret.Source.Find(ctx, r.lookup)
	}
	return secret, err
}

// checkFeedDefaults refuses to register a feed with a default in the place of a secret that was to be kept.
func (r *Request) checkFeedDefaults(p *Plan) (diags diag.List) {
	if !r.options.KeepSecrets || !r.feedsNeedSecrets {
		return nil
	}
	for _, change := range p.Changes {
		for _, field := range change.Fields {
			name, isFeeds := strings.CutPrefix(field.Path, entity.FieldFeed)
			if !isFeeds || !change.Trigger.RegisterFeed {
				continue
			}
			want := change.Desired
			value := want.Feed.Parameters[name]
			differs := field.OverwritesSecret
			// App Builder stores a feed's inputs on the trigger too, which shows what the feed was given.
			if stored := want.Parameters[name]; stored.Kept {
				differs = stored.JSON != value.JSON
			}
			if differs && value.Source.UsesDefault() {
				diags.Errorf(diag.UnresolvedValue, want.Origin.At("spec."+field.Path),
					"a feed needs the secret %s of %s, which the server cannot give back, and it would get a value from %s",
					field.Path, want, value.Source).
					Offer("supply it", diag.OptionVariables)
			}
		}
	}
	return diags
}

func (r *Request) reportMissing(want *entity.Entity, field string, cause error) {
	format := "the server does not have the secret %s of %s, and %v"
	if strings.HasPrefix(field, entity.FieldFeed) {
		format = "a feed needs the secret %s of %s, which the server cannot give back, and %v"
	}
	r.diags.Errorf(diag.UnresolvedValue, want.Origin.At("spec."+field), format, field, want, cause)
}
