package gitops

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"sigs.k8s.io/kustomize/api/krusty"
	"sigs.k8s.io/kustomize/api/types"
	"sigs.k8s.io/kustomize/kyaml/filesys"

	"github.com/wskctl/wskctl/pkg/cli"
)

// The options with which each program calls the kustomize library.
var (
	likeKubectl = krusty.Options{Reorder: krusty.ReorderOptionUnspecified, LoadRestrictions: types.LoadRestrictionsRootOnly, PluginConfig: types.DisabledPluginConfig()}
	likeFlux    = krusty.Options{LoadRestrictions: types.LoadRestrictionsNone, PluginConfig: types.DisabledPluginConfig()}
)

func build(t *testing.T, dir string, options krusty.Options) string {
	t.Helper()
	resources, err := krusty.MakeKustomizer(&options).Run(filesys.MakeFsOnDisk(), dir)
	require.NoError(t, err)
	text, err := resources.AsYaml()
	require.NoError(t, err)
	return string(text)
}

func write(t *testing.T, dir, name, text string) {
	t.Helper()
	require.NoError(t, os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600))
}

func render(t *testing.T, stdin string, args ...string) string {
	t.Helper()
	var stdout, stderr strings.Builder
	require.Zero(t, cli.Run(t.Context(), append([]string{"wskctl", "render"}, args...), strings.NewReader(stdin), &stdout, &stderr), &stderr)
	return stdout.String()
}

func TestEveryReferenceFollowsAGeneratedName(t *testing.T) {
	dir := t.TempDir()
	require.NoError(t, os.CopyFS(dir, os.DirFS("testdata/references")))
	source, err := os.ReadFile(filepath.Join(dir, "app.yaml"))
	require.NoError(t, err)
	entities, _, _ := strings.Cut(string(source), "kind: Project") // which render leaves out
	assertFollowed := func(output, source, secret string) {
		t.Helper()
		for field, name := range map[string]string{"secretRef": secret, "configMapRef": `p-values-\w{10}`, "connectionRef": "p-whisk"} {
			followed := regexp.MustCompile(field+`:\s+name: `+name+`\n`).FindAllString(output, -1)
			assert.Len(t, followed, strings.Count(output, field), field)
			assert.GreaterOrEqual(t, len(followed), strings.Count(source, field)-1, "only the Connection may be left out")
		}
	}
	assertFollowed(render(t, "", dir, "--name", "app"), entities, "p-secrets")

	require.NoError(t, os.CopyFS(filepath.Join(dir, "wskctl"), os.DirFS("../../manifests/kustomize")))
	kustomization, err := os.ReadFile(filepath.Join(dir, "kustomization.yaml"))
	require.NoError(t, err)
	write(t, dir, "kustomization.yaml", string(kustomization)+"components: [wskctl]\n")
	assertFollowed(render(t, "", dir, "--name", "app"), entities, "p-secrets")
	assertFollowed(build(t, dir, likeKubectl), string(source), `p-secrets-\w{10}`)
	assertFollowed(build(t, dir, likeFlux), string(source), `p-secrets-\w{10}`)
}

func TestTheOverlaysMeanTheSameToKubectl(t *testing.T) {
	const example = "../../examples/environments/"
	for _, overlay := range []string{"overlays/staging", "overlays/prod"} {
		piped := render(t, build(t, example+overlay, likeKubectl), "-f", "-", "--base-dir", example+"base")
		assert.Equal(t, piped, render(t, "", example+overlay))
	}
}

func TestTheRenderedExampleIsCurrent(t *testing.T) {
	want, err := os.ReadFile("../../examples/rendered/resources/shop.yaml")
	require.NoError(t, err)
	assert.Equal(t, string(want), render(t, "", "../../examples/shop"), "run wskctl render examples/shop > examples/rendered/resources/shop.yaml")
}
