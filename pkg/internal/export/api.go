package export

import (
	"github.com/wskctl/wskctl/pkg/internal/capture"
	"github.com/wskctl/wskctl/pkg/internal/entity"
	"github.com/wskctl/wskctl/pkg/internal/swagger"
	"github.com/wskctl/wskctl/pkg/internal/yamltext"
)

// reviewAPI reports what a manifest cannot say of an API.
func (s *snapshot) reviewAPI(it *item) {
	live := it.live
	for _, route := range live.Routes() {
		if route.Key != "" && route.Function.IsZero() {
			it.warnf("the password that %s sends to its URL is left out", route).
				Advisef("add it to the assembly")
		}
	}
	if backend := live.Hosting.Backend; backend != "" && backend != s.client.Host() && !live.MatchesMark() {
		it.notef("its routes call %s, and a deploy points them at the host that it is given", backend)
	}
}

// api writes an API's routes, or a Swagger document if it needs one.
func (w *resourceBuilder) api(spec yamltext.Value, name string) {
	definition := w.want.API
	if definition.Title != name {
		spec.SetText("name", definition.Title)
	}
	spec.SetText("basePath", w.want.Name.Base)
	if definition.NeedsSwagger() {
		document, _ := entity.ParseJSON([]byte(swagger.Write(w.want, "", "_").JSON()))
		spec.Set("openAPI", yamltext.FromJSON(string(document)))
		w.hasValues = true // The document's assembly may set headers.
		return
	}
	unless := func(usual, value string) string {
		if value == usual {
			return ""
		}
		return value
	}
	routes := make([]yamltext.Value, len(definition.Routes))
	for i, route := range definition.Routes {
		routes[i] = yamltext.Map().SetText("path", route.Path).SetText("method", unless(entity.DefaultMethod, route.Method)).
			SetText("function", route.Function.String()).SetText("response", unless(entity.ResponseJSON, route.Response)).Inline()
	}
	spec.Set("routes", yamltext.List(routes...))
}

// withholdFromAPI blanks out secrets in a Swagger document, where no reference can stand for them.
func (it *item) withholdFromAPI(known capture.KnownSecrets) {
	for _, place := range known.BlankOut(it.want.API) {
		it.warnf("%s holds the key, or a value that is secret elsewhere, which is not written", place).
			Advisef("put it back by hand if it is needed")
	}
}
