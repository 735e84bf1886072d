package npm

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"net/url"
	"os"

	"golang.org/x/sync/errgroup"

	"github.com/wskctl/wskctl/pkg/internal/diag"
	"github.com/wskctl/wskctl/pkg/internal/diskcache"
	"github.com/wskctl/wskctl/pkg/internal/source"
	"github.com/wskctl/wskctl/pkg/internal/source/tree"
)

// parallelDownloads is for one installation. No limit is shared, so a registry that hangs holds up no other.
const parallelDownloads = 8

// Installer brings packages into a cache, and shows them in an overlay.
type Installer struct {
	Fetcher *source.Fetcher
	Cache   *diskcache.Lease
	Overlay *Overlay
	// Public has the packages that a lock file gives no URL for, or one at PublicRegistry.
	Public *Registry
	// Private returns the registry that is asked for those first, or nil. It is called before each download.
	Private func() (*Registry, error)
}

// Install carries out a plan. After an error, the overlay is as it was. source.IsPermanent tells
// whether trying again is of no use.
func (in *Installer) Install(ctx context.Context, plan Plan) error {
	// dirs has a place for the directory of each distinct tarball.
	dirs := map[string]*string{}
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(parallelDownloads)
	for _, p := range plan.Packages {
		if dirs[p.Integrity.key()] != nil {
			continue
		}
		dir := new(string)
		dirs[p.Integrity.key()] = dir
		group.Go(func() (err error) {
			*dir, err = in.get(ctx, p)
			if err != nil {
				return fmt.Errorf("%s cannot be installed: %w", p, err)
			}
			return nil
		})
	}
	if err := group.Wait(); err != nil {
		return err
	}
	in.Overlay.add(plan, func(p Package) fs.FS { return os.DirFS(*dirs[p.Integrity.key()]) })
	return nil
}

// get returns the directory in the cache that has a package's files.
func (in *Installer) get(ctx context.Context, p Package) (dir string, err error) {
	if dir, found := in.Cache.Get(p.Integrity.key()); found {
		return dir, nil
	}
	tarball, err := in.open(ctx, p)
	if err == nil {
		defer tarball.Close()
		dir, err = in.Cache.Put(p.Integrity.key(), func(w *diskcache.Writer) error {
			return unpackVerified(w, tree.WithContext(ctx, tarball), p.Integrity)
		})
	}
	if err != nil && ctx.Err() != nil {
		return "", context.Cause(ctx)
	}
	return dir, err
}

func (in *Installer) open(ctx context.Context, p Package) (tarball io.ReadCloser, err error) {
	if p.File != "" {
		tarball, err = tree.Tree{FS: in.Overlay}.Open(p.File)
		if err != nil {
			return nil, source.Permanentf("%s cannot be read: %w", p.File, tree.Cause(err)).
				Advisef("commit it")
		}
		return tarball, nil
	}
	private, err := in.Private()
	if err != nil {
		return nil, err
	}
	for _, address := range addressesOf(p, in.Public, private) {
		tarball, err = in.download(ctx, address, private)
		if refusal, ok := errors.AsType[*source.StatusError](err); !ok || refusal.Code != http.StatusNotFound {
			break
		}
	}
	return tarball, err
}

// download names only the host in its errors, since some registries have a token in their path.
func (in *Installer) download(ctx context.Context, address *url.URL, private *Registry) (io.ReadCloser, error) {
	request := source.Request{URL: address.String()}
	if private.serves(address) {
		request.Token = private.token
	}
	explain := func(err error) error { return fmt.Errorf("downloading it from %s: %w", address.Host, err) }
	body, size, err := in.Fetcher.Open(ctx, request)
	if refusal, ok := errors.AsType[*source.StatusError](err); ok {
		return nil, explain(diag.Advise(refusal, "%s", adviceOn(refusal.Code, request.Token != "")))
	} else if err != nil {
		return nil, explain(err)
	}
	if size > maxTarballSize {
		body.Close()
		return nil, errTarballSize()
	}
	return responseBody{body, func(err error) error { return explain(in.Fetcher.SafeError(err)) }}, nil
}

func adviceOn(status int, sentToken bool) string {
	switch {
	case status != http.StatusUnauthorized && status != http.StatusForbidden && status != http.StatusNotFound:
		return "check the registry"
	case sentToken:
		return "check the lock file, and the token in npmSecretRef"
	default:
		return "check the lock file, or name the registry and a token with npmSecretRef if the package is private"
	}
}

// responseBody rewrites the errors of reading, which may quote what the server has sent.
type responseBody struct {
	io.ReadCloser
	explain func(error) error
}

func (b responseBody) Read(p []byte) (int, error) {
	n, err := b.ReadCloser.Read(p)
	if err != nil && err != io.EOF { //nolint:errorlint // Only the bare io.EOF ends a stream.
		err = b.explain(err)
	}
	return n, err
}
