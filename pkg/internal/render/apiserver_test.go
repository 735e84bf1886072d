package render_test

import (
	"bytes"
	"os"
	"os/exec"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/wskctl/wskctl/pkg/internal/project"
	"github.com/wskctl/wskctl/pkg/internal/testcluster"
)

func TestAnAPIServerAcceptsTheOutput(t *testing.T) {
	server, err := testcluster.Start(t.Context(), testcluster.Options{})
	require.NoError(t, err)
	t.Cleanup(func() { assert.NoError(t, server.Stop()) })

	apply := func(t *testing.T, resources []byte) ([]byte, error) {
		kubectl := exec.CommandContext(t.Context(), server.Kubectl, "--kubeconfig", server.Kubeconfig, "--cache-dir", t.TempDir(), "-n", server.Namespace(t), "apply", "-f", "-")
		kubectl.Stdin = bytes.NewReader(resources)
		return kubectl.CombinedOutput()
	}
	t.Run("but not a build that was not rendered", func(t *testing.T) {
		answer, err := apply(t, []byte(declare("Function", "name: f", "code: {path: a.js, build: {run: make}}")))
		require.Error(t, err)
		assert.Contains(t, string(answer), "a cluster runs no builds")
	})

	examples := os.DirFS("../../../examples")
	for name, options := range map[string]project.Options{
		"shop":    {FS: examples, WorkDir: ".", Paths: []string{"shop"}},
		"hello":   {FS: examples, WorkDir: ".", Paths: []string{"hello"}},
		"overlay": {FS: examples, WorkDir: ".", Paths: []string{"environments/overlays/prod"}},
		"the largest code that is embedded, and larger": files{
			"a.yaml": declare("Function", "name: Text", "code: {path: a.js}") + declare("Function", "name: long", "code: {path: b.js}") +
				declare("Function", "name: zip", "runtime: r, code: {path: src}") + declare("Package", "name: My Package", ""),
			"a.js": strings.Repeat(";", 249<<10), "b.js": strings.Repeat(";", 251<<10), "src/data": noise(186 << 10),
		}.options(),
	} {
		t.Run(name, func(t *testing.T) {
			output, c := renderFaithfully(t, options)
			assert.LessOrEqual(t, len(output.Artifacts), 1)
			answer, err := apply(t, output.YAML)
			require.NoError(t, err, "%s", answer)
			assert.Equal(t, len(c.resources)+len(c.configMaps), bytes.Count(answer, []byte(" created\n")))
		})
	}
}
