// Package git fetches one revision of a repository that is not trusted. It uses
// go-git's protocol and object code over connections of its own, because go-git's
// clone dials through process-wide settings and reads the user's SSH files.
package git

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/protocol/packp"
	"github.com/go-git/go-git/v5/plumbing/protocol/packp/capability"

	"github.com/wskctl/wskctl/pkg/apis/v1alpha1"
	"github.com/wskctl/wskctl/pkg/internal/source"
)

const timeout = 2 * time.Minute

// Request asks for one revision.
type Request struct {
	URL string
	Ref v1alpha1.GitRef
	// Version, if it is set, is used in place of Ref. It is a tag, a branch or a commit, whichever the
	// repository has. The returned revision then has the reference's full name.
	Version string
	// Secret has the credentials under the keys that Flux uses.
	Secret map[string][]byte
	// Have is the revision that the caller has already, if any.
	Have string
	// RevisionOnly asks which revision the reference resolves to, and downloads nothing.
	RevisionOnly bool
	// AcquireMemory, if it is set, is called before a downloaded pack is read into memory, so that the
	// caller can bound how many are in memory at once.
	AcquireMemory func(context.Context) (release func(), err error)
}

// Fetch returns the revision that the reference resolves to, such as "main@sha1:…", and its files. If
// that is the revision in Have, the checkout is nil. Once the revision is known, it is returned even
// with an error.
func Fetch(ctx context.Context, fetcher *source.Fetcher, request Request) (revision string, checkout *source.Checkout, err error) {
	if request.Ref.Commit != "" && request.Have == revisionOf("", plumbing.NewHash(request.Ref.Commit)) {
		return request.Have, nil, nil
	}
	endpoint, err := parseURL(request.URL)
	if err != nil {
		return "", nil, err
	}
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	defer func() {
		// go-git can panic on a malformed response.
		if recover() != nil {
			err = errors.New("the server's answer is malformed")
		}
		if err != nil && ctx.Err() != nil {
			err = fmt.Errorf("it did not finish within %s", timeout)
		}
		if request.Version != "" && (errors.Is(err, errCredentials) || errors.Is(err, errNoRepository)) {
			err = source.Permanentf("there is no such repository, or it is private").
				Advisef("check the location, and put a token in it if one is needed")
		}
		if err != nil {
			err = fmt.Errorf("fetching %s/%s: %w", endpoint.Host, strings.TrimPrefix(endpoint.Path, "/"), err)
		}
	}()
	remote, err := connect(ctx, fetcher, endpoint, request.Secret)
	if err != nil {
		return "", nil, err
	}
	defer remote.Close()
	return fetch(ctx, fetcher, remote, request)
}

func fetch(ctx context.Context, fetcher *source.Fetcher, remote session, request Request) (string, *source.Checkout, error) {
	refs, err := remote.AdvertisedReferencesContext(ctx)
	if err != nil {
		return "", nil, safeError(fetcher, err)
	}
	name, target, err := resolve(refs, request)
	if err != nil {
		return "", nil, err
	}
	revision := revisionOf(name, target.commit)
	if revision == request.Have || request.RevisionOnly {
		return revision, nil, nil
	}
	pack, err := remote.UploadPack(ctx, newPackRequest(refs, target))
	if err != nil {
		return revision, nil, safeError(fetcher, err)
	}
	defer pack.Close()
	checkout, err := checkOut(ctx, fetcher, pack, &target, request)
	return revisionOf(name, target.commit), checkout, err
}

func revisionOf(name string, commit plumbing.Hash) string {
	return strings.TrimPrefix(name+"@sha1:"+commit.String(), "@")
}

// target is the commit to check out. If the server advertises an object that leads straight to it,
// only that object is requested.
type target struct {
	commit, advertised plumbing.Hash
	// abbreviation is the start of the commit's hash, which is completed once the pack has been read.
	abbreviation string
}

func resolve(refs *packp.AdvRefs, request Request) (name string, t target, err error) {
	ref := request.Ref
	full := plumbing.NewBranchReferenceName(ref.Branch)
	switch {
	case request.Version != "":
		return resolveVersion(refs, request.Version)
	case ref.Commit != "":
		return "", commitTarget(refs, ref.Commit), nil
	case ref.Tag != "":
		full = plumbing.NewTagReferenceName(ref.Tag)
	case ref.Branch == "" && refs.Head == nil:
		return "", t, source.Permanentf("the repository has no default branch").
			Advisef("set ref.branch")
	case ref.Branch == "":
		return "HEAD", target{commit: *refs.Head, advertised: *refs.Head}, nil
	}
	t, found := referenceTarget(refs, full)
	if !found {
		return "", t, source.Permanentf("the repository has no %s", full).
			Advisef("push it, or correct ref")
	}
	return ref.Branch + ref.Tag, t, nil
}

func commitTarget(refs *packp.AdvRefs, commit string) target {
	t := target{commit: plumbing.NewHash(commit)}
	if refs.Capabilities.Supports(capability.AllowReachableSHA1InWant) {
		t.advertised = t.commit
	}
	return t
}

func referenceTarget(refs *packp.AdvRefs, name plumbing.ReferenceName) (target, bool) {
	hash, found := refs.References[name.String()]
	t := target{commit: hash, advertised: hash}
	if commit, annotated := refs.Peeled[name.String()]; annotated {
		t.commit = commit
	}
	return t, found
}

// newPackRequest asks for the one commit if the server allows that. Otherwise it asks for every branch
// and tag with their history, among which the commit is then found.
func newPackRequest(refs *packp.AdvRefs, t target) *packp.UploadPackRequest {
	request := packp.NewUploadPackRequest()
	// Set fails only for capabilities that take a value.
	if refs.Capabilities.Supports(capability.OFSDelta) {
		_ = request.Capabilities.Set(capability.OFSDelta)
	}
	if t.advertised.IsZero() {
		for name, hash := range refs.References {
			if ref := plumbing.ReferenceName(name); ref.IsBranch() || ref.IsTag() {
				request.Wants = append(request.Wants, hash)
			}
		}
		return request
	}
	request.Wants = []plumbing.Hash{t.advertised}
	if refs.Capabilities.Supports(capability.Shallow) {
		_ = request.Capabilities.Set(capability.Shallow)
		request.Depth = packp.DepthCommits(1)
	}
	return request
}
