package appbuilder

import (
	"cmp"
	"slices"
	"strings"

	"github.com/wskctl/wskctl/pkg/apis/v1alpha1"
	"github.com/wskctl/wskctl/pkg/internal/diag"
	"github.com/wskctl/wskctl/pkg/internal/entity"
	"github.com/wskctl/wskctl/pkg/internal/manifest/kit"
)

const pathRoutes = "spec.routes"

// api is one base path, to which several APIs of the manifests may add routes.
type api struct {
	*kit.Builder

	spec *v1alpha1.APISpec
}

// addRoutes reads the three levels of keys below an API's name: the base path, the path and the action.
func (l *loader) addRoutes(d declaration) {
	for _, base := range l.entries(d.field) {
		basePath := "/" + strings.Trim(base.Key, "/")
		if err := entity.CheckBasePath(basePath); err != nil {
			l.Errorf(diag.InvalidName, base.At, "%q is no valid base path: %v", basePath, err).
				Advisef("correct it")
			continue
		}
		for _, relative := range l.entries(base) {
			for _, operation := range l.entries(relative) {
				route, ok := l.route(d.pkg, "/"+strings.TrimPrefix(relative.Key, "/"), operation)
				a := l.api(d.Key, basePath, base.At)
				if a.Check(pathRoutes, ok) && !slices.Contains(a.spec.Routes, route) {
					a.Locate(kit.Indexed(pathRoutes, len(a.spec.Routes)), operation.At)
					a.spec.Routes = append(a.spec.Routes, route)
				}
			}
		}
	}
}

// api returns the API of a base path. As on the gateway, the first name that it is given is kept.
func (l *loader) api(name, basePath string, at diag.Position) *api {
	if !l.apis.has(basePath) {
		object := &v1alpha1.API{Spec: v1alpha1.APISpec{Name: name, BasePath: basePath}}
		l.apis.set(basePath, &api{l.NewResource(object, cmp.Or(name, "api"), l.root, at), &object.Spec})
	}
	return l.apis.byName[basePath]
}

func (l *loader) route(pkg, path string, operation field) (route v1alpha1.Route, ok bool) {
	if !l.checkKeys(operation, "method", "response") {
		return route, false
	}
	method, methodOK := l.choice(operation, "method", "", entity.Methods())
	response, responseOK := l.choice(operation, "response", entity.ResponseJSON, entity.Responses())
	if strings.Contains(path, "{") && response != entity.ResponseHTTP && responseOK {
		l.Warnf(diag.Ignored, operation.At, "the response is http, as only that gives an action its path parameters").
			Advisef("write response: http")
		response = entity.ResponseHTTP
	}
	function := l.functionName(pkg, operation.Key)
	ok = l.CheckReference(operation.Field, entity.Function, function) && methodOK && responseOK
	return v1alpha1.Route{Path: path, Method: method, Function: function, Response: response}, ok
}

// choice returns the one of the words that a key's value matches, ignoring case.
func (l *loader) choice(parent field, key, fallback string, words []string) (word string, ok bool) {
	f := l.get(parent, key)
	text, ok := l.text(f)
	if i := slices.IndexFunc(words, func(word string) bool { return strings.EqualFold(word, cmp.Or(text, fallback)) }); i >= 0 {
		return words[i], ok
	}
	if ok {
		l.Errorf(diag.InvalidValue, cmp.Or(f.At, parent.At), "the route has no valid %s", key).
			Advisef("write one of %s", strings.Join(words, ", "))
	}
	return "", false
}
