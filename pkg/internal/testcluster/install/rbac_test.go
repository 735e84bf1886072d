package install

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	authorizationv1 "k8s.io/api/authorization/v1"

	"github.com/wskctl/wskctl/pkg/internal/testcluster"
)

// verbsOn returns the verbs allowed on a resource, written as plural.group/subresource.
func verbsOn(t *testing.T, accountNamespace, account, namespace, resource, name string) string {
	t.Helper()
	request := authorizationv1.ResourceAttributes{Namespace: namespace, Name: name}
	resource, request.Subresource, _ = strings.Cut(resource, "/")
	request.Resource, request.Group, _ = strings.Cut(resource, ".")
	var verbs []string
	for request.Verb = range strings.FieldsSeq("get list watch create update patch delete deletecollection") {
		allowed, err := cluster.Allows(t.Context(), accountNamespace, account, request)
		require.NoError(t, err)
		if allowed {
			verbs = append(verbs, request.Verb)
		}
	}
	return strings.Join(verbs, " ")
}

func TestTheOperatorHasOnlyWhatItNeeds(t *testing.T) {
	const own = testcluster.OperatorNamespace
	type right struct{ namespace, resource, name, verbs string }
	rights := []right{
		{"shop", "secrets", "", "get list watch"},
		{own, "secrets", "", "get list watch create update delete"},
		{"shop", "configmaps", "", "get list watch"},
		{"shop", "events", "", "create patch"},
		{"shop", "events.events.k8s.io", "", "create patch"},
		{own, "leases.coordination.k8s.io", "", "get create update"},
		{"", "tokenreviews.authentication.k8s.io", "", "create"},
		{"", "subjectaccessreviews.authorization.k8s.io", "", "create"},
		{"shop", "leases.coordination.k8s.io", "", ""},
		{own, "pods", "", ""},
		{own, "serviceaccounts/token", "", ""},
		{"", "customresourcedefinitions.apiextensions.k8s.io", "others.example.com", ""},
	}
	for crd := range strings.FieldsSeq(kubectl(t, cluster, "get", "crd", "-o", "jsonpath={.items[*].metadata.name}")) {
		rights = append(rights,
			right{"shop", crd, "", "get list watch patch"},
			right{"shop", crd + "/status", "", "update patch"},
			right{"", "customresourcedefinitions.apiextensions.k8s.io", crd, "get"},
		)
	}
	for _, want := range rights {
		assert.Equal(t, want.verbs, verbsOn(t, own, testcluster.OperatorServiceAccount, want.namespace, want.resource, want.name), "%+v", want)
	}
}

func TestTheBuiltInRolesCoverOurKinds(t *testing.T) {
	const everything = "get list watch create update patch delete deletecollection"
	namespace := cluster.Namespace(t)
	crds := strings.Fields(kubectl(t, cluster, "get", "crd", "-o", "jsonpath={.items[*].metadata.name}"))
	require.NotEmpty(t, crds)
	for role, verbs := range map[string]string{"view": "get list watch", "edit": everything, "admin": everything} {
		kubectl(t, cluster, "-n", namespace, "create", "rolebinding", role, "--clusterrole", role, "--serviceaccount", namespace+":"+role)
		for _, crd := range crds {
			assert.Eventually(t, func() bool { return verbsOn(t, namespace, role, namespace, crd, "") == verbs }, patience, tick, "%s on %s", role, crd)
			assert.Empty(t, verbsOn(t, namespace, role, namespace, crd+"/status", ""), "only the operator writes a status")
		}
	}
	assert.Contains(t, verbsOn(t, namespace, "edit", namespace, "functions.wskctl.dev/scale", ""), "update patch")
	assert.NotContains(t, verbsOn(t, namespace, "view", namespace, "functions.wskctl.dev/scale", ""), "patch")
}
