// Package validators stands in for the shared actions with which Adobe checks the callers of a web
// action. The real ones ask Adobe's identity service about the token. These only look for the
// headers, as Adobe's own development server does.
package validators

import (
	"encoding/json"
	"time"

	"github.com/wskctl/wskctl/pkg/sandbox/internal/jsonvalue"
	"github.com/wskctl/wskctl/pkg/sandbox/internal/model"
)

const (
	packageName = "shared-validators-v1"
	actionKind  = "nodejs:22"
)

// Catalog returns the shared package and its actions, in the namespaces of Adobe's production and stage.
func Catalog() []model.Entity {
	var entities []model.Entity
	for _, namespace := range []string{"adobeio", "adobeio-stage"} {
		pkg := &model.Package{Meta: meta(namespace, packageName)}
		pkg.Publish = true
		entities = append(entities, pkg)
		for _, name := range []string{"app-registry", "headless", "headless-v2"} {
			action := &model.Action{
				Meta:   meta(pkg.FullName().String(), name),
				Exec:   model.Exec{Kind: actionKind, Code: new("// Built into the sandbox.\n"), Binary: new(false)},
				Limits: model.DefaultLimits(),
			}
			action.Annotations.Set(jsonvalue.Object{"exec": actionKind})
			entities = append(entities, action)
		}
	}
	return entities
}

func meta(path, name string) model.Meta {
	return model.Meta{
		Namespace:   path,
		Name:        name,
		Version:     model.Version{0, 0, 1},
		Annotations: model.ParametersOf(jsonvalue.Object{"description": "Checks that a request has Adobe's headers"}),
		Updated:     time.Now().UnixMilli(),
	}
}

// Invoke passes the parameters on to the next action of the sequence, or ends the sequence with status 401.
func Invoke(params jsonvalue.Object) model.Response {
	for _, header := range []string{"authorization", "x-gw-ims-org-id"} {
		if !jsonvalue.Truthy(jsonvalue.At(params, "__ow_headers", header)) {
			refusal := jsonvalue.Object{
				"statusCode": json.Number("401"),
				"body":       jsonvalue.Object{"error": "cannot authorize request, reason: missing " + header + " header"},
			}
			return model.Response{Outcome: model.ApplicationError, Result: jsonvalue.Object{"error": refusal}}
		}
	}
	return model.Response{Outcome: model.Success, Result: params}
}
