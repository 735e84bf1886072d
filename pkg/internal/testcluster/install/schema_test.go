package install

import (
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"sigs.k8s.io/cli-utils/pkg/kstatus/status"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/wskctl/wskctl/pkg/apis/v1alpha1"
)

var checksum = strings.Repeat("ab", 32)

func TestMistakesAreRefusedWithARemedy(t *testing.T) {
	namespace := cluster.Namespace(t)
	for _, mistake := range []struct{ kind, spec, want string }{
		{"Function", `{}`, "set code, image or sequence"},
		{"Function", `{sequence: [a], image: echo}`, "a sequence has no code or image"},
		{"Function", `{sequence: [a], code: {inline: x}}`, "a sequence has no code or image"},
		{"Function", `{sequence: []}`, "at least 1 items"},
		{"Function", `{code: {}}`, "set exactly one of inline, url and configMapRef"},
		{"Function", `{code: {inline: x, configMapRef: {name: c}, key: k}}`, "set exactly one of"},
		{"Function", `{code: {path: main.js}}`, "use inline, configMapRef or url"},
		{"Function", `{code: {path: src, include: ["*.js", {from: a, to: b}]}}`, "use inline, configMapRef or url"},
		{"Function", `{code: {inline: x, include: ["*.js"]}}`, "zip the code"},
		{"Function", `{code: {inline: x, include: 5}}`, "zip the code"},
		{"Function", `{code: {inline: x, exclude: ["*.md"]}}`, "zip the code"},
		{"Function", `{code: {url: "https://code.invalid/a.zip"}}`, "url and sha256 go together"},
		{"Function", `{code: {url: "https://code.invalid/a.zip", sha256: abc}}`, "spec.code.sha256"},
		{"Function", `{code: {inline: x, secretRef: {name: s}}}`, "secretRef goes only with url"},
		{"Function", `{code: {configMapRef: {name: c}}}`, "configMapRef and key go together"},
		{"Function", `{image: echo, webAuth: {secretRef: {name: s}}}`, "a reference and a key go together"},
		{"Function", `{image: echo, limits: {memory: 256MB}}`, "must be a size such as 256Mi"},
		{"Function", `{image: echo, limits: {timeout: soon}}`, "must be a duration such as 30s"},
		{"Package", `{parametersFrom: [{key: k}]}`, "set exactly one of secretRef and configMapRef"},
		{"Package", `{envFrom: [{secretRef: {name: s}, as: other}]}`, "as needs a key"},
		{"Trigger", `{deletionPolicy: Keep}`, `"Delete", "Orphan"`},
		{"Rule", `{trigger: t}`, "spec.function: Required"},
		{"API", `{basePath: /a}`, "set exactly one of routes and openAPI"},
		{"API", `{basePath: a, openAPI: {}}`, "spec.basePath"},
		{"API", `{basePath: /a, routes: [{path: /b, function: f, method: get}]}`, `"GET", "POST"`},
		{"API", `{basePath: /a, routes: [{path: "/{id}", function: f}]}`, "needs response: http"},
		{"Project", `{source: {git: {url: u}}, variablesFrom: [{secretRef: {name: s}, json: true}]}`, "variables are strings"},
		{"Connection", `{apihost: h}`, "spec.secretRef: Required"},
		{"Connection", `{apihost: h, secretRef: {name: s}, relistInterval: 999ms}`, "at least 1s"},
	} {
		err := cluster.Client.Create(t.Context(), resource(t, namespace, mistake.kind, mistake.spec))
		assert.ErrorContains(t, err, mistake.want, "%s %s", mistake.kind, mistake.spec)
	}
}

func TestEveryWayToGiveCodeIsAccepted(t *testing.T) {
	namespace := cluster.Namespace(t)
	for _, spec := range []string{
		`{code: {inline: x}}`,
		`{code: {configMapRef: {name: c}, key: main.js}}`,
		`{code: {url: "https://code.invalid/a.zip", sha256: ` + checksum + `, secretRef: {name: s}}}`,
		`{image: echo}`,
		`{image: echo, code: {inline: x}}`,
		`{sequence: [a, b]}`,
	} {
		assert.NoError(t, cluster.Client.Create(t.Context(), resource(t, namespace, "Function", spec)), spec)
	}
}

