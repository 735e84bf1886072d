package wskctl

import (
	"context"
	"errors"
	"time"

	"github.com/wskctl/wskctl/pkg/internal/diag"
	"github.com/wskctl/wskctl/pkg/internal/engine"
	"github.com/wskctl/wskctl/pkg/internal/entity"
	"github.com/wskctl/wskctl/pkg/internal/release"
)

// Release is one numbered deployment or rollback of a project. Anyone with the
// namespace's key can write its texts, so escape them before you show them.
type Release struct {
	Number int
	Time   time.Time
	Result ReleaseResult
	Author string
	Commit string
	// Dirty says that the sources differed from the commit.
	Dirty   bool
	Message string
	// Restores is the number of the release that this one went back to, or zero.
	Restores int
}

// ReleaseResult is how a release ended.
type ReleaseResult string

// These are the results of a release.
const (
	// ReleaseRunning means that the release's run holds the project's lock.
	ReleaseRunning ReleaseResult = "running"
	// ReleaseDeployed means that every write and every check succeeded.
	ReleaseDeployed ReleaseResult = "deployed"
	ReleaseFailed   ReleaseResult = "failed"
	// ReleaseInterrupted means that the run was stopped or killed.
	ReleaseInterrupted ReleaseResult = "interrupted"
	// ReleaseRolledBack means that the run undid its own writes, or that a later release undid them.
	ReleaseRolledBack ReleaseResult = "rolled back"
)

// KeptRelease is a release in a project's history.
type KeptRelease struct {
	Release
	// Changes says what the release did. It holds no values, so the Fields have only their Path.
	Changes []ChangeResult
	// LostCode names the functions whose code another tool has replaced before it could be saved.
	LostCode []string
	// Err says why the release's record cannot be read. With that or with LostCode, the release cannot be restored.
	Err error
}

// History returns the releases that the namespace keeps of the project of that
// name, newest first. It is empty for a project that records none.
func (c *Client) History(ctx context.Context, name string) ([]KeptRelease, error) {
	if name == "" {
		return nil, newError(diag.Wrap(errors.New("the project has no name"), diag.ProjectName, diag.Alternative{Text: "pass it"}))
	}
	history, err := c.engine.History(ctx, entity.Owner{Project: name, Manager: entity.ManagerCLI})
	if err != nil {
		return nil, newError(err)
	}
	var releases []KeptRelease
	for _, details := range history.Releases {
		releases = append(releases, newKeptRelease(details))
	}
	return releases, nil
}

func newKeptRelease(details engine.ReleaseDetails) KeptRelease {
	kept := KeptRelease{Release: *newRelease(&details.Release), LostCode: details.LostCode}
	if details.Err != nil {
		kept.Err = newError(details.Err)
	}
	for _, change := range details.Changes {
		result := ChangeResult{
			Change: Change{Action: Action(change.Action), Kind: string(change.Kind), Name: change.Name}, Status: Status(change.Status),
		}
		// The record of a run that has not ended lists what it set out to do.
		if change.Status == "" && details.Result != release.Running && details.Result != release.Interrupted {
			result.Status = StatusDone
		}
		for _, path := range change.Fields {
			result.Fields = append(result.Fields, Field{Path: path})
		}
		kept.Changes = append(kept.Changes, result)
	}
	return kept
}

// newRelease returns nil for nil.
func newRelease(r *release.Release) *Release {
	if r == nil {
		return nil
	}
	return &Release{
		Number: r.Number, Time: r.Time, Result: ReleaseResult(r.Result),
		Author: r.Author, Commit: r.Commit, Dirty: r.Dirty, Message: r.Message, Restores: r.Restores,
	}
}
