package isolate

import (
	"encoding/gob"
	"io"
	"os/exec"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestAChildEndsWithItsParent(t *testing.T) {
	child, err := startChild(t.Context())
	require.NoError(t, err)
	require.NoError(t, gob.NewEncoder(child.stdin).Encode(job{Task: taskPlan, Path: "package-lock.json", Memory: DefaultLimits().Memory}))
	var m message
	require.NoError(t, gob.NewDecoder(child.stdout).Decode(&m))
	require.Equal(t, "package-lock.json", m.Question.Path)

	// A parent that is killed leaves nothing but closed pipes.
	require.NoError(t, child.stdin.(io.Closer).Close())
	var exit *exec.ExitError
	require.ErrorAs(t, child.Wait(), &exit)
	assert.Equal(t, exitBroken, exit.ExitCode())
}
