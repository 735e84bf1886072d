package plugin_test

import (
	"fmt"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/wskctl/wskctl/pkg/apis/v1alpha1"
)

const (
	oldRevision = "main@sha1:1111111aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa"
	newRevision = "main@sha1:2222222bbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbb"
)

// project makes a Project that has deployed oldRevision.
func (s space) project(name, repository, fields string) object {
	s.t.Helper()
	o := s.create("Project", name, fmt.Sprintf(`{source: {git: {url: "https://git.invalid/%s"}}, %s}`, repository, fields))
	s.deployed(o, oldRevision)
	return o
}

func (s space) deployed(o object, revision string) {
	s.t.Helper()
	s.patchStatus(o, fmt.Sprintf("{lastAttemptedRevision: %[1]q, lastAppliedRevision: %[1]q}", revision))
	s.ready(o)
}

// runMeanwhile starts a command, makes a change once the command has read the Projects, and returns its result.
func (s space) runMeanwhile(line, path string, change func()) result {
	s.t.Helper()
	kubeconfig, read := tapLists(s.t, path)
	done := make(chan result, 1)
	go func() { done <- s.run(line + " --kubeconfig " + kubeconfig) }()
	select {
	case <-read:
	case early := <-done:
		require.FailNow(s.t, "it did not wait", "%+v", early)
	}
	change()
	return <-done
}

func TestWaitForARevision(t *testing.T) {
	t.Parallel()
	s := connected(t)
	shop := s.project("shop", "mono", "")
	blog := s.project("blog", "mono", "")
	s.project("other", "elsewhere", "")

	// A failure of the commit before says nothing about this one.
	s.stalled(shop, "the commit before is bad")
	r := s.runMeanwhile("status project/shop --wait --revision 2222222B", "projects", func() { s.deployed(shop, newRevision) })
	assert.Zero(t, r.code, r.stderr)

	r = s.run("status --wait --timeout 2s --revision " + newRevision)
	assert.Equal(t, "error: not ready after 2s\n", r.stderr)
	assert.Contains(t, r.stdout, "project/blog is Pending: it is at "+oldRevision+", not at "+newRevision)
	assert.Regexp(t, `project/other +Ready`, r.stdout)

	s.patchStatus(blog, "{lastAttemptedRevision: "+newRevision+"}")
	s.stalled(blog, "its check failed")
	assert.Equal(t, "error: project/blog is stalled\n", s.run("status --wait --revision 2222222").stderr)
	s.deployed(blog, newRevision)
	s.succeed("status --wait --revision 2222222")

	s.project("paused", "mono", "suspend: true")
	r = s.run("status project/paused --wait --timeout 2s --revision 2222222")
	assert.Equal(t, 1, r.code)
	assert.Contains(t, r.stdout, "it is suspended, and has not deployed 2222222")
}

func TestStatusDrawsWhatAProjectDependsOn(t *testing.T) {
	s := connected(t)
	s.waiting(s.project("web", "mono", "dependsOn: [{name: api}, {name: absent}]"), "waiting for Project api")
	s.stalled(s.project("api", "mono", ""), "a typo")
	assert.Equal(t, `
connection/default      Ready
└── project/web         Waiting  waiting for Project api
    ├── project/api     Stalled  a typo
    └── project/absent  Missing  there is no such Project

Root causes:
  project/absent is Missing: there is no such Project
  project/api is Stalled: a typo
`, s.succeed("status"))
}

func (s space) projectWithReleases(name, fields string) object {
	o := s.project(name, "mono", "history: 5, "+fields)
	s.patchStatus(o, fmt.Sprintf(`{previousRelease: 1, history: [
		{number: 3, time: "2026-01-03T00:00:00Z", result: deployed, revision: %[2]q, message: "\e[2J"},
		{number: 2, time: "2026-01-02T00:00:00Z", result: failed, revision: %[2]q},
		{number: 1, time: "2026-01-01T00:00:00Z", result: deployed, revision: %[1]q,
		 counts: {create: 4, update: 0, delete: 0, unchanged: 0, failed: 0, skipped: 0, leftover: 0}}]}`, oldRevision, newRevision))
	return o
}

