package engine

import (
	"context"
	"errors"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/wskctl/wskctl/pkg/internal/codediff"
	"github.com/wskctl/wskctl/pkg/internal/diag"
	"github.com/wskctl/wskctl/pkg/internal/openwhisk"
	"github.com/wskctl/wskctl/pkg/internal/plan"
)

// maxArchivesCompared bounds how many archives are downloaded and compared at once.
const maxArchivesCompared = 4

// CompareArchives downloads each archive that the plan replaces, and adds to the change how its files differ.
// It runs no build. A deploy can do without it, so an archive that cannot be compared is only a warning
// among the plan's Diagnostics.
func (e *Engine) CompareArchives(ctx context.Context, p *Plan) error {
	if p.Diagnostics.HasErrors() {
		return nil // Such a plan is not shown.
	}
	failures := make([]error, len(p.Changes))
	var group errgroup.Group
	group.SetLimit(maxArchivesCompared)
	for i, change := range p.Changes {
		if field := replacedArchive(change); field != nil {
			group.Go(func() error {
				field.Archive, failures[i] = p.compareArchive(ctx, change)
				return context.Cause(ctx)
			})
		}
	}
	if err := group.Wait(); err != nil {
		return err
	}
	for i, err := range failures {
		if want := p.Changes[i].Desired; err != nil && !errors.Is(err, openwhisk.ErrNotArchive) {
			p.Diagnostics.Warnf(diag.NotChecked, want.Origin.At("spec.code"), "the files of %s were not compared: %s",
				want, p.redactor().Redact(err.Error()))
		}
	}
	return nil
}

// replacedArchive returns the field about the code, if a change puts known files in the place of binary code.
func replacedArchive(change *plan.Change) *plan.Field {
	i := slices.IndexFunc(change.Fields, func(f plan.Field) bool { return f.Path == plan.FieldCode && f.Op == plan.Modified })
	if i < 0 || !change.Live.Exec.Code.Binary || change.Live.WithholdsCode() || !codediff.CanCompare(change.Desired.Exec.Code) {
		return nil
	}
	return &change.Fields[i]
}

func (p *Plan) compareArchive(ctx context.Context, change *plan.Change) (*plan.ArchiveDiff, error) {
	live, err := p.client.DownloadArchive(ctx, change.Live.Name)
	if err != nil {
		return nil, err
	}
	defer live.Close()
	return codediff.Compare(ctx, codediff.Deployed{Archive: live, Mark: change.Live.Mark}, change.Desired.Exec.Code, p.redactor())
}
