package isolate_test

import (
	"archive/zip"
	"io/fs"
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/wskctl/wskctl/pkg/internal/project"
)

func TestAppBuilderGetsTheSettingsOfWebpack(t *testing.T) {
	f := newFixture(t, nil)
	files := f.withPackage("words", `module.exports = "from the package"`)
	delete(files, "f.yaml")
	files["app.config.yaml"] = `application: {runtimeManifest: {packages: {default: {actions: {
  f: {function: f.ts, runtime: "nodejs:20", include: [[note.txt]]}}}}}}`
	files["webpack-config.js"] = `module.exports = {mode: "development", resolve: {alias: {say: "words"}}}`
	files["f.ts"] = `export const main = () => [require("say"), WEBPACK_ACTION_BUILD, process.env.NODE_ENV]`
	files["note.txt"] = "included"
	dir := f.checkout(files)

	isolated := f.build(t.Context(), "tenant", dir)
	require.Empty(t, isolated.diags)
	archive, err := zip.NewReader(strings.NewReader(isolated.code["f"]), int64(len(isolated.code["f"])))
	require.NoError(t, err)
	code, err := fs.ReadFile(archive, "bundle.js")
	require.NoError(t, err)
	assert.Contains(t, string(code), "from the package")
	assert.Contains(t, string(code), `true, "development"]`)
	_, err = fs.Stat(archive, "note.txt")
	require.NoError(t, err)

	f.registry.Npm(dir, "install", "--no-save", "words@1")
	local := f.buildWith(t.Context(), project.Options{FS: os.DirFS(dir), Trusted: true})
	assert.Equal(t, isolated.digests, local.digests, "%s", local)
}
