package operator_test

import (
	"crypto/sha256"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/wskctl/wskctl/pkg/internal/testgit"
)

// fluxCRD stands in for Flux's, with a status that the test can write. It takes the kind and its plural.
const fluxCRD = `
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: %[2]s.source.toolkit.fluxcd.io}
spec:
  group: source.toolkit.fluxcd.io
  scope: Namespaced
  names: {kind: %[1]s, plural: %[2]s}
  versions:
    - {name: v1, served: true, storage: true, schema: {openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}}}
`

func TestProjectFollowsAFluxSource(t *testing.T) {
	t.Parallel()
	for kind, plural := range map[string]string{"GitRepository": "gitrepositories", "OCIRepository": "ocirepositories", "Bucket": "buckets"} {
		t.Run(kind, func(t *testing.T) {
			t.Parallel()
			followFluxSource(t, kind, plural)
		})
	}
}

func followFluxSource(t *testing.T, kind, plural string) {
	n := newTenant(t)
	repo := testgit.New(t)
	store := t.TempDir()
	server := httptest.NewServer(http.FileServer(http.Dir(store)))
	defer server.Close()
	publish := func(files map[string]string, tampered string) (commit string) {
		commit = repo.Push(files)
		repo.Git("archive", "--output", filepath.Join(store, commit+".tar.gz"), commit)
		artifact, err := os.ReadFile(filepath.Join(store, commit+".tar.gz"))
		require.NoError(t, err)
		n.apply(kind+"/shop", fmt.Sprintf(`status: {artifact: {url: "%s/%s.tar.gz", revision: "main@sha1:%[2]s", digest: "sha256:%x"}}`,
			server.URL, commit, sha256.Sum256(append(artifact, tampered...))))
		return commit
	}
	n.connect("1h")
	n.apply(theProject, "spec: {source: {flux: {kind: "+kind+", name: shop}}, path: app, interval: 1h}")
	n.await(theProject, waits, "install Flux")

	n.kubectl("apply", "-f", n.directory(map[string]string{"crd.yaml": fmt.Sprintf(fluxCRD, kind, plural)}))
	n.kubectl("wait", "--for", "condition=Established", "crd/"+plural+".source.toolkit.fluxcd.io")
	n.eventually("the kind is served", func() bool {
		n.patch(theProject, `{"spec":{"path":"app/"}}`)
		n.patch(theProject, `{"spec":{"path":"app"}}`)
		return n.project().LastOperation.Description == kind+" shop does not exist"
	})
	n.await(theProject, "Deployed", publish(shopFiles(), ""))

	n.whisk.reset()
	publish(map[string]string{"app/checkout.js": "// tampered\n"}, "!")
	n.await(theProject, "SourceRefused", "SHA-256")
	n.await(theProject, "Deployed", publish(map[string]string{"app/checkout.js": "// second\n"}, ""))
	assert.Equal(t, []string{"PUT actions/shop/checkout"}, n.whisk.seen(writes))

	publish(map[string]string{"app/zip.yaml": manifest("Function/zip", `runtime: "nodejs:default", code: {path: left-out.zip}`)}, "")
	n.await(theProject, "InvalidSpec", "left-out.zip")
	n.await(theProject, "InvalidSpec", "set spec.ignore on the Flux source")

	// After a restart, the artifact that is deployed is fetched again for as long as Flux serves it.
	n.kill()
	n.whisk.must(http.MethodDelete, "actions/directory", "")
	n.start()
	n.eventually("drift is repaired", func() bool { return slices.Contains(n.whisk.entities(), "actions/directory") })

	server.Close()
	publish(map[string]string{"app/checkout.js": "// unreachable\n"}, "")
	n.await(theProject, "Retrying", "apply manifests/flux")
}
