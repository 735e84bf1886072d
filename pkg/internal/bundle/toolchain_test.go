package bundle

import (
	"context"
	"io/fs"
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/wskctl/wskctl/pkg/internal/bundle/esbuild"
	"github.com/wskctl/wskctl/pkg/internal/bundle/node"
	"github.com/wskctl/wskctl/pkg/internal/entity"
)

// installed is the Isolation of a project whose packages are there already.
type installed struct {
	Isolation
	tools InProcess
}

func (i installed) FS() fs.FS                           { return i.tools.Tree.FS }
func (installed) CheckLock(string) error                { return nil }
func (installed) Install(context.Context, string) error { return nil }

func (i installed) Dependencies(ctx context.Context, dir, boundary string) (node.Dependencies, error) {
	return i.tools.Dependencies(ctx, dir, boundary)
}

func (i installed) Layout(ctx context.Context, dir, boundary string) ([]node.Placement, error) {
	return i.tools.Layout(ctx, dir, boundary)
}

func TestTheFilesOfPackagesAreBoundedForAllArchivesTogether(t *testing.T) {
	files := fstest.MapFS{
		"package.json":              {Data: []byte(`{"dependencies": {"one": "1"}}`)},
		"package-lock.json":         {Data: []byte("{}")},
		"src/index.js":              {Data: []byte("exports.main = () => ({})")},
		"node_modules/one/index.js": {Data: []byte("exports.one = 1")},
	}
	b := New(Options{FS: files, Isolate: func(bundler *esbuild.Bundler) Isolation { return installed{tools: InProcess{bundler}} }})
	b.packageFiles.Store(maxArchiveFiles - 1)
	result, run := b.PrepareInstall(t.Context(), Local{Dir: ".", Path: "src"}, "nodejs", "")
	require.Empty(t, result.Findings)

	assert.Empty(t, run(t.Context(), "", entity.Catalog{}).Findings)
	second := run(t.Context(), "", entity.Catalog{})
	require.Len(t, second.Findings, 1)
	assert.Equal(t, "the archives would hold more than 200000 files of packages in all", second.Findings[0].Summary)
}
