package wskdeploy

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/wskctl/wskctl/pkg/apis/v1alpha1"
	"github.com/wskctl/wskctl/pkg/internal/entity"
	"github.com/wskctl/wskctl/pkg/internal/manifest/document"
	"github.com/wskctl/wskctl/pkg/internal/manifest/resource"
)

const pathRoutes = "spec.routes"

// api is one base path, to which several packages may add routes.
type api struct {
	*declaration
	spec *v1alpha1.APISpec
	// routes has the index of each method and path.
	routes map[[2]string]int
}

// readAPIs reads name, base path, path and action, each a level below the last.
func (p *packageReader) readAPIs(f field) {
	if f.given() && p.manifest.swagger.given() {
		p.warnf(f.at, "apis is not deployed, as config on line %d names a Swagger file; move these routes there, or remove config", p.manifest.swagger.at.Line)
	}
	functions := make(map[string]*function, len(p.functions))
	for _, function := range p.functions {
		functions[function.Object.GetName()] = function
	}
	for _, named := range p.entries(f) {
		name, _ := p.text(named.name(), resource.InField)
		for _, base := range p.entries(named) {
			basePath := p.basePath(base)
			for _, relative := range p.entries(base) {
				routePath := p.routePath(relative)
				for _, operation := range p.entries(relative) {
					route, ok := p.readRoute(operation, routePath, functions)
					if basePath != "" && !p.manifest.swagger.given() {
						p.addRoute(p.api(name, basePath, base), route, operation, ok && routePath != "")
					}
				}
			}
		}
	}
}

func (s *scope) basePath(entry field) string {
	entry.key = strings.TrimSuffix(entry.key, "/")
	return s.urlPath(entry, resource.InName, entity.CheckBasePath)
}

func (s *scope) routePath(entry field) string {
	return s.urlPath(entry, resource.InField, func(path string) error { return entity.Route{Path: path}.CheckPath() })
}

// urlPath returns the key of an entry with the slash that is optional before it, or nothing.
func (s *scope) urlPath(entry field, use resource.Use, check func(string) error) string {
	text, ok := s.text(entry.name(), use)
	if !ok {
		return ""
	}
	path := "/" + strings.TrimPrefix(text, "/")
	if err := check(path); err != nil {
		s.errorf(entry.at, "%q is no valid path: %v; correct it", path, err)
		return ""
	}
	return path
}

// api returns the API of a base path. As on the gateway, its first name stays.
func (p *packageReader) api(name, basePath string, base field) *api {
	if known, ok := p.apis[basePath]; ok {
		return known
	}
	object := &v1alpha1.API{Spec: v1alpha1.APISpec{Name: name, BasePath: basePath}}
	a := &api{p.manifest.declare(object, cmp.Or(name, "api"), base.at), &object.Spec, map[[2]string]int{}}
	p.apis[basePath] = a
	return a
}

// addAPIs adds them once all their routes are known.
func (l *loader) addAPIs() {
	for _, basePath := range slices.Sorted(maps.Keys(l.apis)) {
		l.add(l.apis[basePath].declaration)
	}
}

func (l *loader) addRoute(a *api, route v1alpha1.Route, operation field, ok bool) {
	key := [2]string{route.Method, route.Path}
	switch first, repeated := a.routes[key]; {
	case !a.check(pathRoutes, ok):
	case !repeated:
		a.routes[key] = len(a.spec.Routes)
		a.locate(indexed(pathRoutes, len(a.spec.Routes)), operation.at)
		a.spec.Routes = append(a.spec.Routes, route)
	case a.spec.Routes[first] != route:
		l.errorf(operation.at, "%s %s is also declared at %s, under the same base path; change the method or the path of one", route.Method, route.Path, a.Origin.At(indexed(pathRoutes, first)))
	}
}

func (p *packageReader) readRoute(operation field, path string, functions map[string]*function) (route v1alpha1.Route, ok bool) {
	// The old form has only the method.
	keys := section{fields: []field{{"method", operation.at, operation.node}}}
	if !operation.is(document.String) {
		keys = p.section(operation, "an action of an API", []string{"method", "response"})
	}
	if !keys.get("method").given() && !keys.faulty {
		p.errorf(operation.at, "the route has no method; set method, such as GET")
	}
	method, methodOK := p.choice(keys.get("method"), entity.Methods()...)
	response, responseOK := p.choice(keys.get("response"), entity.Responses()...)
	if strings.Contains(path, "{") && response != entity.ResponseHTTP {
		if response != "" {
			p.warnf(keys.get("response").at, "the response is http, as only that gives an action its path parameters; write http")
		}
		response = entity.ResponseHTTP
	}
	function, functionOK := p.expose(operation, functions)
	return v1alpha1.Route{Path: path, Method: method, Function: function, Response: response}, method != "" && methodOK && responseOK && functionOK
}

// choice returns the one of some words that a field has, in whatever case.
func (s *scope) choice(f field, words ...string) (word string, ok bool) {
	text, ok := s.text(f, resource.InField)
	if i := slices.IndexFunc(words, func(word string) bool { return strings.EqualFold(word, text) }); i >= 0 {
		return words[i], true
	}
	if text != "" {
		s.errorf(f.at, "%s cannot be %q; write one of %s", f.key, text, strings.Join(words, ", "))
	}
	return "", ok && !f.given()
}

// expose returns the name of a route's function, which it makes a web function.
func (p *packageReader) expose(operation field, functions map[string]*function) (name string, ok bool) {
	if name, ok = p.nameText(operation.name(), resource.InField); !ok {
		return "", false
	}
	f, declared := functions[name]
	if !declared || name == "" {
		if _, unnamed := functions[""]; !unnamed || name == "" {
			p.errorf(operation.at, "the package has no action or sequence %q%s; name one of its own", name, entity.Suggest(name, maps.Keys(functions)))
		}
		return "", false
	}
	switch web, stated := f.annotations[entity.AnnotationWeb]; {
	case web.json == entity.Bool(true), slices.Contains(f.Faulty, "spec.web"):
	case stated || p.in.Strict:
		p.errorf(operation.at, "%q is no web action, so the API cannot reach it; set its web to true", name)
		return "", false
	default:
		p.notef(operation.at, "%q is made a web action, as the API needs; set its web to true to say so", name)
		p.setWeb(f, operation.at, true, false)
	}
	return entity.Name{Package: f.spec.Package, Base: name}.String(), p.name != ""
}
