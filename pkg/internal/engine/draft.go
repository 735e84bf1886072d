package engine

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/wskctl/wskctl/pkg/internal/entity"
	"github.com/wskctl/wskctl/pkg/internal/plan"
	"github.com/wskctl/wskctl/pkg/internal/release"
)

// draft prepares the run's record.
func (e *Engine) draft(ctx context.Context, p *Plan, c *capturer) (*lockedRun, error) {
	r := &p.request
	if err := r.history.load(ctx, r.needsAPIs(p.state)); err != nil {
		return nil, err
	}
	h := *r.history
	h.bodies.Read = maps.Clone(h.bodies.Read)
	run := &lockedRun{engine: e, plan: p, history: &h, capturer: c, body: &release.Body{}}
	next := release.Release{
		Time: e.client.Now(), Info: h.completeInfo(ctx, r.options.Release), Totals: release.Totals(plan.Summarize(p.Plan, nil)),
	}
	if !r.records() {
		run.header = h.BeginUnrecorded(next)
		if p.removesHistory() {
			// The history ends with this one write, however far the deletes then get.
			run.header.Keeps = nil
			run.header.Limit = 0
		}
		return run, nil
	}

	ours := owned(p.Owner, p.liveEntities())
	declared := p.declaredEntries()
	if err := run.draftBaseline(ctx, slices.Concat(ours, p.takenOver(ours)), declared); err != nil {
		return nil, fmt.Errorf("reading what is live: %w", err)
	}
	if r.rollback != nil {
		next.Restores = r.rollback.Number
	}
	run.header = h.Begin(next, r.options.Release.History)
	if err := run.draftBody(ctx, ours, declared); err != nil {
		return nil, fmt.Errorf("reading what is live: %w", err)
	}
	return run, nil
}

// draftBody lists what the project will own if all goes well.
func (run *lockedRun) draftBody(ctx context.Context, ours []*entity.Live, declared []release.Entry) error {
	p := run.plan
	h := run.history
	changes := p.changesByName()
	isDeclared := newVersions(declared)
	staying := slices.DeleteFunc(slices.Clone(ours), func(live *entity.Live) bool {
		return changes[live.Name] != nil || isDeclared[live.Name.String()] != nil
	})
	carried, err := run.capturer.snapshot(ctx, staying, newVersions(h.entries(h.keptNumbers())))
	if err != nil {
		return err
	}
	run.body.Entities = slices.Concat(declared, carried)
	run.body.Changes = listChanges(p.Changes, nil)
	if len(run.header.Keeps) == 0 {
		return nil
	}

	// An adoption matters for as long as a release from before it is kept.
	run.body.Adopted = h.adoptions(slices.Min(run.header.Keeps))
	adopted, err := run.capturer.snapshot(ctx, p.takenOver(ours), nil)
	for _, entry := range adopted {
		run.body.Adopted = append(run.body.Adopted, release.Adoption{Release: run.header.Number, Entity: entry})
	}
	return err
}
