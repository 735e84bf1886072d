package release_test

import (
	"net/http/httptest"
	"os"
	"strings"
	"testing"

	"github.com/spf13/cobra"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/wskctl/wskctl/pkg/internal/command/console"
	"github.com/wskctl/wskctl/pkg/internal/command/deploy"
	"github.com/wskctl/wskctl/pkg/internal/command/release"
	"github.com/wskctl/wskctl/pkg/sandbox"
)

// The transcripts in test/e2e have no terminal.
func TestATerminalIsAskedBeforeARollback(t *testing.T) {
	box, err := sandbox.New(sandbox.Options{})
	require.NoError(t, err)
	defer box.Close()
	server := httptest.NewServer(box)
	defer server.Close()
	t.Chdir(t.TempDir())

	run := func(newCommand func(*console.Console) *cobra.Command, answer string, args ...string) (string, error) {
		var output strings.Builder
		c := console.New(strings.NewReader(answer), &output, &output)
		c.Interactive = true
		cmd := newCommand(c)
		cmd.SilenceUsage = true
		cmd.SilenceErrors = true
		cmd.SetArgs(append(args, "--name", "shop", "--apihost", server.URL, "--auth", box.Auth()))
		err := cmd.ExecuteContext(t.Context())
		c.Streams.Close()
		return output.String(), err
	}
	for _, currency := range []string{"EUR", "USD"} {
		manifest := "apiVersion: wskctl.dev/v1alpha1\nkind: Package\nmetadata: {name: shop}\nspec: {parameters: {currency: " + currency + "}}\n"
		require.NoError(t, os.WriteFile("app.yaml", []byte(manifest), 0o600))
		output, err := run(deploy.NewDeployCommand, "", "--history", "5")
		require.NoError(t, err, output)
	}

	output, err := run(release.NewRollbackCommand, "n\n")
	require.ErrorContains(t, err, "stopped; nothing was written")
	assert.Contains(t, output, "This goes back to release 1. Go on? [y/N]")

	output, err = run(release.NewRollbackCommand, "y\n")
	require.NoError(t, err)
	assert.Contains(t, output, "Recorded as release 3, which restores release 1.")

	output, err = run(release.NewRollbackCommand, "", "2", "--yes")
	require.NoError(t, err)
	assert.NotContains(t, output, "Go on?")
	assert.Contains(t, output, "Recorded as release 4, which restores release 2.")
}
