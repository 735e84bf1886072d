package wskdeploy

import (
	"context"

	"github.com/wskctl/wskctl/pkg/internal/convert"
	"github.com/wskctl/wskctl/pkg/internal/engine"
	"github.com/wskctl/wskctl/pkg/internal/project"
)

func (o *options) deploy(ctx context.Context) error {
	return o.runner.Deploy(ctx, o.loadFull, o.runner.DeployOptions(o.request))
}

func (o *options) sync(ctx context.Context) error {
	request := o.request
	request.Prune = true
	return o.runner.Deploy(ctx, o.loadFull, o.runner.DeployOptions(request))
}

func (o *options) undeploy(ctx context.Context) error {
	request := engine.DestroyOptions{Identity: o.request.Identity, Shared: true, ForceFeeds: o.request.ForceFeeds}
	if request.Name != "" {
		return o.runner.Destroy(ctx, o.loadDestinations, request, true)
	}
	return o.runner.Destroy(ctx, func(ctx context.Context) (*project.Project, error) {
		return o.load(ctx, convert.NamesOnly, true)
	}, request, false)
}

func (o *options) loadFull(ctx context.Context) (*project.Project, error) {
	return o.load(ctx, convert.Full, true)
}

// loadDestinations is for a project that is removed by name. Its manifest may be
// missing or broken, but if that names a server, the project was deployed there.
func (o *options) loadDestinations(ctx context.Context) (*project.Project, error) {
	secrets, err := o.runner.Input.LoadSecrets(ctx, o.runner.Console)
	if err != nil {
		return nil, err
	}
	if loaded, err := o.load(ctx, convert.NamesOnly, false); err == nil {
		defer loaded.Close()
		secrets.Destinations = loaded.Destinations
	}
	return secrets, nil
}
