package project

import (
	"github.com/wskctl/wskctl/pkg/internal/convert"
	"github.com/wskctl/wskctl/pkg/internal/entity"
	"github.com/wskctl/wskctl/pkg/internal/manifest"
)

// NewLookup returns a Lookup for a run that reads no manifests. It finds values in the environment,
// and in the env files in the directory of the first path and in WorkDir.
func NewLookup(o Options) entity.Lookup {
	values := newResolver(o, manifest.NewReader(o.FS, o.WorkDir), projectDirectory(o))
	return convert.NewLookup(values, values.variable)
}
