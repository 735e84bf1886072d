package engine

import (
	"context"
	"slices"

	"github.com/wskctl/wskctl/pkg/internal/entity"
	"github.com/wskctl/wskctl/pkg/internal/release"
	"github.com/wskctl/wskctl/pkg/internal/stored"
)

const baselineMessage = "what was already live"

// draftBaseline makes what is live a release of its own, if there is none to go back to yet.
func (run *lockedRun) draftBaseline(ctx context.Context, lives []*entity.Live, declared []release.Entry) error {
	h := run.history
	if len(lives) == 0 || len(h.Kept) > 0 && !run.mustRecordLive() {
		return nil
	}
	entries, err := run.capturer.snapshot(ctx, lives, newVersions(slices.Concat(declared, h.entries(h.keptNumbers()))))
	if err != nil {
		return err
	}
	next := newVersions(declared)
	for i, entry := range entries {
		// The checks were written for the new release.
		entries[i].Checks = nil
		for _, later := range next[entry.Name] {
			copySources(entry.Parameters, later.Parameters)
			copySources(entry.Annotations, later.Annotations)
		}
	}
	header := h.Begin(release.Release{
		Time: run.engine.client.Now(), Result: release.Deployed,
		Info: release.Info{Commit: latestCommit(lives), Message: baselineMessage}, Totals: release.Totals{Unchanged: len(entries)},
	}, run.plan.request.options.Release.History)
	header.Locked = false
	run.baseline = &release.Record{Header: header}
	h.History = h.With(header)
	h.bodies.Read[header.Number] = &release.Body{Entities: entries}
	return nil
}

// mustRecordLive reports whether RecordLive is set, and the project has an entity in a version that the newest release lacks.
func (run *lockedRun) mustRecordLive() bool {
	p := run.plan
	h := run.history
	if !p.request.options.Release.RecordLive || p.request.rollback != nil || h.IsUnsettled() {
		return false
	}
	recorded := newVersions(h.entries(h.keptNumbers()[:1]))
	return slices.ContainsFunc(owned(p.Owner, p.liveEntities()), func(live *entity.Live) bool {
		_, found := recorded.of(live)
		return live.Mark != nil && !found
	})
}

// latestCommit returns the commit in the mark of the entity that was written last.
func latestCommit(lives []*entity.Live) string {
	if latest := slices.MaxFunc(lives, func(a, b *entity.Live) int { return a.Updated.Compare(b.Updated) }); latest.Mark != nil {
		return latest.Mark.Commit
	}
	return ""
}

// copySources tells the secrets that were read from the server where the manifests take them from, so that they can be looked up.
func copySources(read, declared stored.Values) {
	for name, value := range read {
		if value.Secret && value.Source == nil && declared[name].Source != nil {
			value.Source = declared[name].Source
			read[name] = value
		}
	}
}
