package operator_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/wskctl/wskctl/pkg/internal/testgit"
)

// restInterval is that of the Connection and of the Projects. They are equal by default too.
const restInterval = 10 * time.Second

// BenchmarkOperatorProjects compares 100 Projects at rest on one Connection with one Project that
// has the same 1,000 entities. The targets are twice the requests at most, and less than 300 MB.
func BenchmarkOperatorProjects(b *testing.B) {
	const projects = 100
	program := buildOperator(b)
	repo := testgit.New(b)
	files := map[string]string{}
	var directories []string
	for i := range projects {
		directories = append(directories, fmt.Sprint("team", i))
		files[directories[i]+"/manifest.yaml"] = teamManifest(i)
	}
	repo.Push(files)

	var one, many restCost
	for b.Loop() {
		one = measureRest(b, program, repo, ".")
		many = measureRest(b, program, repo, directories...)
	}
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(float64(one.requests), "one-requests")
	b.ReportMetric(float64(many.requests), "many-requests")
	b.ReportMetric(float64(many.requests)/float64(one.requests), "many/one")
	b.ReportMetric(float64(one.peak)/1e6, "one-peak-MB")
	b.ReportMetric(float64(many.peak)/1e6, "many-peak-MB")
	assert.LessOrEqual(b, many.requests, 2*one.requests)
}

// teamManifest declares a package with seven functions, a trigger and a rule.
func teamManifest(team int) string {
	documents := []string{
		manifest(fmt.Sprint("Package/p", team), "parameters: {region: eu}"),
		manifest(fmt.Sprint("Trigger/t", team), ""),
		manifest(fmt.Sprint("Rule/r", team), fmt.Sprintf("trigger: t%d, function: p%d/f0", team, team)),
	}
	for i := range 7 {
		documents = append(documents, manifest(fmt.Sprintf("Function/f%d-%d", team, i), fmt.Sprintf("name: f%d, package: p%d, %s", i, team, echo)))
	}
	return strings.Join(documents, "---\n")
}

// restCost is the requests of six intervals at rest, and the operator's peak memory since its start.
type restCost struct{ requests, peak int64 }

// measureRest deploys a Project for each of the repository's directories.
func measureRest(b *testing.B, program string, repo *testgit.Repository, directories ...string) restCost {
	f := newFleet(b, 0)
	for i, directory := range directories {
		f.add("Project", fmt.Sprint("project", i),
			fmt.Sprintf(`{"source":{"git":{"url":%q}},"path":%q,"prune":true,"interval":%q}`, repo.URL, directory, restInterval))
	}
	stop := f.operate(program, restInterval.String())
	f.create(16)
	f.awaitReady()
	// A Project that deployed during a relist plans once more, which the next two relists see the end of.
	time.Sleep(3 * restInterval)

	requests := f.requests.Load()
	polls := repo.Polls.Load()
	time.Sleep(6 * restInterval)
	requests = f.requests.Load() - requests
	assert.GreaterOrEqual(b, int(repo.Polls.Load()-polls), len(directories), "the Projects still follow their source")
	return restCost{requests, stop().peak}
}
