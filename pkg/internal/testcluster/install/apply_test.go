package install

import (
	"io/fs"
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	networkingv1 "k8s.io/api/networking/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/wskctl/wskctl/pkg/internal/testcluster"
)

func TestKubectlInstallsAndUninstalls(t *testing.T) {
	empty, err := testcluster.Start(t.Context(), testcluster.Options{Empty: true})
	require.NoError(t, err)
	t.Cleanup(func() { assert.NoError(t, empty.Stop()) })

	assert.NotContains(t, kubectl(t, empty, "apply", "-k", manifests(t, ".")), "Warning")
	kubectl(t, empty, "wait", "--for=condition=Established", "crd", "--all")
	kubectl(t, empty, "diff", "-k", manifests(t, "."))

	kubectl(t, empty, "delete", "-k", manifests(t, "crds"))
	kubectl(t, empty, "delete", "-k", manifests(t, "."), "--ignore-not-found", "--wait=false")
	assert.Empty(t, kubectl(t, empty, "get", "crd,clusterrole,clusterrolebinding,deployment", "-A", "-l", "app.kubernetes.io/part-of=wskctl", "-o", "name"))
}

// Reading the files here also makes go test notice when they change.
func TestEveryManifestIsInItsKustomization(t *testing.T) {
	for _, directory := range []string{"crds", "rbac", "operator", "flux", "monitoring", "high-availability"} {
		files := os.DirFS(manifests(t, directory))
		kustomization, err := fs.ReadFile(files, "kustomization.yaml")
		require.NoError(t, err)
		names, err := fs.Glob(files, "*")
		require.NoError(t, err)
		for _, name := range names {
			if text, err := fs.ReadFile(files, name); assert.NoError(t, err) && !strings.Contains(string(text), "kustomize.config.k8s.io") {
				assert.Contains(t, string(kustomization), "- "+name+"\n")
			}
		}
	}
}

func operatorTemplate(t *testing.T) corev1.PodTemplateSpec {
	t.Helper()
	var deployment appsv1.Deployment
	require.NoError(t, cluster.Client.Get(t.Context(), client.ObjectKey{Namespace: testcluster.OperatorNamespace, Name: "wskctl-operator"}, &deployment))
	return deployment.Spec.Template
}

func TestThePodPassesTheRestrictedLevel(t *testing.T) {
	pod := &corev1.Pod{
		ObjectMeta: metav1.ObjectMeta{Namespace: testcluster.OperatorNamespace, Name: "operator"},
		Spec:       operatorTemplate(t).Spec,
	}
	require.NoError(t, cluster.Client.Create(t.Context(), pod.DeepCopy(), client.DryRunAll))

	pod.Spec.SecurityContext.SeccompProfile = nil
	assert.ErrorContains(t, cluster.Client.Create(t.Context(), pod, client.DryRunAll), `violates PodSecurity "restricted`)
}

func TestTheServiceReachesThePod(t *testing.T) {
	var service corev1.Service
	require.NoError(t, cluster.Client.Get(t.Context(), client.ObjectKey{Namespace: testcluster.OperatorNamespace, Name: "wskctl-operator"}, &service))
	template := operatorTemplate(t)
	require.NotEmpty(t, service.Spec.Selector)
	assert.Subset(t, template.Labels, service.Spec.Selector)

	var offered []string
	for _, port := range template.Spec.Containers[0].Ports {
		offered = append(offered, port.Name)
	}
	for _, port := range service.Spec.Ports {
		assert.Contains(t, offered, port.TargetPort.StrVal)
	}
}

func TestKubectlGetShowsEveryKind(t *testing.T) {
	namespace := cluster.Namespace(t)
	create(t, namespace, "Connection", `{apihost: whisk.invalid, secretRef: {name: key}}`)
	create(t, namespace, "Package", `{bind: /whisk.system/utils}`)
	create(t, namespace, "Trigger", `{feed: {name: /whisk.system/alarms/alarm}}`)
	create(t, namespace, "Rule", `{trigger: hourly, function: shop/checkout}`)
	function := create(t, namespace, "Function", `{package: shop, image: echo}`)
	kubectl(t, cluster, "-n", namespace, "patch", "wskfn", function.GetName(), "--subresource=status", "--type=merge", "-p", `{"status": {
		"url": "https://whisk.invalid/web",
		"conditions": [{"type": "Ready", "status": "True", "reason": "Applied", "message": "all is well", "lastTransitionTime": "2026-01-01T00:00:00Z"}]}}`)

	table := kubectl(t, cluster, "-n", namespace, "get", "wsk")
	assert.Regexp(t, `connection\S+ +whisk.invalid`, table)
	assert.Regexp(t, `package\S+ +/whisk.system/utils`, table)
	assert.Regexp(t, `trigger\S+ +/whisk.system/alarms/alarm`, table)
	assert.Regexp(t, `rule\S+ +hourly +shop/checkout`, table)
	assert.Regexp(t, `function\S+ +shop +True +all is well +https://whisk.invalid/web`, table)
	assert.Len(t, strings.Fields(kubectl(t, cluster, "-n", namespace, "get", "wskconn,wskpkg,wskfn,wsktrigger,wskrule", "-o", "name")), 5)
}

func TestTheFluxPolicyAdmitsTheOperatorsPod(t *testing.T) {
	kubectl(t, cluster, "create", "namespace", "flux-system")
	kubectl(t, cluster, "apply", "-k", manifests(t, "flux"))
	var policy networkingv1.NetworkPolicy
	require.NoError(t, cluster.Client.Get(t.Context(), client.ObjectKey{Namespace: "flux-system", Name: "allow-wskctl-operator"}, &policy))
	var namespace corev1.Namespace
	require.NoError(t, cluster.Client.Get(t.Context(), client.ObjectKey{Name: testcluster.OperatorNamespace}, &namespace))

	rule := policy.Spec.Ingress[0]
	assert.Equal(t, map[string]string{"app": "source-controller"}, policy.Spec.PodSelector.MatchLabels)
	assert.Equal(t, 9090, rule.Ports[0].Port.IntValue())
	assert.Subset(t, namespace.Labels, rule.From[0].NamespaceSelector.MatchLabels)
	assert.Subset(t, operatorTemplate(t).Labels, rule.From[0].PodSelector.MatchLabels)
}
