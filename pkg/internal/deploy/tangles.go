package deploy

import (
	"context"
	"errors"

	"github.com/wskctl/wskctl/pkg/internal/entity"
	"github.com/wskctl/wskctl/pkg/internal/openwhisk"
	"github.com/wskctl/wskctl/pkg/internal/plan"
)

// flagStrayLink follows a rule's failed write, which may have linked the rule
// and not stored it. The next run reads a trigger that has no rules only if it
// is pending. It does its best: the change has failed already.
func (j *job) flagStrayLink(ctx context.Context) {
	want := j.change.Desired
	trigger, err := j.client.Get(ctx, entity.Trigger, want.Trigger)
	if err != nil || trigger.Mark == nil || !j.plan.Request.Owner.Owns(trigger.Mark.Owner) || trigger.Links[want.Name] == (entity.Link{}) {
		return
	}
	if rule, err := j.read(ctx, plan.Read{Kind: entity.Rule, Name: want.Name}, nil, false); err == nil && (rule == nil || rule.Trigger != want.Trigger) {
		_ = j.putLocked(ctx, openwhisk.Put{Entity: &trigger.Entity, Mark: new(trigger.Mark.AsPending()), AnnotationsOnly: true})
	}
}

// removeStranded lends a function the package that it has lost, without which
// the server does not find it. If we stop half way, the package is left over as ours.
func (j *job) removeStranded(ctx context.Context) error {
	pkg := &entity.Entity{Kind: entity.Package, Name: j.change.Live.Parent()}
	unlock, err := j.triggers.lock(ctx, pkg.Name)
	if err != nil {
		return err
	}
	defer unlock()
	mark := entity.NewMark(pkg, j.plan.Request.Owner, j.client.Key()).AsPending()
	mark.Version = entity.FirstVersion
	if err := j.client.Put(ctx, openwhisk.Put{Entity: pkg, Mark: &mark, Create: true}); err != nil && !errors.Is(err, openwhisk.ErrExists) {
		return step("restoring its package", err)
	}
	if err := j.remove(ctx, plan.Clear); err != nil {
		return err
	}
	lent, err := j.client.Get(ctx, entity.Package, pkg.Name)
	if err == nil && len(lent.Contents) == 0 && lent.Mark != nil && lent.Mark.Pending && mark.Owns(lent.Mark.Owner) {
		err = j.client.Delete(ctx, entity.Package, pkg.Name)
	}
	return step("deleting its package again", err)
}
