package benchmark

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/wskctl/wskctl/test/internal/generate"
)

func BenchmarkProject(b *testing.B) {
	project := generate.Project{Packages: 10, Functions: 100, Triggers: 20, Rules: 40}
	entities := project.Packages + project.Functions + project.Triggers + project.Rules
	programs := build(b)

	scenarios := []struct {
		name    string
		prepare func(b *testing.B, r *rig, round int)
		command string
		writes  int
	}{
		{"FirstDeploy", func(b *testing.B, r *rig, _ int) { r.run(b, "undeploy") }, "deploy", entities},
		{"Unchanged", deploy, "deploy", 0},
		{"OneFunctionEdited", deployAndEdit, "deploy", 1},
		{"Undeploy", deploy, "undeploy", entities},
	}
	for _, scenario := range scenarios {
		b.Run(scenario.name, func(b *testing.B) {
			r := newRig(b, programs, project)
			var samples []sample
			for b.Loop() {
				scenario.prepare(b, r, len(samples))
				s := r.run(b, scenario.command)
				require.Equal(b, scenario.writes, s.writes, "writes")
				samples = append(samples, s)
			}
			report(b, samples)
		})
	}
}

func deploy(b *testing.B, r *rig, _ int) { r.run(b, "deploy") }

func deployAndEdit(b *testing.B, r *rig, round int) {
	r.run(b, "deploy")
	code := fmt.Appendf(nil, "function main() {\n  return { edit: %d };\n}\n", round)
	require.NoError(b, os.WriteFile(filepath.Join(r.project, "src", "f0.js"), code, 0o644))
}

// report gives the means, but the highest peak. Its ns/op replaces the
// framework's, which would include the preparation.
func report(b *testing.B, samples []sample) {
	var total sample
	for _, s := range samples {
		total.elapsed += s.elapsed
		total.reads += s.reads
		total.writes += s.writes
		total.peakBytes = max(total.peakBytes, s.peakBytes)
	}
	runs := float64(len(samples))
	b.ReportMetric(float64(total.elapsed)/runs, "ns/op")
	b.ReportMetric(float64(total.elapsed)/float64(roundTrip)/runs, "round-trips/op")
	b.ReportMetric(float64(total.reads)/runs, "reads/op")
	b.ReportMetric(float64(total.writes)/runs, "writes/op")
	if total.peakBytes > 0 {
		b.ReportMetric(float64(total.peakBytes)/1e6, "peak-MB")
	}
}
