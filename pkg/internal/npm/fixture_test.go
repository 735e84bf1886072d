package npm_test

import (
	"encoding/json"
	"io/fs"
	"net/netip"
	"os"
	"path/filepath"
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/require"

	"github.com/wskctl/wskctl/pkg/internal/diskcache"
	"github.com/wskctl/wskctl/pkg/internal/npm"
	"github.com/wskctl/wskctl/pkg/internal/source"
	"github.com/wskctl/wskctl/pkg/internal/source/tree"
	"github.com/wskctl/wskctl/pkg/internal/testnpm"
)

// fixture installs from registries on loopback, into one cache.
type fixture struct {
	*testing.T
	public   *testnpm.Registry
	private  *npm.Registry
	allowed  []netip.Prefix
	cache    *diskcache.Cache
	cacheDir string
}

func newFixture(t *testing.T) *fixture {
	f := &fixture{T: t, public: testnpm.New(t), cacheDir: t.TempDir(), allowed: []netip.Prefix{netip.MustParsePrefix("127.0.0.1/32")}}
	f.cache = diskcache.New(f.cacheDir, diskcache.Limits{Tenant: 8 << 20, Total: 8 << 20})
	return f
}

func (f *fixture) registryAt(url, token string) *npm.Registry {
	registry, err := npm.NewRegistry(url, token)
	require.NoError(f, err)
	return registry
}

// install installs from app/package-lock.json.
func (f *fixture) install(files fs.FS) (*npm.Overlay, error) {
	overlay := npm.NewOverlay(files)
	plan, err := npm.ReadPlan(tree.Tree{FS: overlay, WorkDir: "."}, "app/package-lock.json", ".")
	if err != nil {
		return nil, err
	}
	installer := npm.Installer{
		Fetcher: source.NewFetcher(source.Options{Policy: source.BlockLocalAddresses(f.allowed)}),
		Cache:   f.cache.Lease("tenant"), Overlay: overlay,
		Public:  f.registryAt(f.public.URL, ""),
		Private: func() (*npm.Registry, error) { return f.private, nil },
	}
	return overlay, installer.Install(f.Context(), plan)
}

type fields = map[string]any

// locked returns a project whose lock file has the entries.
func locked(entries map[string]fields) fstest.MapFS {
	entries[""] = fields{}
	lock, _ := json.Marshal(fields{"lockfileVersion": 3, "packages": entries})
	return fstest.MapFS{"app/package.json": {Data: []byte("{}")}, "app/package-lock.json": {Data: lock}}
}

// lockedOne returns a project with version 1.0.0 of the package one.
func lockedOne(resolved, integrity string) fstest.MapFS {
	return locked(map[string]fields{"node_modules/one": {"version": "1.0.0", "resolved": resolved, "integrity": integrity}})
}

const manifestOfOne = `{"name": "one", "version": "1.0.0"}`

func writeFiles(t *testing.T, dir string, files map[string]string) {
	for name, text := range files {
		require.NoError(t, os.MkdirAll(filepath.Dir(filepath.Join(dir, name)), 0o755))
		require.NoError(t, os.WriteFile(filepath.Join(dir, name), []byte(text), 0o644))
	}
}
