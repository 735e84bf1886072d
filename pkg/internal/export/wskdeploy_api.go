package export

import (
	"cmp"
	"slices"
	"strings"

	"github.com/wskctl/wskctl/pkg/internal/entity"
	"github.com/wskctl/wskctl/pkg/internal/yamltext"
)

// api puts each route into its function's package.
func (w *wskdeployWriter) api(it *item, all []*item) {
	definition := it.want.API
	base := it.want.Name.Base
	if base == "/" || strings.Count(base, "/") > 1 {
		it.skipf("wskdeploy takes only a base path of one segment").Advisef("use wskctl export")
		return
	}
	if definition.NeedsSwagger() {
		it.warnf("only its routes are written, not the rest of its Swagger document").
			Advisef("wskctl export writes that")
	}
	routes := definition.Routes
	definition.Routes = nil
	definition.Custom = nil
	for _, route := range routes {
		switch {
		case !slices.ContainsFunc(all, func(other *item) bool { return other.want != nil && other.want.Name == route.Function }):
			it.warnf("%s is left out, as it leads to no function of this project", route)
		case slices.ContainsFunc(definition.Routes, func(r entity.Route) bool { return r.Path == route.Path && r.Function == route.Function }):
			it.warnf("%s is left out, as wskdeploy lets a function serve only one method of a path", route).
				Advisef("wskctl export writes it")
		default:
			route.Custom = ""
			definition.Routes = append(definition.Routes, route)
			operation := yamltext.Map().SetText("method", route.Method).SetText("response", route.Response)
			api := w.section(route.Function.Package, "apis").Child(definition.Title).Child(base[1:])
			api.Child(cmp.Or(route.Path[1:], "/")).Set(route.Function.Base, operation)
		}
	}
	if len(definition.Routes) == 0 {
		it.want = nil
	}
}
