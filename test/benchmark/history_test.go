package benchmark

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/wskctl/wskctl/test/internal/generate"
)

// recordWrites is what a release adds: it creates its record, and then writes its result.
const recordWrites = 2

// BenchmarkHistory compares deploys with a history and without one, and times the ways back.
func BenchmarkHistory(b *testing.B) {
	r := newFixture(b, build(b)).endpoint(b, roundTrip)
	plain := newWskctl(r, typical)
	var recorded [steps][]sample
	var rollbacks []sample
	var outages []time.Duration
	for range rounds {
		plain.runRound(b)

		directory := b.TempDir()
		require.NoError(b, typical.Write(directory))
		run := func(writes int, args ...string) sample {
			return r.runWskctl(b, directory, writes, append(args, "--yes")...)
		}
		recorded[firstDeploy] = append(recorded[firstDeploy], run(typical.Entities()+recordWrites, "deploy", "--history", "10"))
		original := r.get(b, "actions/"+typical.Function(0)).Exec.Code
		require.NoError(b, os.WriteFile(filepath.Join(directory, typical.CodePath(0)), []byte(editedCode), 0o644))
		// Besides the function and the record, each of these writes the code that it replaces.
		recorded[oneEdited] = append(recorded[oneEdited], run(2+recordWrites, "deploy", "--history", "10"))
		recorded[unchanged] = append(recorded[unchanged], run(0, "deploy", "--history", "10"))
		rollbacks = append(rollbacks, run(2+recordWrites, "rollback"))
		require.Equal(b, original, r.get(b, "actions/"+typical.Function(0)).Exec.Code)

		outages = append(outages, r.timeBadDeploy(b, directory))
		require.Equal(b, original, r.get(b, "actions/"+typical.Function(0)).Exec.Code)
		r.run(b, directory, r.wskctl, "undeploy", "--name", "benchmark")
		require.Zero(b, r.count(b), "entities that undeploy left")
	}

	t := newTable("Case", "Without history", "With history", "Times as long", "Reads", "Writes")
	add := func(name string, without, with sample) {
		t.add(name, duration(without.elapsed), duration(with.elapsed), fmt.Sprintf("%.2f", ratio(with.elapsed, without.elapsed)),
			strconv.Itoa(with.reads), strconv.Itoa(with.writes))
	}
	for _, s := range []step{firstDeploy, unchanged, oneEdited} {
		add(s.String(), plain.result(s), summarize(recorded[s]))
	}
	t.show(b)

	t = newTable("Going back", "Time", "Times the edit with history")
	edit := summarize(recorded[oneEdited]).elapsed
	back := summarize(rollbacks).elapsed
	t.add("`rollback` of one function", duration(back), fmt.Sprintf("%.2f", ratio(back, edit)))
	t.add("`--rollback-on-failure`, from the bad write until the good code is back", duration(median(outages)),
		fmt.Sprintf("%.2f", ratio(median(outages), edit)))
	t.show(b)
}

// timeBadDeploy deploys code that fails its check, and returns how long the server had it.
func (r endpoint) timeBadDeploy(b *testing.B, directory string) time.Duration {
	b.Helper()
	manifest := filepath.Join(directory, "generated.yaml")
	text, err := os.ReadFile(manifest)
	require.NoError(b, err)
	code := "code: {path: " + typical.CodePath(0) + "}"
	checked := strings.Replace(string(text), code, code+", checks: [{expect: {number: 0}}]", 1)
	require.NoError(b, os.WriteFile(manifest, []byte(checked), 0o644))

	var mu sync.Mutex
	var written []time.Time
	watching := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		r.proxy.ServeHTTP(w, request)
		if request.Method == http.MethodPut && strings.HasSuffix(request.URL.Path, "/actions/"+typical.Function(0)) {
			mu.Lock()
			defer mu.Unlock()
			written = append(written, time.Now())
		}
	}))
	defer watching.Close()
	r.apihost = watching.URL
	output, err := r.command(b, directory, r.wskctl, "deploy", "--name", "benchmark", "--rollback-on-failure").CombinedOutput()
	require.Error(b, err, "%s", output)
	r.proxy.Take()
	require.Len(b, written, 2, "%s", output)
	return written[1].Sub(written[0])
}

// BenchmarkLargeRollback replaces forty functions of 20 MB each, and rolls them back.
func BenchmarkLargeRollback(b *testing.B) {
	r := newFixture(b, build(b)).endpoint(b, roundTrip)
	directory := b.TempDir()
	project := generate.Large{Functions: 40, Size: 20e6, Shape: generate.Zips}
	t := newTable("Case", "Time", "CPU", "Peak memory")
	measure := func(name string, args ...string) {
		s := r.run(b, directory, slices.Concat([]string{r.wskctl}, args, []string{"--name", "benchmark"})...)
		t.add(name, duration(s.elapsed), duration(s.cpu), megabytes(s.peakBytes))
	}
	require.NoError(b, project.Write(directory))
	measure(firstDeploy.String(), "deploy", "--history", "10")
	edited := project
	edited.Edition++
	require.NoError(b, edited.Write(directory))
	measure("All edited, which saves the old code", "deploy")
	measure("`rollback`, which saves the new code", "rollback")

	// With --exit-code the plan fails unless the server has the project's code.
	require.NoError(b, project.Write(directory))
	r.runWskctl(b, directory, 0, "plan", "--refresh", "--exit-code")
	t.show(b)
}