func TestHistoryListsTheReleases(t *testing.T) {
	s := connected(t)
	s.projectWithReleases("shop", "")
	assert.Equal(t, `
RELEASE  TIME                  RESULT    REVISION                CHANGES   MESSAGE
3        2026-01-03T00:00:00Z  deployed  main@sha1:2222222bbbbb            \x1b[2J
2        2026-01-02T00:00:00Z  failed    main@sha1:2222222bbbbb
1        2026-01-01T00:00:00Z  deployed  main@sha1:1111111aaaaa  +4 ~0 -0
`, s.succeed("history shop"))
	assert.Contains(t, s.succeed("history wskproj/shop -o json"), `"revision": "`+oldRevision+`"`)

	s.project("bare", "mono", "")
	assert.Equal(t, result{0, "", "project/bare keeps no releases; set spec.history\n"}, s.run("history bare"))
	assert.JSONEq(t, `{"releases": []}`, s.succeed("history bare -o json"))
}

func TestRollbackSetsTheAnnotation(t *testing.T) {
	t.Parallel()
	s := connected(t)
	shop := s.projectWithReleases("shop", "")
	requested := func() string {
		require.NoError(t, s.reread(shop))
		return shop.GetAnnotations()[v1alpha1.RollbackAnnotation]
	}
	assert.Equal(t, "\nproject/shop rollback to release 1 requested (main@sha1:1111111aaaaa)\n", s.succeed("rollback shop"))
	assert.Equal(t, "1", requested())
	assert.True(t, slices.ContainsFunc(shop.GetManagedFields(), func(entry metav1.ManagedFieldsEntry) bool { return entry.Manager == "wskctl" }),
		"Flux would undo the edit of a manager whose name starts with kubectl")
	assert.Contains(t, s.succeed("status"), "project/shop is Pending: the operator has not handled the rollback annotation yet")

	s.patchStatus(shop, `{rollback: {request: "2"}}`)
	s.stalled(shop, "its code is lost")
	assert.Equal(t, "error: project/shop is stalled: its code is lost\n", s.run("rollback project/shop 2 --wait").stderr)
	assert.Equal(t, "2", requested())

	r := s.runMeanwhile("rollback shop 3 --wait", "projects/shop", func() { s.patchStatus(shop, `{rollback: {request: "3", release: 3}}`) })
	assert.Contains(t, r.stdout, "project/shop runs release 3 until its source has a new revision", r.stderr)
}

func TestCommandsOnProjectsRefuseWhatCannotWork(t *testing.T) {
	s := connected(t)
	assert.Contains(t, s.run("status --wait --revision 2222222").stderr, "--revision needs a Project")
	shop := s.projectWithReleases("shop", "")
	s.patchStatus(shop, "{previousRelease: null}")
	s.projectWithReleases("paused", "suspend: true")
	s.project("bare", "mono", "")
	for line, says := range map[string]string{
		"status --revision 2222222":      "--revision needs --wait",
		"status --wait --revision=":      "is no commit",
		"status --wait --revision main":  "is no commit",
		"status --wait --revision 22222": "at least 7 digits",
		"history":                        "name one project",
		"history absent":                 "not found",
		"history function/f":             "name a project",
		"history shop -o yaml":           "write text or json",
		"rollback":                       "name one project",
		"rollback shop":                  "no good release before the present one",
		"rollback shop 9":                `has no release "9"`,
		"rollback shop 1 --timeout 1s":   "--timeout needs --wait",
		"rollback paused 1":              "suspend",
		"rollback bare":                  "set spec.history",
	} {
		r := s.run(line)
		assert.Equal(t, 1, r.code, line)
		assert.Contains(t, r.stderr, says, line)
	}
	require.NoError(t, s.reread(shop))
	assert.Empty(t, shop.GetAnnotations())
}
