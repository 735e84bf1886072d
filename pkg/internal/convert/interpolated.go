package convert

import (
	"maps"
	"slices"
	"strings"

	"github.com/wskctl/wskctl/pkg/internal/entity"
)

// addInterpolated adds those values of a field that contain variables, and reports whether all are
// known. Like references, they are known only in the mode Full.
func (c *conversion) addInterpolated(field string, values entity.Values) (complete bool) {
	complete = true
	for _, path := range slices.Sorted(maps.Keys(c.resource.Interpolated)) {
		key, ok := strings.CutPrefix(path, field+".")
		if !ok || !c.checkKey(path, key) {
			continue
		}
		interpolated := c.resource.Interpolated[path]
		value := entity.Value{Secret: true, Source: interpolated.Source}
		if c.Mode == Full {
			value.JSON = interpolated.JSON
		}
		if interpolated.AllValues && c.keepsSecrets() {
			c.addUnread(field, entity.UnreadSource{Source: value.Source})
		} else {
			values[key] = value
		}
		if value.IsMissing() {
			c.entity.Incomplete = c.entity.Incomplete || !c.keepsSecrets()
			complete = false
		}
	}
	return complete
}
