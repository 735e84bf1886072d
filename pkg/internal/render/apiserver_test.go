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

	examples := os.DirFS("../../../examples")
	for name, options := range map[string]project.Options{
		"shop":    {FS: examples, WorkDir: ".", Paths: []string{"shop"}},
		"hello":   {FS: examples, WorkDir: ".", Paths: []string{"hello"}},
		"overlay": {FS: examples, WorkDir: ".", Paths: []string{"environments/overlays/prod"}},
		"the largest code that is embedded, and larger": files{
			"a.yaml": declare("Function", "name: Text", "code: {path: a.js}") + declare("Function", "name: long", "code: {path: b.js}") +
				declare("Function", "name: zip", "runtime: nodejs, code: {path: src}") + declare("Package", "name: My Package", ""),
			"a.js": strings.Repeat(";", 249<<10), "b.js": strings.Repeat(";", 251<<10), "src/data": noise(186 << 10),
		}.options(),
	} {
		t.Run(name, func(t *testing.T) {
			output, c := renderFaithfully(t, options)
			assert.LessOrEqual(t, len(output.Artifacts), 1)
			kubectl := exec.CommandContext(t.Context(), server.Kubectl, "--kubeconfig", server.Kubeconfig, "--cache-dir", t.TempDir(), "-n", server.Namespace(t), "apply", "-f", "-")
			kubectl.Stdin = bytes.NewReader(output.YAML)
			answer, err := kubectl.CombinedOutput()
			require.NoError(t, err, "%s", answer)
			assert.Equal(t, len(c.resources)+len(c.configMaps), bytes.Count(answer, []byte(" created\n")))
		})
	}
}
