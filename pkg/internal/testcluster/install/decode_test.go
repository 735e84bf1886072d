package install

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/wskctl/wskctl/pkg/apis/v1alpha1"
)

// oddValues are JSON that one field or another could trip over.
var oddValues = []string{
	`null`, `true`, `""`, `"x"`, `[]`, `[null]`, `[5]`, `[[]]`, `{}`, `{"a": null}`, `{"a": 5}`, `{"name": 5}`,
	`0`, `5`, `-1`, `1.5`, `1.0`, `1e3`, `1.0000000001`, `1000000000.5`, `2147483648`, `9223372036854775808`, `1e300`,
	`"5"`, `"1d"`, `"1h"`, `" 1h"`, `"1.5.5s"`, `"2562048h"`, `"9223372036854775808ns"`, `"PT1H"`,
	`"1Mi"`, `" 1Mi "`, `"1mi"`, `"1e1.5"`, `"1e99"`, `"1e-99"`, `"+"`, `"."`, `"e"`, `"99999999999999999999Ei"`,
}

// submit sends the spec as it is written, which a typed client could not.
func submit(t *testing.T, namespace, kind, spec string) (*unstructured.Unstructured, error) {
	t.Helper()
	object := resource(t, namespace, kind, "{}")
	object.Object["spec"] = json.RawMessage(spec)
	return object, cluster.Client.Create(t.Context(), object)
}

// One resource that the types cannot decode would fail every list of its kind.
func TestWhateverIsAcceptedDecodes(t *testing.T) {
	namespace := cluster.Namespace(t)
	for _, field := range []struct{ kind, spec string }{
		{"Function", `{"image": "e", "limits": {"memory": %s}}`},
		{"Function", `{"image": "e", "limits": {"logs": %s}}`},
		{"Function", `{"image": "e", "limits": {"timeout": %s}}`},
		{"Function", `{"image": "e", "limits": {"concurrency": %s}}`},
		{"Function", `{"image": "e", "limits": {"instances": %s}}`},
		{"Function", `{"image": "e", "webAuth": {"value": %s}}`},
		{"Function", `{"code": {"inline": "x", "include": %s}}`},
		{"Function", `{"sequence": %s}`},
		{"Package", `%s`},
		{"Package", `{"parameters": %s}`},
		{"Package", `{"parameters": {"a": %s}}`},
		{"Package", `{"parametersFrom": %s}`},
		{"Package", `{"annotations": %s}`},
		{"Package", `{"env": %s}`},
		{"Trigger", `{"feed": {"name": "f", "parameters": %s}}`},
		{"Connection", `{"apihost": "h", "secretRef": {"name": "s"}, "relistInterval": %s}`},
	} {
		for _, value := range oddValues {
			spec := fmt.Sprintf(field.spec, value)
			object, err := submit(t, namespace, field.kind, spec)
			if err != nil {
				assert.True(t, apierrors.IsInvalid(err), "%s: %v", spec, err)
				continue
			}
			typed, err := cluster.Client.Scheme().New(object.GroupVersionKind())
			require.NoError(t, err)
			assert.NoError(t, cluster.Client.Get(t.Context(), client.ObjectKeyFromObject(object), typed.(client.Object)), spec)
		}
	}
}

func TestSizesThatTakeLongToDecodeAreRefused(t *testing.T) {
	namespace := cluster.Namespace(t)
	for _, field := range []string{"memory", "logs"} {
		for _, size := range []string{"1e999999999", "1e-999999999", "1E+999999999", strings.Repeat("9", 100_000)} {
			_, err := submit(t, namespace, "Function", fmt.Sprintf(`{"image": "e", "limits": {%q: %q}}`, field, size))
			assert.ErrorContains(t, err, "spec.limits."+field)
		}
	}
}

func TestUsualLimitsAreAccepted(t *testing.T) {
	namespace := cluster.Namespace(t)
	for _, limits := range []string{
		`{memory: 256Mi, logs: 0, timeout: 1m30s, concurrency: 1, instances: 0}`,
		`{memory: 0.5Gi, logs: 10Mi, timeout: 500ms, instances: 2147483647}`,
		`{memory: 268435456}`,
	} {
		assert.NoError(t, cluster.Client.Create(t.Context(), resource(t, namespace, "Function", `{image: e, limits: `+limits+`}`)), limits)
	}
}

func TestFreeFormValuesAreKeptAsTheyAre(t *testing.T) {
	const values = `{"big":9007199254740993,"list":[null,{"a":null}],"nothing":null}`
	object, err := submit(t, cluster.Namespace(t), "Package", `{"parameters": `+values+`, "annotations": `+values+`}`)
	require.NoError(t, err)
	var pkg v1alpha1.Package
	require.NoError(t, cluster.Client.Get(t.Context(), client.ObjectKeyFromObject(object), &pkg))

	want := v1alpha1.Values{"big": []byte(`9007199254740993`), "list": []byte(`[null,{"a":null}]`), "nothing": []byte(`null`)}
	assert.Equal(t, want, pkg.Spec.Parameters)
	assert.Equal(t, want, pkg.Spec.Annotations)
}
