package deploy_test

import (
	"net/http/httptest"
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/wskctl/wskctl/pkg/internal/command/console"
	"github.com/wskctl/wskctl/pkg/internal/command/deploy"
	"github.com/wskctl/wskctl/pkg/sandbox"
)

// These are no transcripts, since those have no terminal.

const (
	settings = "name: shop\nenvironments:\n  staging: {}\n  prod: {protected: true}\n"
	manifest = `apiVersion: wskctl.dev/v1alpha1
kind: Package
metadata: {name: shop}
spec:
  parametersFrom: [{secretRef: {name: payments}, key: token}]
`
)

func enterProject(t *testing.T, options sandbox.Options) {
	box, err := sandbox.New(options)
	require.NoError(t, err)
	server := httptest.NewServer(box)
	t.Cleanup(func() {
		server.Close()
		assert.NoError(t, box.Close())
	})
	t.Setenv("WHISK_APIHOST", server.URL)
	t.Setenv("WHISK_AUTH", box.Auth())
	t.Setenv("WSKCTL_ENV", "")
	t.Setenv("PAYMENTS_TOKEN", "the-first")
	t.Chdir(t.TempDir())
	require.NoError(t, os.WriteFile("wskctl.config.yaml", []byte(settings), 0o600))
	require.NoError(t, os.WriteFile("shop.yaml", []byte(manifest), 0o600))
}

// deployAtTerminal runs deploy for a user who gives one answer, and returns all that it printed.
func deployAtTerminal(t *testing.T, answer string, args ...string) (string, error) {
	var output strings.Builder
	c := console.New(strings.NewReader(answer+"\n"), &output, &output)
	c.Interactive = true
	cmd := deploy.NewDeployCommand(c)
	cmd.SilenceErrors = true
	cmd.SilenceUsage = true
	cmd.SetArgs(append([]string{}, args...))
	err := cmd.ExecuteContext(t.Context())
	c.Streams.Close()
	return output.String(), err
}

func TestATerminalIsAskedBeforeAProtectedEnvironmentChanges(t *testing.T) {
	enterProject(t, sandbox.Options{})
	output, err := deployAtTerminal(t, "", "-e", "prod")
	require.EqualError(t, err, "stopped; nothing was written")
	assert.Contains(t, output, "The environment prod is protected. Go on? [y/N]")

	output, err = deployAtTerminal(t, "y", "-e", "prod")
	require.NoError(t, err)
	assert.Contains(t, output, "Done: 1 created")

	output, err = deployAtTerminal(t, "n", "-e", "prod")
	require.NoError(t, err)
	assert.NotContains(t, output, "Go on?", "there is nothing to confirm")
}

func TestATerminalIsAskedBeforeASecretIsOverwritten(t *testing.T) {
	for _, encrypts := range []bool{false, true} {
		enterProject(t, sandbox.Options{EncryptParameters: encrypts})
		_, err := deployAtTerminal(t, "n", "-e", "staging")
		require.NoError(t, err, "a new secret needs no consent")

		t.Setenv("PAYMENTS_TOKEN", "the-second")
		output, err := deployAtTerminal(t, "n")
		require.EqualError(t, err, "stopped; nothing was written")
		assert.Contains(t, output, "from the variable PAYMENTS_TOKEN")
		assert.Contains(t, output, "This overwrites a secret. Go on? [y/N]")
		assert.NotContains(t, output, "the-second")

		output, err = deployAtTerminal(t, "n", "--yes")
		require.NoError(t, err)
		assert.Contains(t, output, "Done: 0 created, 1 updated")
	}
}
