package operator_test

import (
	"encoding/json"
	"errors"
	"flag"
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/rogpeppe/go-internal/txtar"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/yaml"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/wskctl/wskctl/pkg/apis/v1alpha1"
	"github.com/wskctl/wskctl/pkg/internal/testgit"
)

const compatDir = "../../test/compat"

var (
	releaseDir     = flag.String("release", "", "record the operator of the built checkout in this `directory`, as test/compat/README.md says")
	releaseVersion = flag.String("release-version", "", "the `name` of that release")

	markTime = regexp.MustCompile(`("written\\*": ?\\*")[^"\\]+`)
)

// recording is what a release's operator stored, in the cluster and on OpenWhisk.
// Its text has a placeholder for everything that differs between two runs.
type recording struct {
	Repository map[string]string            `json:"repository"`
	Resources  []*unstructured.Unstructured `json:"resources"`
	Writes     []recordedWrite              `json:"writes"`
}

type recordedWrite struct {
	Method string          `json:"method"`
	Path   string          `json:"path"`
	Body   json.RawMessage `json:"body"`
}

func TestWhatAReleasedOperatorStoredIsReadyWithNoWrite(t *testing.T) {
	t.Parallel()
	if *releaseDir != "" {
		recordRelease(t)
	}
	files, err := filepath.Glob(filepath.Join(compatDir, "testdata", "*", "operator.json"))
	require.NoError(t, err)
	require.NotEmpty(t, files)
	for _, file := range files {
		t.Run(filepath.Base(filepath.Dir(file)), func(t *testing.T) {
			n := newTenant(t)
			n.kill()
			ids := n.replay(file)
			n.start()
			// A status that was Ready before proves nothing, so each resource is also reconciled on request.
			n.awaitRelists(3)
			for _, id := range ids {
				n.sync(id)
				n.awaitReady(id)
			}
			assert.Empty(t, n.whisk.changes())

			// This is what a restore from a backup of the cluster leaves.
			n.kill()
			for _, id := range ids {
				n.patch(id, `{"metadata":{"annotations":null}}`)
				require.NoError(t, cluster.Client.Status().Patch(t.Context(), n.object(id), client.RawPatch(types.MergePatchType, []byte(`{"status":null}`))))
			}
			n.start()
			n.awaitReady(ids...)
			assert.Empty(t, n.whisk.changes())
			assert.JSONEq(t, `{"total": "EUR 6"}`, n.whisk.must(http.MethodPost, "actions/both?blocking=true&result=true", "{}"))
			n.assertAnswers("blog/archive", "archive")
		})
	}
}

// placeholders returns pairs of a placeholder and what it stands for in this run.
func (n *tenant) placeholders(files map[string]string) []string {
	repo := testgit.New(n)
	commit := repo.Push(files)
	return []string{"$REPOSITORY", repo.URL, "$COMMIT", commit, "$HOST", n.whisk.Listener.Addr().String(), "$NAMESPACE", n.namespace}
}

// replay puts a recording in the cluster and on OpenWhisk, and returns the resources that deploy something.
func (n *tenant) replay(file string) (ids []string) {
	text, err := os.ReadFile(file)
	require.NoError(n, err)
	var recorded recording
	require.NoError(n, json.Unmarshal(text, &recorded))
	// A mark's time must be near that of the write, or the entity counts as drifted.
	fill := strings.NewReplacer(append(n.placeholders(recorded.Repository), "$NOW", time.Now().UTC().Format(time.RFC3339))...)
	require.NoError(n, json.Unmarshal([]byte(fill.Replace(string(text))), &recorded))

	for _, write := range recorded.Writes {
		n.whisk.must(write.Method, write.Path, string(write.Body))
	}
	for _, obj := range recorded.Resources {
		status := obj.Object["status"]
		obj.SetNamespace(n.namespace)
		require.NoError(n, cluster.Client.Create(n.Context(), obj, client.FieldValidation("Strict")))
		if status != nil {
			obj.Object["status"] = status
			require.NoError(n, cluster.Client.Status().Update(n.Context(), obj, client.FieldValidation("Strict")))
		}
		if deploys(obj) {
			ids = append(ids, obj.GetKind()+"/"+obj.GetName())
		}
	}
	return ids
}

