package testcluster

import (
	"context"
	"io"
	"os"
	"os/exec"
	"testing"

	"github.com/stretchr/testify/require"
)

const asOperator = "WSKCTL_TEST_AS_OPERATOR"

// OperatorCommand is the test binary as the operator, which needs a process to
// itself: it sets global loggers, and tests kill it. TestMain must call
// BecomeOperator first.
func OperatorCommand(t *testing.T, args ...string) *exec.Cmd {
	t.Helper()
	self, err := os.Executable()
	require.NoError(t, err)
	cmd := exec.CommandContext(t.Context(), self, args...)
	cmd.Env = append(os.Environ(), asOperator+"=1")
	return cmd
}

// BecomeOperator calls run and exits, if OperatorCommand started this process.
func BecomeOperator(run func(ctx context.Context, args []string, stdout, stderr io.Writer) int) {
	if os.Getenv(asOperator) != "" {
		os.Exit(run(context.Background(), os.Args, os.Stdout, os.Stderr))
	}
}
