package stored

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/wskctl/wskctl/pkg/internal/diag"
	"github.com/wskctl/wskctl/pkg/internal/entity"
)

// CodeWriter produces the bytes of the code that is described. It is called only for code that must be
// sent, perhaps several times and concurrently, and must fail if the bytes are not those described.
type CodeWriter func(ctx context.Context, code Code, w io.Writer) error

// Restore returns the entity, with the digest that it had. Its secrets have no values, so it can be
// deployed only by a request that keeps them or looks them up. An error says that the stored form is damaged.
func (s Entity) Restore(writeCode CodeWriter) (*entity.Entity, error) {
	kind := entity.Kind(s.Kind)
	if !slices.Contains(entity.Kinds(), kind) {
		return nil, fmt.Errorf("%q has the unknown kind %q", s.Name, s.Kind)
	}
	var r restorer
	e := &entity.Entity{
		Kind: kind, Name: r.name(kind, s.Name), Version: s.Version,
		Annotations: r.values(s.Annotations), Parameters: r.values(s.Parameters),
		Orphan: s.Orphan, Adopt: s.Adopt, Unsupported: s.Unsupported, Incomplete: s.Unsupported,
		Publish: s.Publish, PublishSecrets: s.PublishSecrets, Binding: r.optionalName(entity.Package, s.Binding),
		Exec:   entity.Exec{Runtime: s.Runtime, FallbackFamily: s.FallbackFamily, Main: s.Main, Image: s.Image},
		Limits: convertKeys[entity.Limit](s.Limits), ExactLogs: s.ExactLogs, LogsInKiB: s.LogsInKiB, WebDomain: s.WebDomain,
		PackageEnv: r.values(s.PackageEnv),
		Feed:       r.feed(s.Feed),
		Trigger:    r.optionalName(entity.Trigger, s.Trigger), Function: r.optionalName(entity.Function, s.Function),
		Disabled: s.Disabled, StaysDisabled: s.StaysDisabled,
		API: r.api(s.API),
	}
	for _, component := range s.Sequence {
		e.Exec.Components = append(e.Exec.Components, r.name(entity.Function, component))
	}
	for i, check := range s.Checks {
		e.Checks = append(e.Checks, entity.Check{Index: i, Name: check.Name, Parameters: check.Parameters, Expect: check.Expect})
	}
	if s.Recorded != nil {
		e.Recorded = &entity.Recorded{Digest: s.Recorded.Digest, Limits: convertKeys[entity.Limit](s.Recorded.Limits)}
	}
	if s.Code != nil {
		e.Exec.Code = r.code(*s.Code, e.Name, writeCode)
		e.Origin.Code = s.Code.File
	}
	if err := cmp.Or(r.err, checkRequiredFields(e)); err != nil {
		return nil, fmt.Errorf("%s %q: %w", kind.Noun(), s.Name, err)
	}
	return e, nil
}

func checkRequiredFields(e *entity.Entity) error {
	switch {
	case e.Unsupported:
	case e.Kind == entity.Function && e.Exec.Runtime == "":
		return errors.New("it has no runtime")
	case e.Kind == entity.Rule && (e.Trigger.IsZero() || e.Function.IsZero()):
		return errors.New("it lacks its trigger or its function")
	case e.Kind == entity.API && e.API == nil:
		return errors.New("it has no routes")
	}
	return nil
}

// restorer converts the parts of one entity, and keeps the first error.
type restorer struct{ err error }

func (r *restorer) fail(err error) { r.err = cmp.Or(r.err, err) }

func (r *restorer) name(kind entity.Kind, text string) entity.Name {
	if kind == entity.API {
		r.fail(entity.CheckBasePath(text))
		return entity.APIName(text)
	}
	name, err := entity.ParseName(kind, text)
	r.fail(err)
	return name
}

func (r *restorer) optionalName(kind entity.Kind, text string) entity.Name {
	if text == "" {
		return entity.Name{}
	}
	return r.name(kind, text)
}

func (r *restorer) values(s Values) entity.Values {
	values := make(entity.Values, len(s))
	for name, value := range s {
		if value.Secret == (value.Value != "") {
			r.fail(fmt.Errorf("%q must either be secret or have a value", name))
		}
		values[name] = entity.Value{
			JSON: value.Value, Env: value.Env, Secret: value.Secret, Encryption: value.Encryption, Source: value.Source.restore(),
		}
	}
	return values
}

func (r *restorer) code(s Code, function entity.Name, write CodeWriter) *entity.Code {
	code := &entity.Code{Digest: s.Digest, Size: s.Size, Binary: s.Binary}
	switch {
	case s.Size < 0, s.Digest == "" && s.Build == "":
		r.fail(errors.New("its code has no valid digest and size"))
	case s.Digest != "":
		code.Write = func(ctx context.Context, w io.Writer) error { return write(ctx, s, w) }
	}
	if s.Build == "" {
		return code
	}
	code.Build = &entity.Build{Digest: s.Build, Built: s.Built}
	code.Build.Run = func(context.Context, entity.Catalog) (*entity.Code, diag.List) {
		var diags diag.List
		diags.Errorf(diag.InvalidCode, diag.Position{}, "the code of function %s was not saved, and the server no longer has it", function).
			Advisef("deploy it from its sources")
		return nil, diags
	}
	return code
}

func (r *restorer) feed(s *Feed) *entity.Feed {
	if s == nil {
		return nil
	}
	feed := &entity.Feed{
		Name: r.name(entity.Function, s.Name), Parameters: r.values(s.Parameters), Bound: r.values(s.Bound), Replaces: s.Replaces,
	}
	for _, reference := range s.References {
		feed.Sources = append(feed.Sources, entity.Source(reference))
	}
	return feed
}

func (r *restorer) api(s *API) *entity.APIDefinition {
	if s == nil {
		return nil
	}
	api := &entity.APIDefinition{Title: s.Title, Custom: s.OpenAPI}
	for _, route := range s.Routes {
		api.Routes = append(api.Routes, entity.Route{
			Method: route.Method, Path: route.Path, Function: r.optionalName(entity.Function, route.Function),
			Response: route.Response, Custom: route.OpenAPI,
		})
	}
	return api
}
