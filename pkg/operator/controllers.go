package operator

import (
	"context"
	"errors"

	"sigs.k8s.io/controller-runtime/pkg/manager"

	"github.com/wskctl/wskctl/pkg/internal/controller"
	"github.com/wskctl/wskctl/pkg/internal/controller/connection"
	"github.com/wskctl/wskctl/pkg/internal/controller/project"
	"github.com/wskctl/wskctl/pkg/internal/controller/resource"
)

// addControllers adds a controller for each of our kinds to the manager.
func addControllers(ctx context.Context, mgr manager.Manager, informers *controller.Informers, options controller.Options) error {
	o, err := controller.New(mgr, informers, options)
	if err != nil {
		return err
	}
	connections, err := connection.Register(ctx, o)
	if err != nil {
		return err
	}
	return errors.Join(project.Register(ctx, o, connections), resource.Register(ctx, o, connections), o.ExportReadiness())
}
