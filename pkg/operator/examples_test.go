package operator_test

import (
	"encoding/json"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/wskctl/wskctl/pkg/cli"
	"github.com/wskctl/wskctl/pkg/internal/entity"
	"github.com/wskctl/wskctl/pkg/internal/testgit"
)

const examples = "../../examples"

// whoAndWhen is all that may differ between two ways of deploying. Rendered code has no file name.
var whoAndWhen = regexp.MustCompile(`"(updated|written|manager|uid|commit|file)":[^,}]+,?|"parent":\{[^}]*\},?`)

func (w *whisk) state() map[string]string {
	state := map[string]string{}
	for _, path := range w.entities() {
		var document map[string]entity.JSON
		require.NoError(w.t, json.Unmarshal([]byte(w.must(http.MethodGet, path, "")), &document))
		// A package lists its contents in the order of their writes.
		delete(document, "actions")
		text, err := json.Marshal(document)
		require.NoError(w.t, err)
		state[path] = whoAndWhen.ReplaceAllString(string(text), "")
		if trigger, ok := strings.CutPrefix(path, "triggers/"); ok {
			state["alarm "+trigger] = fmt.Sprint(w.alarm("READ", trigger, firstKey))
		}
	}
	return state
}

// deployedByLaptop is the state after wskctl deploy.
func deployedByLaptop(t *testing.T, example string) map[string]string {
	laptop := &tenant{T: t, whisk: newWhisk(t)}
	output, exitCode := laptop.laptop("deploy", filepath.Join(examples, example), "--env-file", filepath.Join(examples, "shop", "example.env"))
	require.Zero(t, exitCode, output)
	return laptop.whisk.state()
}

func TestRenderedExamplesGiveTheStateOfADeploy(t *testing.T) {
	t.Parallel()
	// The build examples need the network; render's own tests cover built code.
	for _, example := range []string{"hello", "shop", "environments/overlays/prod", "environments/overlays/staging", "rendered/resources"} {
		t.Run(example, func(t *testing.T) {
			t.Parallel()
			n := newTenant(t)
			var rendered, notes transcript
			require.Zero(t, cli.Run(t.Context(), []string{"wskctl", "render", filepath.Join(examples, example)}, strings.NewReader(""), &rendered, &notes), notes.String())
			n.connect("1h")
			n.apply("Secret/payments", "stringData: {token: not-a-real-token}")
			n.kubectl("apply", "-f", n.directory(map[string]string{"rendered.yaml": rendered.String()}))
			n.kubectl("wait", "wsk", "--all", "--for", "condition=Ready", "--timeout", patience.String())
			assert.Equal(t, deployedByLaptop(t, example), n.whisk.state())
		})
	}
}

func TestProjectExampleGivesTheStateOfADeploy(t *testing.T) {
	t.Parallel()
	n := newTenant(t)
	repo := testgit.New(t)
	require.NoError(t, os.CopyFS(filepath.Join(repo.Dir, "examples", "environments"), os.DirFS(filepath.Join(examples, "environments"))))
	repo.Push(nil)
	example, err := os.ReadFile(filepath.Join(examples, "project", "project.yaml"))
	require.NoError(t, err)
	local := regexp.MustCompile(`url: \S+`).ReplaceAllString(string(example), "url: "+repo.URL)

	n.connect("1h")
	n.kubectl("apply", "-f", n.directory(map[string]string{"project.yaml": local}))
	n.awaitReady("Project/status-prod")
	assert.Equal(t, deployedByLaptop(t, "environments/overlays/prod"), n.whisk.state())
}
