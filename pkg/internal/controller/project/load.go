package project

import (
	"context"
	"fmt"

	"github.com/wskctl/wskctl/pkg/internal/controller"
	loader "github.com/wskctl/wskctl/pkg/internal/project"
	"github.com/wskctl/wskctl/pkg/internal/source"
	"github.com/wskctl/wskctl/pkg/internal/source/git"
)

// load reads the manifests in a directory of the checkout. The loader gets the
// namespace's Secrets and ConfigMaps, but neither the operator's environment nor a way
// to run anything. The repositories that it depends on get none of the Project's credentials.
func (c *reconciler) load(
	ctx context.Context, in *controller.Inputs, checkout *source.Checkout, directory string,
) (*loader.Project, error) {
	slot := &loadSlot{loads: c.handler.loads, fetcher: in}
	if err := slot.acquire(ctx); err != nil {
		return nil, fmt.Errorf("waiting for other Projects to be read: %w", err)
	}
	defer slot.release()
	cache := &git.Cache{Dir: c.workspace.dependencies, Fetcher: c.r.Operator.Fetcher, AcquireMemory: c.handler.acquireLoad}
	locate := func(ctx context.Context, url, version string) (dir string, size int64, err error) {
		resume := slot.pause(ctx)
		defer resume()
		cache.Dir, err = c.workspace.dependencyDir(c.r.Operator.Options.TempDir)
		if err == nil {
			dir, size, err = cache.Locate(ctx, url, version)
		}
		in.RecordFetch(err)
		return dir, size, err
	}
	loaded := loader.Load(ctx, loader.Options{
		FS: checkout.FS(), WorkDir: ".", Paths: []string{directory},
		Environment: c.variables.lookUp, Resolver: in, Fetcher: slot, Locate: locate,
		Isolate: c.isolator(in, checkout, slot),
	})
	if cache.Dir != "" && ctx.Err() == nil {
		cache.Trim()
	}
	return loaded, nil
}
