package benchmark

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/wskctl/wskctl/test/internal/generate"
)

const editedCode = "function main() {\n  return { edited: true };\n}\n"

// step is one case of the benchmark. The steps run in this order, and each leaves the server
// as the next needs it.
type step int

const (
	firstDeploy step = iota
	unchanged
	oneEdited
	undeploy
	steps
)

func (s step) String() string {
	return [steps]string{"First deploy", "Unchanged", "One function edited", "Undeploy"}[s]
}

// writes returns the fewest writes that the step needs.
func (s step) writes(project generate.Project) int {
	return [steps]int{project.Entities(), 0, 1, project.Entities()}[s]
}

// deployer is a deployment tool with a project, and the samples of its runs.
type deployer struct {
	name     string
	project  generate.Project
	endpoint endpoint
	run      func(b *testing.B, directory string, s step) sample
	// lacksUndeploy says that the deployer has no such command.
	lacksUndeploy bool

	samples [steps][]sample
	spent   time.Duration
}

func newWskctl(r endpoint, project generate.Project) *deployer {
	return &deployer{name: "wskctl", project: project, endpoint: r, run: func(b *testing.B, directory string, s step) sample {
		if s == undeploy {
			return r.runWskctl(b, directory, s.writes(project), "undeploy", ".")
		}
		return r.runWskctl(b, directory, s.writes(project), "deploy")
	}}
}

// newBaseline is newWskctl for another wskctl binary, such as an earlier release.
func newBaseline(r endpoint, project generate.Project, program string) *deployer {
	r.wskctl = program
	baseline := newWskctl(r, project)
	baseline.name = "the baseline"
	return baseline
}

// newWskdeploy uses the plain commands, since sync and --managed only add requests.
func newWskdeploy(r endpoint, project generate.Project, program string) *deployer {
	project.Layout = generate.Wskdeploy
	return &deployer{name: "wskdeploy", project: project, endpoint: r, run: func(b *testing.B, directory string, s step) sample {
		// The key goes in a file, so that it is on no command line.
		properties := filepath.Join(r.home, "wskdeploy.properties")
		require.NoError(b, os.WriteFile(properties, fmt.Appendf(nil, "APIHOST=%s\nAUTH=%s\nNAMESPACE=%s\n", r.apihost, r.server.Auth, r.server.Namespace), 0o600))
		if s == undeploy {
			return r.run(b, directory, program, "undeploy", "--config", properties)
		}
		return r.run(b, directory, program, "--config", properties)
	}}
}

// newNimbella redeploys incrementally, which trusts a local record of the last run.
func newNimbella(r endpoint, project generate.Project, packagePath string) *deployer {
	project.Layout = generate.Nimbella
	return &deployer{name: "Nimbella", project: project, endpoint: r, lacksUndeploy: true, run: func(b *testing.B, directory string, s step) sample {
		driver, err := filepath.Abs("nimbella.js")
		require.NoError(b, err)
		if s == firstDeploy {
			return r.run(b, directory, "node", driver, packagePath)
		}
		return r.run(b, directory, "node", driver, packagePath, "--incremental")
	}}
}

// runRound takes a fresh copy of the project through the steps, and checks the server after
// each.
func (d *deployer) runRound(b *testing.B) {
	b.Helper()
	directory := b.TempDir()
	require.NoError(b, d.project.Write(directory))
	for s := range steps {
		if s == oneEdited {
			require.NoError(b, os.WriteFile(filepath.Join(directory, d.project.CodePath(0)), []byte(editedCode), 0o644))
		}
		if s == undeploy && d.lacksUndeploy {
			require.NoError(b, d.endpoint.server.Empty(b.Context()))
			return
		}
		cost := d.run(b, directory, s)
		d.samples[s] = append(d.samples[s], cost)
		d.spent += cost.elapsed
		if s == undeploy {
			require.Zero(b, d.endpoint.count(b), "entities that %s left", d.name)
		} else {
			d.endpoint.requireDeployed(b, d.project, directory)
		}
	}
}

// steps returns how many of the steps the deployer can run.
func (d *deployer) steps() step {
	if d.lacksUndeploy {
		return undeploy
	}
	return steps
}

// timeRange returns the fastest and the slowest time of a step, which show how noisy the machine was.
func (d *deployer) timeRange(s step) string {
	times := each(d.samples[s], func(s sample) time.Duration { return s.elapsed })
	return duration(slices.Min(times)) + " to " + duration(slices.Max(times))
}

func (d *deployer) result(s step) sample { return summarize(d.samples[s]) }
