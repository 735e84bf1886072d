package plan

import (
	"maps"
	"slices"

	"github.com/wskctl/wskctl/pkg/internal/entity"
)

// Mend returns another write if the server merged this one into a function that
// someone else had written since the plan. now is what that came to: the mark
// would vouch for the other's code, and know nothing of the other's limits.
func (c *Change) Mend(now *entity.Live, catalog entity.Catalog) *Change {
	next := *c
	next.Limits = entity.Limits{}
	for limit, value := range now.Limits {
		planned, wasSet := c.Live.Limits[limit]
		if !wasSet {
			planned = catalog.Unset(limit)
		}
		if _, sent := c.Limits[limit]; !sent && value != planned {
			next.Limits[limit] = planned
		}
	}
	kept := c.KeepExec || c.Desired.IsSequence()
	lostExec := kept && !c.hasExec(now.Exec)
	if !lostExec && len(next.Limits) == 0 {
		return nil
	}
	maps.Copy(next.Limits, c.Limits)
	next.KeepExec = c.KeepExec && !lostExec
	return &next
}

func (c *Change) hasExec(now entity.Exec) bool {
	want := c.Desired.Exec
	if c.KeepExec {
		// As the server resolved it.
		want.Runtime = c.Live.Exec.Runtime
	}
	return now.Runtime == want.Runtime && now.Main == want.Main && now.Image == want.Image && slices.Equal(now.Components, want.Components) &&
		(now.Code.Digest == "" || now.Code.Digest == c.Mark.Code)
}
