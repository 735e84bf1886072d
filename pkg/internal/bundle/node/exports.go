package node

import (
	"encoding/json"
	"slices"
	"strings"

	"github.com/tailscale/hujson"
)

// targets is the field exports or imports of a package.json.
type targets struct {
	value hujson.Value
	keys  []string
}

// parseTargets keeps the order of an object's keys, which decides between conditions and which encoding/json loses.
func parseTargets(field json.RawMessage) targets {
	value, _ := hujson.Parse(field) // It is absent, or was valid as a part of package.json.
	return targets{value, keysOf(value)}
}

// exportedTarget returns the path that the exports of a package.json give for a subpath, or "".
func exportedTarget(exports targets, subpath string, conditions []string) string {
	if len(exports.keys) > 0 && strings.HasPrefix(exports.keys[0], ".") {
		return mappedTarget(exports, subpath, conditions)
	}
	if subpath != "." {
		return ""
	}
	target, _ := selectCondition(exports.value, conditions)
	return target
}

// mappedTarget returns what a map of patterns, such as the imports of a package.json, gives for a specifier, or "".
func mappedTarget(patterns targets, specifier string, conditions []string) string {
	best, wildcard := bestMatch(patterns.keys, specifier)
	if best < 0 {
		return ""
	}
	target, _ := selectCondition(membersOf(patterns.value)[best].Value, conditions)
	return strings.ReplaceAll(target, "*", wildcard)
}

// bestMatch returns the index of the pattern that fits a specifier most closely, or -1, and the text
// that its "*" stands for.
func bestMatch(patterns []string, specifier string) (best int, wildcard string) {
	best = slices.Index(patterns, specifier)
	if best >= 0 {
		return best, ""
	}
	longestPrefix := -1
	for i, pattern := range patterns {
		prefix, suffix, isPattern := strings.Cut(pattern, "*")
		rest, hasPrefix := strings.CutPrefix(specifier, prefix)
		middle, hasSuffix := strings.CutSuffix(rest, suffix)
		isCloser := len(prefix) > longestPrefix || len(prefix) == longestPrefix && len(middle) < len(wildcard)
		if isPattern && hasPrefix && hasSuffix && isCloser {
			best = i
			wildcard = middle
			longestPrefix = len(prefix)
		}
	}
	return best, wildcard
}

// selectCondition returns the first target whose conditions hold. A null counts as an empty target.
func selectCondition(value hujson.Value, conditions []string) (target string, found bool) {
	var candidates []hujson.Value
	switch v := value.Value.(type) {
	case hujson.Literal:
		if v.Kind() != '"' {
			return "", true
		}
		return v.String(), true
	case *hujson.Array:
		candidates = v.Elements
	case *hujson.Object:
		for i, condition := range keysOf(value) {
			if slices.Contains(conditions, condition) {
				candidates = append(candidates, v.Members[i].Value)
			}
		}
	}
	for _, candidate := range candidates {
		if target, found := selectCondition(candidate, conditions); found {
			return target, true
		}
	}
	return "", false
}

func keyword(require bool) string {
	if require {
		return "require"
	}
	return "import"
}

func membersOf(value hujson.Value) []hujson.ObjectMember {
	if object, ok := value.Value.(*hujson.Object); ok {
		return object.Members
	}
	return nil
}

func keysOf(value hujson.Value) []string {
	var keys []string
	for _, member := range membersOf(value) {
		name, _ := member.Name.Value.(hujson.Literal) // A key is always a string.
		keys = append(keys, name.String())
	}
	return keys
}
