package operator_test

import (
	"net/http"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/wskctl/wskctl/pkg/internal/testgit"
	"github.com/wskctl/wskctl/pkg/sandbox"
)

func TestProjectTakesOverFromAio(t *testing.T) {
	t.Parallel()
	n := startTenant(&tenant{T: t, namespace: cluster.Namespace(t), whisk: newWhiskWith(t, sandbox.Options{Platform: sandbox.Adobe})})
	const mark = `"annotations":[{"key":"whisk-managed","value":{"projectName":"desk","projectHash":"cebacfcf599ec2a36448f0bc8fd1273d472a93a6"}}]`
	n.whisk.must(http.MethodPut, "packages/desk", "{"+mark+"}")
	for _, name := range []string{"ticket", "leftover"} {
		n.whisk.must(http.MethodPut, "actions/desk/"+name, `{"exec":{"kind":"nodejs:22","code":"// aio's"},`+mark+"}")
	}
	repo := testgit.New(t)
	require.NoError(t, os.CopyFS(filepath.Join(repo.Dir, "app"), os.DirFS("../../examples/app-builder")))
	commit := repo.Push(nil)
	n.connect("1h")
	n.apply("Secret/desk", "stringData: {TICKET_SIGNING_KEY: hunter2}")
	n.follow(repo, "variablesFrom: [{secretRef: {name: desk}}]")
	n.awaitRevision(commit, "Deployed", "")

	assert.JSONEq(t, `{"body": {"team": "Help desk", "opens": 9, "closes": 17}}`, n.result("desk/hours", "{}"))
	assert.True(t, n.whisk.shows("actions/desk/ticket", "/adobeio/shared-validators-v1/headless-v2")())
	assert.True(t, n.whisk.shows("actions/desk/__secured_ticket", "hunter2")())
	assert.Contains(t, n.whisk.entities(), "actions/desk/leftover")

	n.follow(repo, "variablesFrom: [{secretRef: {name: desk}}], prune: true")
	n.eventually("the leftover is pruned", func() bool { return len(n.whisk.seen("^DELETE actions/desk/leftover")) > 0 })
}
