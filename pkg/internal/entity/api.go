package entity

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strconv"
)

// These are the response types that need special handling. The others only set a URL's extension.
const (
	ResponseJSON = "json"
	// ResponseHTTP is the only type that passes the request's path to the function.
	ResponseHTTP = "http"
)

// DefaultMethod is the method of a route that names none.
const DefaultMethod = "GET"

// Methods lists the HTTP methods that the gateway routes.
func Methods() []string { return []string{"GET", "POST", "PUT", "PATCH", "DELETE", "HEAD", "OPTIONS"} }

// Responses lists the ways in which a function's result can become a response.
func Responses() []string { return []string{ResponseJSON, ResponseHTTP, "text", "html", "svg"} }

// APIDefinition is what an API serves under its base path.
type APIDefinition struct {
	Title string
	// Routes are in the order of Route.Compare.
	Routes []Route
	// Custom has the top-level fields of a Swagger document that say more than the routes do.
	Custom map[string]JSON
}

// Route maps one method and path to a function.
type Route struct {
	Method, Path string
	// Function is zero if the route calls a URL outside OpenWhisk, which is then in Custom.
	Function Name
	Response string
	// Key is the password that the gateway gives the function. It is secret.
	Key string
	// Custom holds the rest of the route's Swagger operation, or is empty.
	Custom JSON
	// Field is the resource field that names the function, for Origin.At.
	Field string
}

// Hosting is what only the gateway knows of an API.
type Hosting struct {
	// URL is where the base path is served.
	URL string
	// Backend is the OpenWhisk host that the routes call. Several are joined by commas.
	Backend string
	// Document is the Swagger document as stored, without the mark. It may hold secrets.
	Document JSON
}

// String names the route: "GET /orders".
func (r Route) String() string { return r.Method + " " + r.Path }

// Compare orders routes by path and method.
func (r Route) Compare(other Route) int {
	return cmp.Or(cmp.Compare(r.Path, other.Path), slices.Index(Methods(), r.Method)-slices.Index(Methods(), other.Method))
}

// Parameters lists the names in braces in the route's path.
func (r Route) Parameters() []string {
	var names []string
	for _, match := range pathParameter().FindAllStringSubmatch(r.Path, -1) {
		names = append(names, match[1])
	}
	return names
}

// Pattern returns a string that is equal for two routes that match the same requests.
func (r Route) Pattern() string { return pathParameter().ReplaceAllString(r.String(), "{}") }

// Outline returns the title and each route's function, by field path. It holds no secret.
func (d *APIDefinition) Outline() map[string]string {
	if d == nil {
		return nil
	}
	outline := map[string]string{"name": d.Title}
	for _, route := range d.Routes {
		target := fmt.Sprintf("%s (%s)", route.Function, route.Response)
		if route.Function.IsZero() {
			target = "a URL"
		}
		outline[FieldRoutes+route.String()] = target
	}
	return outline
}

// Details returns all that Outline leaves out, by field path, as the gateway would store it.
func (d *APIDefinition) Details() Values {
	if d == nil {
		return nil
	}
	details := Values{}
	for name, value := range d.Custom {
		details[FieldOpenAPI+name] = Value{JSON: value.asGatewayStores()}
	}
	for _, route := range d.Routes {
		if route.Custom != "" {
			details[FieldRoutes+route.String()+".openAPI"] = Value{JSON: route.Custom.asGatewayStores()}
		}
		if route.Key != "" {
			details[FieldRoutes+route.String()+".webAuth"] = Value{JSON: String(route.Key), Secret: true}
		}
	}
	return details
}

// NeedsSwagger reports whether the API has settings that its routes alone cannot express.
func (d *APIDefinition) NeedsSwagger() bool {
	return len(d.Custom) > 0 || slices.ContainsFunc(d.Routes, func(r Route) bool { return r.Custom != "" })
}

// Clone returns a copy whose routes can be changed.
func (d *APIDefinition) Clone() *APIDefinition {
	if d == nil {
		return nil
	}
	clone := *d
	clone.Routes = slices.Clone(d.Routes)
	return &clone
}

// Routes returns the routes of an API, and nil for any other kind.
func (e *Entity) Routes() []Route {
	if e.API == nil {
		return nil
	}
	return e.API.Routes
}

// WebPassword returns the password of a web function as it is sent in a header, or empty if there is none.
func (e *Entity) WebPassword() string {
	value := e.Annotations[AnnotationWebAuth].JSON
	if text, isText := value.Text(); isText {
		return text
	}
	if _, err := strconv.ParseFloat(string(value), 64); err == nil {
		return string(value)
	}
	return ""
}

// asGatewayStores returns the value as it comes back from the gateway's Lua, which
// keeps 14 digits of a number and cannot tell an empty list from an empty map.
func (j JSON) asGatewayStores() JSON {
	var value any
	if json.Unmarshal([]byte(j), &value) != nil {
		return j
	}
	return Encode(transform(value, func(part any) any {
		if number, ok := part.(float64); ok {
			return json.Number(strconv.FormatFloat(number, 'g', 14, 64))
		}
		if list, ok := part.([]any); ok && len(list) == 0 {
			return struct{}{}
		}
		return part
	}))
}
