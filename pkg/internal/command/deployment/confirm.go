package deployment

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/wskctl/wskctl/pkg/internal/command/console"
	"github.com/wskctl/wskctl/pkg/internal/diag"
	"github.com/wskctl/wskctl/pkg/internal/engine"
)

// CheckTarget returns an error if the run must not go on in this namespace. It needs no plan, so it
// spares the user the builds of a run that cannot succeed.
func (r *Runner) CheckTarget(host, namespace string) error {
	if r.Target.OwnSandbox != nil {
		return nil
	}
	if err := r.Target.CheckNamespace(namespace); err != nil || r.PlanOnly {
		return err
	}
	if err := r.Environment.CheckWrite(host, namespace); err != nil {
		return err
	}
	if r.verifies {
		return r.Environment.CheckVerify()
	}
	return nil
}

// bypassWarning tells the reader of a plan that it was not made with the settings of its namespace.
func (r *Runner) bypassWarning(p *engine.Plan) (diags diag.List) {
	if e := r.Environment.Bypassed(p.Host, p.Namespace); e != nil && r.Target.OwnSandbox == nil {
		diags.Warnf(diag.WrongTarget, e.Origin.At("namespace"),
			"the namespace belongs to the environment %s, whose settings and secrets this plan does not use", e.Name).
			OfferValue("select it", diag.OptionEnvironment, e.Name)
	}
	return diags
}

// CheckConfirmable returns an error if the environment or the workspace is protected, and nobody can confirm a plan.
func (r *Runner) CheckConfirmable(namespace string) error {
	if r.Yes || r.Interactive {
		return nil
	}
	return cmp.Or(r.Environment.CheckUnprotected(), r.Target.Workspace.CheckUnprotected(namespace))
}

// ConfirmPlan asks a user at a terminal before the plan rolls back, deletes anything, overwrites drift or a
// secret, or changes a protected environment. Without a terminal, it refuses only the last.
func (r *Runner) ConfirmPlan(ctx context.Context, out *console.Output, p *engine.Plan) error {
	if err := r.CheckConfirmable(p.Namespace); err != nil {
		clear(out.Report.URLs)
		return err
	}
	question := r.question(p)
	if r.Yes || !r.Interactive || question == "" {
		return nil
	}
	if out.Quiet { // The plan has not been shown yet.
		out.Errs.Target(out.Report)
		out.Errs.Plan(out.Report)
	}
	if !r.Confirm(ctx, question+" Go on?") {
		clear(out.Report.URLs)
		return errors.New("stopped; nothing was written")
	}
	return nil
}

// question says what needs the user's consent. It is empty if nothing does.
func (r *Runner) question(p *engine.Plan) string {
	protected := r.Environment.Protected
	var risks []string
	// Scripts that were written for wskdeploy expect no questions.
	if protected || !r.Target.Wskdeploy {
		risks = describeRisks(p)
	}
	if protected && len(p.Changes) > 0 {
		risks = append(risks, fmt.Sprintf("The environment %s is protected.", r.Environment.Name))
	} else if r.Target.Workspace.IsProduction(p.Namespace) && len(p.Changes) > 0 {
		risks = append(risks, "The workspace Production is protected.")
	}
	return strings.Join(risks, " ")
}

func describeRisks(p *engine.Plan) []string {
	var risks []string
	if restores := p.Restores(); restores != nil && len(p.Changes) > 0 {
		risks = append(risks, fmt.Sprintf("This goes back to release %d.", restores.Number))
	}
	if p.Deletes() {
		risks = append(risks, "This deletes from the server.")
	} else if p.HasDrift() {
		risks = append(risks, "This overwrites changes made outside wskctl.")
	}
	if p.OverwritesSecrets() {
		risks = append(risks, "This overwrites a secret.")
	}
	return risks
}