func deploys(obj *unstructured.Unstructured) bool {
	return obj.GetAPIVersion() == v1alpha1.APIVersion && obj.GetKind() != "Connection"
}

// recordRelease has the release's operator deploy operator.txtar, under the release's own CRDs and roles.
func recordRelease(t *testing.T) {
	require.NotEmpty(t, *releaseVersion, "-release needs -release-version")
	scenario, err := txtar.ParseFile(filepath.Join(compatDir, "operator.txtar"))
	require.NoError(t, err)
	recorded := recording{Repository: map[string]string{}}
	for _, file := range scenario.Files[1:] {
		recorded.Repository[file.Name] = string(file.Data)
	}
	n := &tenant{T: t, namespace: cluster.Namespace(t), whisk: newWhisk(t)}
	placeholders := n.placeholders(recorded.Repository)
	writes := n.whisk.recordWrites()
	stop := n.startRelease()

	decoder := yaml.NewYAMLToJSONDecoder(strings.NewReader(strings.NewReplacer(placeholders...).Replace(string(scenario.Files[0].Data))))
	var applied []*unstructured.Unstructured
	for {
		obj := &unstructured.Unstructured{}
		err := decoder.Decode(obj)
		if errors.Is(err, io.EOF) {
			break
		}
		require.NoError(t, err)
		obj.SetNamespace(n.namespace)
		require.NoError(t, cluster.Client.Create(t.Context(), obj, client.FieldValidation("Strict")))
		applied = append(applied, obj)
	}
	for _, obj := range applied {
		id := obj.GetKind() + "/" + obj.GetName()
		if deploys(obj) {
			n.awaitReady(id)
		}
	}
	stop()
	for _, obj := range applied {
		stored := n.get(obj.GetKind() + "/" + obj.GetName())
		for _, field := range []string{"namespace", "uid", "resourceVersion", "generation", "creationTimestamp", "managedFields"} {
			unstructured.RemoveNestedField(stored.Object, "metadata", field)
		}
		recorded.Resources = append(recorded.Resources, stored)
	}
	recorded.Writes = writes()
	require.NoError(t, cluster.Install(t.Context()))

	data, err := json.MarshalIndent(recorded, "", " ")
	require.NoError(t, err)
	text := markTime.ReplaceAllString(string(data), "${1}$$NOW")
	for i := 0; i < len(placeholders); i += 2 {
		text = strings.ReplaceAll(text, placeholders[i+1], placeholders[i])
	}
	require.NoError(t, os.WriteFile(filepath.Join(compatDir, "testdata", *releaseVersion, "operator.json"), []byte(text+"\n"), 0o644))
}

func (n *tenant) startRelease() (stop func()) {
	install := exec.CommandContext(n.Context(), cluster.Kubectl, "--kubeconfig", cluster.Kubeconfig, "--cache-dir", n.TempDir(),
		"apply", "--server-side", "--force-conflicts", "--field-manager=testcluster", "-k", filepath.Join(*releaseDir, "manifests"))
	output, err := install.CombinedOutput()
	require.NoError(n, err, "%s", output)

	process := exec.CommandContext(n.Context(), filepath.Join(*releaseDir, "bin", "wskctl-operator"), "--kubeconfig", cluster.OperatorKubeconfig,
		"--namespace", n.namespace, "--allow-cidr", "127.0.0.1/32", "--health-probe-bind-address", "0", "--log-level", "error")
	process.Stderr = n.Output()
	require.NoError(n, process.Start())
	return func() {
		require.NoError(n, process.Process.Signal(os.Interrupt))
		require.NoError(n, process.Wait())
	}
}

// recordWrites returns a function that gives the writes from now on, with their queries.
func (w *whisk) recordWrites() func() []recordedWrite {
	var mu sync.Mutex
	var writes []recordedWrite
	w.setFront(func(_ http.ResponseWriter, r *http.Request) bool {
		body, _ := io.ReadAll(r.Body)
		r.Body = io.NopCloser(strings.NewReader(string(body)))
		if (request{r.Method + " ", string(body)}).isChange() {
			mu.Lock()
			defer mu.Unlock()
			writes = append(writes, recordedWrite{r.Method, r.URL.RequestURI(), body})
		}
		return false
	})
	return func() []recordedWrite {
		mu.Lock()
		defer mu.Unlock()
		return writes
	}
}
