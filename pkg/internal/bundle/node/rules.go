package node

import (
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"
)

// Rules are the settings of another bundler that change which file an import names. The zero value changes nothing.
type Rules struct {
	// Dir is the directory that the paths in Aliases start from.
	Dir string
	// Extensions are tried before the usual ones. MainFields, which may be main, module and browser, and
	// Conditions take the place of the usual ones.
	Extensions, MainFields, Conditions []string
	// Aliases has what replaces a specifier or its first segments: a relative path, or another specifier. A key
	// that ends in $ stands only for a whole specifier.
	Aliases map[string]string
	// ExtensionAliases has the extensions to try in place of one that an import names.
	ExtensionAliases map[string][]string
	// TSConfig is looked for before tsconfig.json.
	TSConfig string
}

// String describes the rules in the same way in every checkout.
func (r Rules) String() string {
	return fmt.Sprintf("%q %q %q %q %q %q", r.Extensions, r.MainFields, r.Conditions, r.Aliases, r.ExtensionAliases, r.TSConfig)
}

// WithRules sets the rules of a resolver that has not been used yet, and returns it.
func (r *Resolver) WithRules(rules Rules) *Resolver {
	r.rules = rules
	return r
}

// alias returns what stands for a specifier. Of several keys that match, the longest counts.
func (r Rules) alias(specifier string) (replaced string, found bool) {
	if len(r.Aliases) == 0 {
		return "", false
	}
	if target, ok := r.Aliases[specifier+"$"]; ok {
		return target, true
	}
	for _, key := range slices.Backward(slices.Sorted(maps.Keys(r.Aliases))) {
		if rest, ok := strings.CutPrefix(specifier, key); ok && (rest == "" || rest[0] == '/') {
			return r.Aliases[key] + rest, true
		}
	}
	return "", false
}

// firstCandidates returns the files that the rules put first for a path that an import names.
func (r Rules) firstCandidates(target string) []string {
	var candidates []string
	written := path.Ext(target)
	for _, extension := range r.ExtensionAliases[written] {
		candidates = append(candidates, strings.TrimSuffix(target, written)+extension)
	}
	candidates = append(candidates, target)
	for _, extension := range r.Extensions {
		candidates = append(candidates, target+extension)
	}
	return candidates
}

// mains returns the files that a package.json names as its main one, in the order in which to try them.
func (r Rules) mains(m *manifest) []string {
	if len(r.MainFields) == 0 {
		return []string{m.Main, m.Module}
	}
	fields := map[string]string{"main": m.Main, "module": m.Module, "browser": m.Browser}
	var mains []string
	for _, field := range r.MainFields {
		mains = append(mains, fields[field])
	}
	return mains
}

// conditions returns the conditions of exports and imports that hold.
func (r Rules) conditions(require bool) []string {
	if len(r.Conditions) == 0 {
		return []string{"node", "production", "module", "default", keyword(require)}
	}
	return append(slices.Clip(r.Conditions), "default", keyword(require))
}
