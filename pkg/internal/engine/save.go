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
	"github.com/wskctl/wskctl/pkg/internal/plan"
	"github.com/wskctl/wskctl/pkg/internal/savedplan"
	"github.com/wskctl/wskctl/pkg/internal/stored"
)

// Save writes the plan of a project's deploy to a file, with the code that it sends, so that it can be
// applied without the project. Its builds must have run. An error may carry several diagnostics.
func (p *Plan) Save(ctx context.Context, path string) error {
	r := &p.request
	switch {
	case r.destroys, r.rollback != nil, r.reviewed != nil, r.options.Shared, r.singleEntityCatalog != nil:
		return diag.Wrap(errors.New("only a plan to deploy a project's manifests can be saved"), diag.Unsupported)
	case p.client.Key() == "":
		return errNoKeyForSavedPlan()
	}
	if err := p.checkFit(); err != nil {
		return err
	}
	if err := p.checkSecretSources().Err(); err != nil {
		return err
	}
	var code []*entity.Code
	for _, change := range p.Changes {
		// Short text is saved even if it is not sent, because a plan compares such code in another way.
		if want := change.Desired; want != nil && want.Exec.Code != nil && (!change.Function.KeepExec || want.Exec.Code.Text != "") {
			code = append(code, want.Exec.Code)
		}
	}
	return savedplan.WriteFile(ctx, path, p.client.Key(), p.document(ctx), code)
}

func errNoKeyForSavedPlan() error {
	return diag.Wrap(errors.New("a saved plan is signed with the namespace's key, and only a token was given"), diag.MissingKey,
		diag.Alternative{Text: "give the key too", Option: diag.OptionAuth})
}

// checkSecretSources reports the secrets that could be neither looked up nor kept when the plan is applied.
func (p *Plan) checkSecretSources() (diags diag.List) {
	for _, change := range p.Changes {
		if change.Desired == nil {
			continue
		}
		secrets := change.Desired.OwnSecrets()
		for _, field := range secrets.Keys() {
			if secret := secrets[field]; secret.Source == nil && !secret.Kept && !showsSecretInPlace(change, field) {
				diags.Errorf(diag.UnresolvedValue, change.Desired.Origin.At("spec."+field),
					"a saved plan holds no secrets, and the new secret %s of %s has no name to be looked up by", field, change.Desired).
					Advisef("take it from a variable or a Secret").
					Advisef("deploy it once without a saved plan")
			}
		}
	}
	return diags
}

// showsSecretInPlace reports whether the server is known to have the secret at a field path already.
func showsSecretInPlace(change *plan.Change, field string) bool {
	if change.Creates() || slices.ContainsFunc(change.Fields, func(f plan.Field) bool { return f.Path == field }) {
		return false
	}
	// Only a mark can vouch for ciphertext.
	_, name, _ := strings.Cut(field, ".")
	return change.Live.IsIntact() || !change.Live.Parameters[name].IsEncrypted()
}

func (p *Plan) document(ctx context.Context) savedplan.Document {
	r := &p.request
	ownership := r.plan.Ownership
	info := r.options.Release.completeInfo(ctx)
	document := savedplan.Document{
		Created: p.state.Now.UTC().Truncate(time.Second), Host: p.Host, Namespace: p.Namespace,
		Project: p.Owner.Project, Prefix: r.options.Prefix, Commit: info.Commit, Dirty: info.Dirty,
		Options: savedplan.Options{
			Prune: r.plan.Scope == plan.PruneLeftovers, Partial: r.plan.Scope == plan.DeclaredOnly, Refresh: r.plan.Refresh == plan.CompareAll,
			Adopt: ownership.Adopt, AdoptFrom: ownership.AdoptFrom, ForceFeeds: r.options.ForceFeeds, SkipUnsupported: r.skipUnsupported,
		},
		Changes: p.savedChanges(),
	}
	for _, predecessor := range ownership.Predecessors {
		document.Options.Predecessors = append(document.Options.Predecessors, savedplan.Predecessor(predecessor))
	}
	for _, want := range p.fitted {
		signature := p.planner.Mark(want.Name).Secrets
		saved := savedplan.Entity{
			Entity: stored.NewEntity(want), Secrets: map[string]savedplan.Secret{}, SecretsHMAC: signature.HMAC, Unsigned: signature.Unsigned,
		}
		for field, secret := range want.OwnSecrets() {
			saved.Secrets[field] = savedplan.Secret{HMAC: p.client.Key().SignValue(want.Name, field, secret.JSON), Kept: secret.Kept}
		}
		document.Entities = append(document.Entities, saved)
	}
	return document
}

// savedChanges returns the changes in the form in which two plans are compared.
func (p *Plan) savedChanges() []savedplan.Change {
	changes := []savedplan.Change{}
	for _, change := range p.Changes {
		subject := change.Subject()
		saved := savedplan.Change{Action: string(change.Action), Kind: string(subject.Kind), Name: subject.Name.String()}
		facts := describeLive(change.Live)
		facts = append(facts, fmt.Sprint(change.Drift != "", change.Trigger.RegisterFeed, len(change.Trigger.StaleFeeds)))
		for _, field := range change.Fields {
			saved.Fields = append(saved.Fields, field.Path)
			facts = append(facts, field.Path, string(field.Op), field.Old, field.New)
		}
		saved.Fields = slices.Compact(saved.Fields)
		saved.HMAC = p.client.Key().SignValue(subject.Name, "change", entity.Encode(facts))
		changes = append(changes, saved)
	}
	return changes
}

// describeLive returns what tells one state of an entity from another, where a plan's fields hide the values. It
// leaves out the time of a write that a mark accounts for, so an entity that was changed and changed back is the same.
func describeLive(live *entity.Live) []string {
	if live == nil {
		return nil
	}
	facts := []string{string(live.Kind)}
	if mark := live.Mark; mark != nil {
		facts = append(facts, mark.Project, mark.Manager, mark.Digest, mark.Code, mark.Secrets.HMAC, fmt.Sprint(mark.Pending))
	}
	switch {
	case live.MatchesMark():
	case live.Hosting != nil:
		facts = append(facts, string(live.Hosting.Document))
	default:
		facts = append(facts, live.Version, fmt.Sprint(live.Updated.UnixMilli()))
	}
	return facts
}
