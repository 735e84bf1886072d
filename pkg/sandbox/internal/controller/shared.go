package controller

import (
	"github.com/wskctl/wskctl/pkg/sandbox/internal/alarms"
	"github.com/wskctl/wskctl/pkg/sandbox/internal/jsonvalue"
	"github.com/wskctl/wskctl/pkg/sandbox/internal/model"
	"github.com/wskctl/wskctl/pkg/sandbox/internal/validators"
)

// sharedEntities returns what the platform's own namespaces publish.
func sharedEntities(platform *model.Platform) []model.Entity {
	entities := alarms.Catalog()
	if platform.HasValidators {
		entities = append(entities, validators.Catalog()...)
	}
	return entities
}

// invokeShared runs one of the actions among the sharedEntities.
func (c *Controller) invokeShared(caller model.Caller, action model.Name, params jsonvalue.Object) model.Response {
	if action.Root() == model.SystemNamespace {
		return c.alarms.Invoke(caller, params)
	}
	return validators.Invoke(params)
}
