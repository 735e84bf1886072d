package benchmark

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/wskctl/wskctl/pkg/sandbox"
	"github.com/wskctl/wskctl/test/internal/generate"
	"github.com/wskctl/wskctl/test/internal/proxy"
)

const roundTrip = 50 * time.Millisecond

// rig is a project on disk, and a sandbox that is one roundTrip away.
type rig struct {
	programs, project string
	apihost, auth     string
	proxy             *proxy.Proxy
}

// sample is what one run of wskctl cost.
type sample struct {
	elapsed       time.Duration
	peakBytes     uint64
	reads, writes int
}

// build returns a folder with meter in it, and wskctl as make build makes it.
func build(b *testing.B) string {
	b.Helper()
	folder := b.TempDir()
	output, err := exec.CommandContext(b.Context(), "go", "build", "-tags", "kustomize_disable_go_plugin_support", "-o", folder, "../../cmd/wskctl", "./meter").CombinedOutput()
	require.NoError(b, err, "%s", output)
	return folder
}

func newRig(b *testing.B, programs string, project generate.Project) *rig {
	b.Helper()
	box, err := sandbox.New(sandbox.Options{})
	require.NoError(b, err)
	behind := httptest.NewServer(box)
	upstream, err := url.Parse(behind.URL)
	require.NoError(b, err)
	delaying := proxy.New(upstream, &http.Transport{MaxIdleConnsPerHost: 64}, roundTrip)
	front := httptest.NewServer(delaying)
	b.Cleanup(func() {
		assert.NoError(b, box.Close())
		front.Close()
		behind.Close()
	})
	r := &rig{programs: programs, project: b.TempDir(), apihost: front.URL, auth: box.Auth(), proxy: delaying}
	require.NoError(b, project.Write(r.project))
	return r
}

// run runs a command of wskctl on the project.
func (r *rig) run(b *testing.B, command string) sample {
	b.Helper()
	cmd := exec.CommandContext(b.Context(), filepath.Join(r.programs, "meter"), filepath.Join(r.programs, "wskctl"), command, "--name", "benchmark")
	cmd.Dir = r.project
	cmd.Env = append(os.Environ(), "WHISK_APIHOST="+r.apihost, "WHISK_AUTH="+r.auth)
	var printed strings.Builder
	cmd.Stderr = &printed
	figures, err := cmd.Output()
	require.NoError(b, err, "%s", &printed)

	var s sample
	_, err = fmt.Sscan(string(figures), &s.elapsed, &s.peakBytes)
	require.NoError(b, err)
	for _, request := range r.proxy.Take() {
		if request.IsRead() {
			s.reads++
		} else {
			s.writes++
		}
	}
	return s
}
