package benchmark

import (
	"cmp"
	"context"
	"fmt"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/wskctl/wskctl/test/internal/proxy"
	"github.com/wskctl/wskctl/test/internal/server"
)

type programs struct{ meter, wskctl string }

// build makes wskctl as make build does, unless WSKCTL names one.
func build(b *testing.B) programs {
	b.Helper()
	directory := b.TempDir()
	given := os.Getenv("WSKCTL")
	args := []string{"build", "-tags", "kustomize_disable_go_plugin_support", "-o", directory, "./meter"}
	if given == "" {
		args = append(args, "../../cmd/wskctl")
	}
	output, err := exec.CommandContext(b.Context(), "go", args...).CombinedOutput()
	require.NoError(b, err, "%s", output)
	return programs{filepath.Join(directory, "meter"), cmp.Or(given, filepath.Join(directory, "wskctl"))}
}

// fixture runs programs against an empty namespace, and leaves it empty.
type fixture struct {
	programs
	server *server.Server
	home   string
}

func newFixture(b *testing.B, programs programs) *fixture {
	b.Helper()
	s, err := server.Open(b.Context())
	require.NoError(b, err)
	b.Cleanup(func() { assert.NoError(b, s.Close()) })
	r := &fixture{programs: programs, server: s, home: b.TempDir()}
	require.Zero(b, r.count(b), "the namespace %s is not empty; give the benchmarks a throwaway one", s.Namespace)
	if server.IsGiven() {
		b.Cleanup(func() { assert.NoError(b, s.Empty(context.WithoutCancel(b.Context()))) })
	}
	return r
}

// endpoint is a proxy in front of the server that delays each request.
type endpoint struct {
	*fixture
	// wskctl is the binary that runWskctl runs.
	wskctl  string
	apihost string
	proxy   *proxy.Proxy
}

func (r *fixture) endpoint(b *testing.B, delay time.Duration) endpoint {
	b.Helper()
	delaying := proxy.New(r.server.URL, r.server.Transport, delay)
	listener := httptest.NewServer(delaying)
	b.Cleanup(listener.Close)
	return endpoint{r, r.wskctl, listener.URL, delaying}
}

// sample is what one run of a program cost.
type sample struct {
	elapsed, cpu  time.Duration
	peakBytes     uint64
	reads, writes int
}

// command prepares to run a program in a directory. It sees none of the user's settings.
func (r endpoint) command(b *testing.B, directory, program string, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(b.Context(), program, args...)
	cmd.Dir = directory
	cmd.Env = []string{"PATH=" + os.Getenv("PATH"), "HOME=" + r.home, "USERPROFILE=" + r.home, "WHISK_APIHOST=" + r.apihost, "WHISK_AUTH=" + r.server.Auth}
	return cmd
}

// run runs a command, and measures it.
func (r endpoint) run(b *testing.B, directory string, command ...string) sample {
	b.Helper()
	cmd := r.command(b, directory, r.meter, command...)
	var printed strings.Builder
	cmd.Stderr = &printed
	figures, err := cmd.Output()
	require.NoError(b, err, "%s", &printed)

	var s sample
	_, err = fmt.Sscan(string(figures), &s.elapsed, &s.peakBytes, &s.cpu)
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

// runWskctl runs a command of wskctl, which must write so many times.
func (r endpoint) runWskctl(b *testing.B, directory string, writes int, args ...string) sample {
	b.Helper()
	s := r.run(b, directory, slices.Concat([]string{r.wskctl}, args, []string{"--name", "benchmark"})...)
	require.Equal(b, writes, s.writes, "the writes of wskctl %s", args)
	return s
}

// summarize gives the median of each figure, but the highest peak.
func summarize(samples []sample) sample {
	return sample{
		elapsed:   median(each(samples, func(s sample) time.Duration { return s.elapsed })),
		cpu:       median(each(samples, func(s sample) time.Duration { return s.cpu })),
		peakBytes: slices.Max(each(samples, func(s sample) uint64 { return s.peakBytes })),
		reads:     median(each(samples, func(s sample) int { return s.reads })),
		writes:    median(each(samples, func(s sample) int { return s.writes })),
	}
}

func each[T any](samples []sample, figure func(sample) T) []T {
	figures := make([]T, len(samples))
	for i, s := range samples {
		figures[i] = figure(s)
	}
	return figures
}

func median[T cmp.Ordered](figures []T) T {
	return slices.Sorted(slices.Values(figures))[len(figures)/2]
}
