package benchmark

import (
	"bufio"
	"fmt"
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/wskctl/wskctl/test/internal/generate"
)

// BenchmarkSaveToLive times wskctl dev from a save to the line that says that it
// is deployed, and on to the new code's first answer, which includes starting Node.js.
func BenchmarkSaveToLive(b *testing.B) {
	project := b.TempDir()
	require.NoError(b, generate.Project{Packages: 10, Functions: 100, Triggers: 20, Rules: 40}.Write(project))
	dev := startDev(b, build(b), project)

	var live, answered []time.Duration
	for b.Loop() {
		edit := fmt.Sprintf("edit %d", len(live))
		code := fmt.Appendf(nil, "function main() {\n  return { edit: %q };\n}\n", edit)
		start := time.Now()
		require.NoError(b, os.WriteFile(filepath.Join(project, "src", "f0.js"), code, 0o644))
		dev.await(b, `Deployed in`)
		live = append(live, time.Since(start))
		require.Contains(b, dev.invoke(b, "p0/f0"), edit)
		answered = append(answered, time.Since(start))
	}
	slices.Sort(live)
	slices.Sort(answered)
	b.ReportMetric(float64(live[len(live)/2]), "ns/op")
	b.ReportMetric(float64(slices.Max(live).Milliseconds()), "slowest-ms")
	b.ReportMetric(float64(answered[len(answered)/2].Milliseconds()), "answered-ms")
}

// runningDev is a wskctl dev whose key is dev:benchmark.
type runningDev struct {
	lines   *bufio.Scanner
	apihost string
}

func startDev(b *testing.B, programs, project string) *runningDev {
	b.Helper()
	cmd := exec.CommandContext(b.Context(), filepath.Join(programs, "wskctl"), "dev", project, "--listen", "127.0.0.1:0", "--auth", "dev:benchmark")
	// So that nobody's --dev finds this sandbox.
	home := b.TempDir()
	cmd.Env = append(os.Environ(), "HOME="+home, "XDG_CACHE_HOME="+home, "LocalAppData="+home)
	cmd.Cancel, cmd.WaitDelay = func() error { return cmd.Process.Signal(os.Interrupt) }, 5*time.Second
	output, err := cmd.StdoutPipe()
	require.NoError(b, err)
	cmd.Stderr = cmd.Stdout
	require.NoError(b, cmd.Start())
	b.Cleanup(func() { _ = cmd.Wait() }) // its error is the cancellation

	dev := &runningDev{lines: bufio.NewScanner(output)}
	dev.apihost = dev.await(b, `The sandbox is at (\S+),`)[1]
	return dev
}

// await returns the groups of the next line that matches.
func (d *runningDev) await(b *testing.B, pattern string) []string {
	b.Helper()
	for wanted := regexp.MustCompile(pattern); d.lines.Scan(); {
		require.NotRegexp(b, `^error:`, d.lines.Text())
		if match := wanted.FindStringSubmatch(d.lines.Text()); match != nil {
			return match
		}
	}
	require.FailNow(b, "wskctl dev ended")
	return nil
}

func (d *runningDev) invoke(b *testing.B, name string) string {
	b.Helper()
	address := d.apihost + "/api/v1/namespaces/_/actions/" + name + "?blocking=true&result=true"
	request, err := http.NewRequestWithContext(b.Context(), http.MethodPost, address, strings.NewReader("{}"))
	require.NoError(b, err)
	request.SetBasicAuth("dev", "benchmark")
	request.Header.Set("Content-Type", "application/json")
	response, err := http.DefaultClient.Do(request)
	require.NoError(b, err)
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	require.NoError(b, err)
	return string(body)
}
