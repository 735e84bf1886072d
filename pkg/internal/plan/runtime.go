package plan

import (
	"slices"
	"strings"

	"github.com/wskctl/wskctl/pkg/internal/entity"
)

// FallBack applies the request's RuntimeFallback: a function whose runtime the
// server does not offer gets the default of its family.
func FallBack(request Request, catalog entity.Catalog) (Request, entity.Problems) {
	if !request.RuntimeFallback {
		return request, nil
	}
	var warnings entity.Problems
	request.Desired = slices.Clone(request.Desired)
	for i, want := range request.Desired {
		if kind, runtime, ok := fallback(want, catalog); ok {
			warnings.Warnf(want.Origin.At("spec.runtime"), "the server does not offer the runtime %q of %s, which gets %s instead", want.Exec.Runtime, want, runtime.Kind)
			request.Desired[i] = new(*want)
			request.Desired[i].Exec.Runtime = kind
		}
	}
	return request, warnings
}

// fallback returns family:default and what that stands for, if the function needs it and the server has it.
func fallback(want *entity.Entity, catalog entity.Catalog) (kind string, runtime entity.Runtime, ok bool) {
	declared := want.Exec.Runtime
	if own, found := catalog.Runtime(declared); found && !own.Deprecated || declared == "" || declared == entity.RuntimeImage || want.IsSequence() {
		return "", runtime, false
	}
	named, _ := entity.RuntimeFamily(declared)
	for _, family := range []string{named, want.Terms.Family} {
		kind = family + ":default"
		if runtime, ok = catalog.Runtime(kind); ok && !runtime.Deprecated {
			return kind, runtime, true
		}
	}
	return "", runtime, false
}

func (r *run) checkRuntime(want *entity.Entity) {
	catalog, kind := r.state.Catalog, want.Exec.Runtime
	if kind == "" || want.IsSequence() {
		return
	}
	runtime, found := catalog.Runtime(kind)
	switch {
	case kind == entity.RuntimeImage:
		runtime.Kind = kind
	case len(catalog.Runtimes) == 0:
		r.plan.Problems.Warnf(entity.Position{}, "the server does not list its runtimes, so they were not checked")
		return
	case !found || runtime.Deprecated:
		usable, wayOut := usableRuntimes(catalog), ""
		if _, instead, ok := fallback(want, catalog); ok {
			wayOut = r.option(", or take "+instead.Kind+" with --runtime-fallback", "")
		}
		r.errorf(want, "spec.runtime", "the server does not offer the runtime %q of %s%s; choose one of %s%s",
			kind, want, entity.Suggest(kind, slices.Values(usable)), strings.Join(usable, ", "), wayOut)
		return
	case runtime.RequireMain && want.Exec.Main == "":
		r.errorf(want, "spec.runtime", "the runtime %s of %s needs an entry point; set main", runtime.Kind, want)
	}
	if len(catalog.AllowedRuntimes) > 0 && !slices.Contains(catalog.AllowedRuntimes, runtime.Kind) {
		r.errorf(want, "spec.runtime", "this namespace may not use the runtime %s of %s; choose one of %s", runtime.Kind, want, strings.Join(catalog.AllowedRuntimes, ", "))
	}
}

func usableRuntimes(catalog entity.Catalog) []string {
	var kinds []string
	for _, runtime := range catalog.Runtimes {
		if family, _ := entity.RuntimeFamily(runtime.Kind); runtime.Default && !runtime.Deprecated {
			kinds = append(kinds, family+":default")
		}
		if !runtime.Deprecated {
			kinds = append(kinds, runtime.Kind)
		}
	}
	slices.Sort(kinds)
	return kinds
}