func TestIdentityIsImmutable(t *testing.T) {
	namespace := cluster.Namespace(t)
	type change struct{ kind, one, other, want string }
	changes := []change{
		{"Function", `{image: e, package: a}`, `{image: e, package: b}`, "package is immutable"},
		{"Function", `{image: e, package: a}`, `{image: e}`, "package is immutable"},
		{"Trigger", `{connectionRef: {name: a}}`, `{connectionRef: {name: b}}`, "edit the Connection's apihost"},
		{"API", `{basePath: /a, openAPI: {}}`, `{basePath: /b, openAPI: {}}`, "basePath is immutable"},
		{"API", `{basePath: /a, openAPI: {}, connectionRef: {name: a}}`, `{basePath: /a, openAPI: {}}`, "connectionRef is immutable"},
		{"Package", `{name: a}`, `null`, "name is immutable"},
		{"Trigger", `{connectionRef: {name: a}}`, `null`, "connectionRef is immutable"},
	}
	for kind, rest := range map[string]string{"Package": "", "Trigger": "", "Function": "image: e", "Rule": "trigger: t, function: f"} {
		changes = append(changes,
			change{kind, `{name: a, ` + rest + `}`, `{name: b, ` + rest + `}`, "name is immutable"},
			change{kind, `{name: a, ` + rest + `}`, `{` + rest + `}`, "name is immutable"},
			change{kind, `{connectionRef: {name: a}, ` + rest + `}`, `{connectionRef: {name: b}, ` + rest + `}`, "connectionRef is immutable"},
			change{kind, `{connectionRef: {name: a}, ` + rest + `}`, `{` + rest + `}`, "connectionRef is immutable"},
		)
	}
	for _, c := range changes {
		require.ErrorContains(t, replace(t, namespace, c.kind, c.one, c.other), c.want, "%+v", c)
		require.ErrorContains(t, replace(t, namespace, c.kind, c.other, c.one), c.want, "%+v, reversed", c)
	}
}

func TestTheRestCanChange(t *testing.T) {
	namespace := cluster.Namespace(t)
	const identity = "name: a, package: p, connectionRef: {name: c}"
	assert.NoError(t, replace(t, namespace, "Function", `{image: e, `+identity+`}`, `{sequence: [f], `+identity+`}`))
	assert.NoError(t, replace(t, namespace, "Package", `null`, `{publish: true}`))
	assert.NoError(t, replace(t, namespace, "Package", `{publish: true}`, `null`))
	assert.NoError(t, replace(t, namespace, "Connection", `{apihost: a, secretRef: {name: s}}`, `{apihost: b, secretRef: {name: t}}`))
}

// replace creates a resource and updates its spec. A null spec is left out.
func replace(t *testing.T, namespace, kind, before, after string) error {
	t.Helper()
	object := create(t, namespace, kind, before)
	object.Object["spec"] = resource(t, namespace, kind, after).Object["spec"]
	if after == "null" {
		delete(object.Object, "spec")
	}
	return cluster.Client.Update(t.Context(), object)
}

func TestANewResourceIsInProgressToKstatus(t *testing.T) {
	namespace := cluster.Namespace(t)
	for kind, spec := range map[string]string{
		"Connection": `{apihost: h, secretRef: {name: s}}`,
		"Package":    `null`,
		"Function":   `{image: e}`,
		"Trigger":    `null`,
		"Rule":       `{trigger: t, function: f}`,
		"API":        `{basePath: /a, routes: [{path: /b, function: f}]}`,
	} {
		result, err := status.Compute(create(t, namespace, kind, spec))
		require.NoError(t, err)
		assert.Equal(t, status.InProgressStatus, result.Status, kind)
	}
}

func TestAConnectionRelistsEveryMinute(t *testing.T) {
	object := create(t, cluster.Namespace(t), "Connection", `{apihost: h, secretRef: {name: s}}`)
	var connection v1alpha1.Connection
	require.NoError(t, cluster.Client.Get(t.Context(), client.ObjectKeyFromObject(object), &connection))
	assert.Equal(t, time.Minute, connection.Spec.RelistInterval.Duration)
}
