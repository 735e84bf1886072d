package engine

import (
	"context"
	"slices"

	"github.com/wskctl/wskctl/pkg/internal/entity"
	"github.com/wskctl/wskctl/pkg/internal/observe"
	"github.com/wskctl/wskctl/pkg/internal/plan"
	"github.com/wskctl/wskctl/pkg/internal/release"
)

// History is the releases that a project keeps.
type History struct {
	Namespace string
	// Releases has the newest first.
	Releases []ReleaseDetails
	// Default is the release that a rollback goes to unless it is told, or zero.
	Default int
}

// ReleaseDetails is a release, with what only its whole record tells.
type ReleaseDetails struct {
	release.Release
	Changes []release.Change
	// LostCode names the functions whose code is neither on the server nor in the history.
	LostCode []string
	// Err says why the record cannot be read, if it cannot.
	Err error
}

// History reads an owner's releases.
func (e *Engine) History(ctx context.Context, owner entity.Owner) (*History, error) {
	state, err := e.List(ctx, map[entity.Kind]int{entity.API: 0, entity.Function: historyRows}, nil)
	if err != nil {
		return nil, err
	}
	namespace, err := e.client.Namespace(ctx)
	if err != nil {
		return nil, err
	}
	h := e.findHistory(owner, state)
	if h.err != nil {
		return nil, h.err
	}
	if err := h.load(ctx, false); err != nil {
		return nil, err
	}
	if err := observe.ReadAll(ctx, e.client, doubtfulCode(h, state), state); err != nil {
		return nil, err
	}

	code := newCodeFinder(h, state)
	result := &History{Namespace: namespace, Default: h.defaultTarget(owner, state)}
	for _, found := range h.Releases(e.client.Now()) {
		details := ReleaseDetails{Release: found, Err: h.bodies.Unreadable[found.Number]}
		if body := h.bodies.Read[found.Number]; body != nil {
			details.Changes = body.Changes
			details.LostCode = code.lost(body, found.Result)
		}
		result.Releases = append(result.Releases, details)
	}
	return result, nil
}

// defaultTarget returns the release that a rollback goes to unless it is told, or zero. If a run that made
// no release has written since the newest, that one is no longer the present, and is the one to go back to.
func (h *projectHistory) defaultTarget(owner entity.Owner, state *plan.State) int {
	lastGood := h.LastGood()
	body := h.bodies.Read[lastGood]
	if body == nil || lastGood != h.Kept[0].Number {
		return h.DefaultTarget()
	}
	recorded := newVersions(body.Entities)
	for _, live := range owned(owner, state.Entities) {
		// A change by hand has no mark of its own. It may be first aid for a bad release, which must not return.
		if _, found := recorded.of(live); !found && live.MatchesMark() {
			return lastGood
		}
	}
	return h.DefaultTarget()
}

// doubtfulCode returns the reads that tell whether someone else's write has replaced code that is not saved.
func doubtfulCode(h *projectHistory, state *plan.State) []plan.Read {
	var reads []plan.Read
	for _, entry := range h.entries(h.keptNumbers()) {
		name, _ := entity.ParseName(entity.Function, entry.Name)
		live := state.Entities[name]
		if entry.Code == nil || live == nil || live.Kind != entity.Function || live.MatchesMark() {
			continue
		}
		_, isSaved := h.SavedCode(entry.Code.Digest)
		if !isSaved && !slices.ContainsFunc(reads, func(read plan.Read) bool { return read.Name == name }) {
			reads = append(reads, plan.Read{Kind: entity.Function, Name: name, WithCode: true, CodeSize: entry.Code.Size})
		}
	}
	return reads
}

// Releases returns the releases that the listing of the plan showed, newest first. Once Apply has
// returned, they are those that it left. It sends no request.
func (p *Plan) Releases() []release.Release {
	if p.request.history == nil {
		return nil
	}
	return p.request.history.Releases(p.client.Now())
}

// PreviousRelease returns the number of the release that a rollback would go to by default, or zero. It goes with Releases.
func (p *Plan) PreviousRelease() int {
	if p.request.history == nil {
		return 0
	}
	return p.request.history.DefaultTarget()
}

// SetAttempt sets the Attempt of the plan's release, for a caller that needs the request to work it out.
func (p *Plan) SetAttempt(attempt string) { p.request.options.Release.Attempt = attempt }

// SkipRelease has the plan applied as if ReleaseOptions.Unrecorded had been set.
func (p *Plan) SkipRelease() { p.request.options.Release.Unrecorded = true }
