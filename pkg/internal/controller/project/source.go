package project

import (
	"context"
	"errors"
	"time"

	"github.com/wskctl/wskctl/pkg/apis/v1alpha1"
	"github.com/wskctl/wskctl/pkg/internal/controller"
	"github.com/wskctl/wskctl/pkg/internal/source"
	"github.com/wskctl/wskctl/pkg/internal/source/git"
)

// fetch brings the workspace to the source's current revision.
func (c *reconciler) fetch(ctx context.Context) error {
	c.waitingFor = "the source"
	if flux := c.project.Spec.Source.Flux; flux != nil {
		return c.fetchFlux(ctx, flux)
	}
	return c.fetchGit(ctx, c.project.Spec.Source.Git)
}

func (c *reconciler) fetchGit(ctx context.Context, spec *v1alpha1.GitSource) error {
	request, err := c.newGitRequest(ctx, spec)
	if err != nil {
		return err
	}
	request.Have = c.workspace.revisionOf(spec.URL)
	end := c.waitForSource(ctx)
	revision, checkout, err := git.Fetch(ctx, c.r.Operator.Fetcher, request)
	end()
	return c.finishFetch(spec.URL, revision, checkout, err)
}

func (c *reconciler) newGitRequest(ctx context.Context, spec *v1alpha1.GitSource) (request git.Request, err error) {
	request = git.Request{URL: spec.URL, AcquireMemory: c.handler.acquireLoad}
	if spec.Ref != nil {
		request.Ref = *spec.Ref
	}
	if spec.SecretRef != nil {
		request.Secret, err = c.r.NewInputs().Secret(ctx, spec.SecretRef.Name)
	}
	return request, err
}

// latestRevision asks the source for its revision. It changes nothing, so it may run beside a deploy.
func (c *reconciler) latestRevision(ctx context.Context) (string, error) {
	spec := c.before.Spec.Source
	if spec.Flux != nil {
		a, err := c.readArtifact(ctx, spec.Flux)
		return controller.Truncate(a.revision), err
	}
	request, err := c.newGitRequest(ctx, spec.Git)
	if err != nil || request.Ref.Commit != "" {
		return "", err
	}
	request.RevisionOnly = true
	revision, _, err := git.Fetch(ctx, c.r.Operator.Fetcher, request)
	return controller.Truncate(revision), err
}

// errNotServed is the error of a revision that is gone from its source.
var errNotServed = errors.New("the source no longer serves it")

// checkoutOf returns the files of a live revision. After a restart, it fetches them again.
func (c *reconciler) checkoutOf(ctx context.Context, live v1alpha1.LiveRevision) (*source.Checkout, error) {
	if live.Revision == c.workspace.revision && c.workspace.checkout != nil {
		return c.workspace.checkout, nil
	}
	checkout, known := c.workspace.earlier[live.Revision]
	if !known {
		var err error
		checkout, err = c.fetchAgainInTime(ctx, live)
		if err != nil && !errors.Is(err, errNotServed) {
			return nil, err
		}
		c.workspace.earlier[live.Revision] = checkout
	}
	if checkout == nil {
		return nil, errNotServed
	}
	return checkout, nil
}

// fetchAgainInTime gives the source half of the time that is left, so that
// one that hangs leaves the rest for a repair from the last good release.
func (c *reconciler) fetchAgainInTime(ctx context.Context, live v1alpha1.LiveRevision) (*source.Checkout, error) {
	deadline, _ := ctx.Deadline() // withTimeout has set it.
	ctx, cancel := context.WithTimeout(ctx, time.Until(deadline)/2)
	defer cancel()
	checkout, err := c.fetchAgain(ctx, live)
	if err != nil && ctx.Err() != nil {
		return nil, errors.New("the source did not serve it in time")
	}
	return checkout, err
}

// fetchAgain returns errNotServed if it is no use asking the source again, as it now is.
func (c *reconciler) fetchAgain(ctx context.Context, live v1alpha1.LiveRevision) (*source.Checkout, error) {
	if live.ArtifactURL != "" {
		checkout, err := c.r.Operator.Fetcher.FetchArtifact(ctx, live.ArtifactURL, live.ArtifactDigest)
		if source.IsPermanent(err) {
			return nil, errNotServed
		}
		return checkout, err
	}
	commit, isGit := commitOf(live.Revision)
	if c.project.Spec.Source.Git == nil || !isGit {
		return nil, errNotServed
	}
	request, err := c.newGitRequest(ctx, c.project.Spec.Source.Git)
	if err != nil {
		return nil, err
	}
	request.Ref = v1alpha1.GitRef{Commit: commit}
	revision, checkout, err := git.Fetch(ctx, c.r.Operator.Fetcher, request)
	// Without a revision, the server has refused the whole repository, which says nothing about the commit.
	if revision != "" && source.IsPermanent(err) {
		return nil, errNotServed
	}
	return checkout, err
}

// finishFetch records how a fetch ended. The checkout is nil if the workspace already has the revision.
func (c *reconciler) finishFetch(origin, revision string, checkout *source.Checkout, err error) error {
	revision = controller.Truncate(revision)
	if revision != "" {
		c.revision = revision
		c.project.Status.LastAttemptedRevision = revision
	}
	if source.IsPermanent(err) {
		c.recordInvalid()
		return controller.StalledBy(v1alpha1.ReasonSourceRefused, err)
	}
	if err == nil && checkout != nil {
		c.workspace.replace(origin, revision, checkout)
	}
	return err
}
