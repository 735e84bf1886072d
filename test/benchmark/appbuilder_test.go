package benchmark

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

const (
	aioSDK = "@adobe/aio-sdk@6.0.0"
	// appBuilderRounds is for wskctl. Adobe's libraries run one round, which takes minutes.
	appBuilderRounds = 5

	appBuilderConfig = `application:
  runtimeManifest:
    packages:
      app:
        actions:
`
	appBuilderAction = `          a%[1]d:
            function: actions/a%[1]d/index.js
            web: 'yes'
            runtime: nodejs:20
            inputs: {LOG_LEVEL: error}
`
	appBuilderCode = `const { Core } = require("@adobe/aio-sdk");
const { answer } = require("../shared");

exports.main = async (params) => {
  Core.Logger("a%d", { level: params.LOG_LEVEL }).info("called");
  return answer(%q);
};
`
	appBuilderShared = "exports.answer = (body) => ({ body });\n"
)

// appBuilderProject is a generated project whose actions use Adobe's SDK.
type appBuilderProject struct {
	actions int
	// packages is the directory in which the SDK is installed.
	packages string
}

// BenchmarkAppBuilder times wskctl on an App Builder project. It can compare it with Adobe's libraries,
// which are installed in the directory that AIO names.
func BenchmarkAppBuilder(b *testing.B) {
	r := newFixture(b, build(b)).endpoint(b, roundTrip)
	actions, err := strconv.Atoi(cmp.Or(os.Getenv("AIO_ACTIONS"), "5"))
	require.NoError(b, err)
	project := appBuilderProject{actions, b.TempDir()}
	npmInstall(b, project.packages, "--ignore-scripts", "--prefer-offline", aioSDK)

	ours := &deployer{name: "wskctl", run: func(b *testing.B, directory string, s step) sample {
		return r.runWskctl(b, directory, [steps]int{1 + actions, 0, 1}[s], "deploy")
	}}
	for range appBuilderRounds {
		project.runRound(b, r, ours)
	}
	t := newTable("Case", "wskctl", "CPU", "Peak memory")
	for s := range undeploy {
		cost := ours.result(s)
		t.add(s.String(), duration(cost.elapsed), duration(cost.cpu), megabytes(cost.peakBytes))
	}
	t.show(b)

	if libraries := os.Getenv("AIO"); libraries != "" {
		peer := newAio(r, libraries)
		project.runRound(b, r, peer)
		comparison{peer: peer, ours: ours}.table().show(b)
	}
}

func newAio(r endpoint, libraries string) *deployer {
	return &deployer{name: "Adobe's libraries", lacksUndeploy: true, run: func(b *testing.B, directory string, _ step) sample {
		driver, err := filepath.Abs("aio.js")
		require.NoError(b, err)
		return r.run(b, directory, "node", driver, libraries, r.server.Namespace)
	}}
}

// runRound takes a fresh copy of the project through the steps, and calls each action after each.
func (p appBuilderProject) runRound(b *testing.B, r endpoint, d *deployer) {
	b.Helper()
	// Node.js and both bundlers find the packages above the project.
	directory, err := os.MkdirTemp(p.packages, "project") //nolint:usetesting // It must lie below the packages.
	require.NoError(b, err)
	answers := p.write(b, directory)
	for s := range undeploy {
		if s == oneEdited {
			answers[0] = "edited"
			writeFile(b, directory, "actions/a0/index.js", fmt.Sprintf(appBuilderCode, 0, answers[0]))
		}
		d.samples[s] = append(d.samples[s], d.run(b, directory, s))
		for i, answer := range answers {
			require.JSONEq(b, fmt.Sprintf(`{"body": %q}`, answer), r.invoke(b, fmt.Sprintf("app/a%d", i)))
		}
	}
	require.NoError(b, r.server.Empty(b.Context()))
}

// write returns what each action answers.
func (p appBuilderProject) write(b *testing.B, directory string) (answers []string) {
	b.Helper()
	var config strings.Builder
	config.WriteString(appBuilderConfig)
	for i := range p.actions {
		answers = append(answers, fmt.Sprintf("answer %d", i))
		fmt.Fprintf(&config, appBuilderAction, i)
		writeFile(b, directory, fmt.Sprintf("actions/a%d/index.js", i), fmt.Sprintf(appBuilderCode, i, answers[i]))
	}
	writeFile(b, directory, "actions/shared.js", appBuilderShared)
	writeFile(b, directory, "app.config.yaml", config.String())
	writeFile(b, directory, "package.json", `{"name": "benchmark", "version": "1.0.0"}`)
	return answers
}

func writeFile(b *testing.B, directory, name, text string) {
	b.Helper()
	file := filepath.Join(directory, name)
	require.NoError(b, os.MkdirAll(filepath.Dir(file), 0o755))
	require.NoError(b, os.WriteFile(file, []byte(text), 0o644))
}
