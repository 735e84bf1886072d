package gateway

import (
	"encoding/json"
	"maps"
	"slices"
	"strconv"

	"github.com/wskctl/wskctl/pkg/sandbox/internal/jsonvalue"
)

// luaDigits is how many significant digits Lua prints of a number.
const luaDigits = 14

// throughLua returns a copy of value as the gateway's JSON library hands it
// back. Lua has one type for arrays and objects, so unless the library is told
// to remember, it forgets which of them an empty one was.
func throughLua(value any, forgetful bool) any {
	switch v := value.(type) {
	case json.Number:
		return jsonvalue.ThroughFloat64(json.Number(luaNumber(v)))
	case []any:
		if len(v) == 0 && forgetful {
			return jsonvalue.Object{}
		}
		items := make([]any, len(v))
		for i, item := range v {
			items[i] = throughLua(item, forgetful)
		}
		return items
	case jsonvalue.Object:
		members := make(jsonvalue.Object, len(v))
		for key, member := range v {
			members[key] = throughLua(member, forgetful)
		}
		return members
	default:
		return value
	}
}

func luaNumber(number json.Number) string {
	value, _ := number.Float64()
	return strconv.FormatFloat(value, 'g', luaDigits, 64)
}

// entries returns what a loop over a table yields, and whether value is one.
func entries(value any) ([]any, bool) {
	switch v := value.(type) {
	case []any:
		return v, true
	case jsonvalue.Object:
		members := make([]any, 0, len(v))
		for _, key := range sortedKeys(v) {
			members = append(members, v[key])
		}
		return members, true
	default:
		return nil, false
	}
}

func isText(value any) bool {
	_, ok := value.(string)
	return ok
}

func sortedKeys[V any](m map[string]V) []string { return slices.Sorted(maps.Keys(m)) }
