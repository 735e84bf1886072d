package operator_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/wskctl/wskctl/pkg/apis/v1alpha1"
	"github.com/wskctl/wskctl/pkg/internal/testgit"
)

func (n *tenant) useAddress(url string) {
	n.patch("Connection/default", fmt.Sprintf(`{"spec":{"apihost":%q}}`, url))
}

// changeAddress serves the tenant's OpenWhisk at a new address, and no longer at the old.
func (n *tenant) changeAddress() string {
	moved := httptest.NewServer(n.whisk)
	n.Cleanup(moved.Close)
	n.whisk.Close()
	return moved.URL
}

func TestAChangedAddressRewritesNothing(t *testing.T) {
	t.Parallel()
	n, ids := newShop(t, "1h")
	repo := testgit.New(t)
	repo.Push(map[string]string{"app/git.yaml": manifest("Function/git", "web: true, code: {path: git.js}"), "app/git.js": answering("git")})
	n.follow(repo, "")
	n.awaitReady(theProject)
	n.whisk.reset()

	address := n.changeAddress()
	n.patch("Connection/default", `{"spec":{"relistInterval":"2h"}}`)
	n.await("Connection/default", "Retrying", "edit the Connection's spec.apihost")
	n.useAddress(address)
	n.await("Connection/default", "Connected", address)
	n.eventually("the statuses have the new URLs", func() bool {
		return strings.HasPrefix(n.status("Function/checkout").URL, address) && strings.HasPrefix(n.project().URLs["git"], address)
	})
	for _, id := range append(ids, theProject) {
		n.sync(id)
		n.awaitReady(id)
	}
	assert.Empty(t, n.whisk.changes())
	n.assertAnswers("git", "git")

	n.delete("Connection/default")
	n.await("Connection/default", "Deleting", "edit the Connection's spec.apihost")

	// The guide's way on from there is to release the Connection, and create it again.
	n.patch("Connection/default", `{"metadata":{"finalizers":null}}`)
	n.await("Function/checkout", waits, "Connection default does not exist")
	n.apply("Connection/default", fmt.Sprintf("spec: {apihost: %q, secretRef: {name: openwhisk}}", address))
	n.awaitReady(append(ids, theProject)...)
	assert.Empty(t, n.whisk.changes())
}

func TestAnAPIFollowsAnAddressThatChangedWhileTheOperatorWasDown(t *testing.T) {
	t.Parallel()
	n := newGateway(t, "1h")
	n.kill()
	n.whisk.reset()
	address := n.changeAddress()
	n.useAddress(address)
	n.start()

	n.eventually("the route calls the new address", n.whisk.gatewayHas(address+"/api/v1/web/"))
	n.awaitReady(theAPI, "Function/checkout")
	assert.Contains(t, n.whisk.must(http.MethodGet, managed+"/shop/pay?item=7", ""), `"item":"7"`)
	assert.Empty(t, n.whisk.seen("^(PUT|DELETE) actions"))
}

func TestAnAddressOfAnotherServerMustBeConfirmed(t *testing.T) {
	t.Parallel()
	n, ids := newShop(t, "1h")
	other := newWhisk(t) // It has the same key and the same namespace.
	other.must(http.MethodPut, "packages/shop", "{}")
	n.whisk.reset()

	n.useAddress(other.URL)
	n.await("Connection/default", "ServerChanged", "none of the entities that were deployed to "+n.whisk.URL)
	n.apply("Trigger/new", "")
	n.await("Trigger/new", waits, "seems to be another server")
	assert.Empty(t, other.seen(writes))

	// A deletion goes to the server that has the entity, even after a restart.
	n.kill()
	n.start()
	n.delete("Rule/settle")
	n.awaitGone("Rule/settle")
	assert.Equal(t, []string{"DELETE rules/settle"}, n.whisk.changes())
	assert.Empty(t, other.seen(writes))

	other.must(http.MethodDelete, "packages/shop", "")
	n.kubectl("annotate", "wskconn", "default", v1alpha1.NewServerAnnotation+"="+other.URL)
	n.await("Connection/default", "Connected", other.URL)
	n.eventually("all is deployed again", func() bool { return len(other.entities()) == len(ids) })
	assert.Equal(t, []string{"DELETE rules/settle"}, n.whisk.changes())
}
