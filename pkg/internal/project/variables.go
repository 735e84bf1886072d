package project

import (
	"fmt"
	"slices"
	"strings"

	"github.com/wskctl/wskctl/pkg/internal/convert"
	"github.com/wskctl/wskctl/pkg/internal/diag"
	"github.com/wskctl/wskctl/pkg/internal/manifest/resource"
)

// variable looks up a variable for the formats that expand them.
func (r *resolver) variable(name string) (string, bool) {
	return r.findVariable(name, resource.NativeEnv, nil)
}

// variablesNear implements Settings.VariablesNear.
func (r *resolver) variablesNear(syntax resource.EnvSyntax, envFiles ...string) resource.Variables {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.syntaxes[syntax] = true
	return func(name string) (string, bool) { return r.findVariable(name, syntax, envFiles) }
}

func (r *resolver) findVariable(name string, syntax resource.EnvSyntax, envFiles []string) (string, bool) {
	r.mu.Lock()
	defer r.mu.Unlock()
	value, place := r.lookUpEnvironment([]string{name})
	for _, file := range envFiles {
		if place == "" && r.readsDefaultEnvFile() {
			value, place, _ = lookUp(r.envFileAt(file, syntax), name)
		}
	}
	if place == "" {
		value, place, _ = lookUp(r.sharedEnvFile(syntax), name) // allDiagnostics reports a broken file
	}
	r.places[name] = place
	return value, place != ""
}

// needs reports whether a load in the given mode needs the variables that have the given use.
func needs(mode convert.Mode, use resource.Use) bool {
	return use == resource.InName || use == resource.InField && mode != convert.NamesOnly || mode == convert.Full
}

// checkUnset reports the variables that the load needs and that are not set: in one warning those that
// are taken as empty, and in one error the others.
func (p *Project) checkUnset(uses []resource.Unset, o Options) {
	var optional, required []resource.Unset
	for _, use := range uses {
		switch {
		case !needs(o.Mode, use.Use):
		case o.AllowUnset || use.Optional:
			optional = append(optional, use)
		default:
			required = append(required, use)
		}
	}
	if len(optional) > 0 {
		format := "unset variables are taken as empty: %s"
		if o.KeepSecrets {
			format = "unset variables are taken as empty, except where the plan keeps a secret: %s"
		}
		p.diags.Warnf(diag.UnsetVariable, optional[0].Position, format, listUnset(optional))
	}
	if len(required) > 0 {
		p.diags.Errorf(diag.UnsetVariable, required[0].Position, "variables are not set: %s", listUnset(required)).
			Offer("supply them", diag.OptionVariables).
			Advisef("write ${NAME:-default}").
			Offer("take them as empty", diag.OptionAllowUnset)
	}
}

// listUnset names each variable once, with the position of its first use.
func listUnset(uses []resource.Unset) string {
	var listed []string
	seen := map[string]bool{}
	for _, use := range uses {
		if !seen[use.Name] {
			seen[use.Name] = true
			listed = append(listed, fmt.Sprintf("%s (%s)", use.Name, use.Position))
		}
	}
	slices.Sort(listed)
	return strings.Join(listed, ", ")
}
