package wskctl_test

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/wskctl/wskctl/pkg/wskctl"
)

const stagedFunction = `apiVersion: wskctl.dev/v1alpha1
kind: Function
metadata: {name: pay}
spec:
  code: {path: pay.js}
  parametersFrom: [{secretRef: {name: payments}, key: token}]
  checks: [{expect: {live: true}}]
`

// writeEnvironments writes a project whose check passes only with production's secret.
func (f *fixture) writeEnvironments(prod string) (dir string) {
	dir = f.t.TempDir()
	require.NoError(f.t, os.Mkdir(filepath.Join(dir, "app"), 0o700))
	for name, text := range map[string]string{
		"wskctl.config.yaml": fmt.Sprintf("name: shop\npath: app\nenvironments:\n  prod: {apihost: %q, %s}\n", f.config.APIHost, prod),
		"app/pay.yaml":       stagedFunction,
		"app/pay.js":         "function main(p) { return {live: p.token === 'the-live-token'}; }\n",
		"app/.env":           "PAYMENTS_TOKEN=a-test-token\n",
		"prod.env":           "PAYMENTS_TOKEN=the-live-token\nWHISK_AUTH=" + f.config.Auth + "\n",
	} {
		require.NoError(f.t, os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600))
	}
	return dir
}

// deployTo takes a project through all the steps, and returns the first error.
func deployTo(t *testing.T, dir string, options wskctl.EnvironmentOptions, config wskctl.Config, apply wskctl.ApplyOptions) (*wskctl.Result, error) {
	t.Helper()
	env, err := wskctl.OpenEnvironment(dir, options)
	if err != nil {
		return nil, err
	}
	client, err := env.NewClient(t.Context(), config)
	if err != nil {
		return nil, err
	}
	defer client.Close()
	project, err := env.Load(t.Context())
	if err != nil {
		return nil, err
	}
	defer project.Close()
	plan, err := client.Plan(t.Context(), project, env.PlanOptions())
	if err != nil {
		return nil, err
	}
	assert.Equal(t, "shop", plan.Project)
	return client.Apply(t.Context(), plan, apply)
}

func firstProblem(t *testing.T, err error) wskctl.Diagnostic {
	t.Helper()
	var failure *wskctl.Error
	require.ErrorAs(t, err, &failure)
	return failure.Diagnostics[0]
}

func TestEnvironmentSuppliesTheServerTheKeyAndTheSecrets(t *testing.T) {
	for _, source := range []string{"envFile: prod.env", "envCommand: cat prod.env"} {
		f := newFixture(t)
		dir := f.writeEnvironments("namespace: guest, protected: true, " + source)
		options := wskctl.EnvironmentOptions{Name: "prod", RunCommands: true, Env: []string{"PATH=" + os.Getenv("PATH")}}
		result, err := deployTo(t, dir, options, wskctl.Config{}, wskctl.ApplyOptions{Confirmed: true})
		require.NoError(t, err)
		require.Len(t, result.Checks, 1)
		assert.Equal(t, wskctl.StatusDone, result.Checks[0].Status)
	}
}

func TestEnvironmentRefusesBeforeAnyWrite(t *testing.T) {
	f := newFixture(t)
	// The process's own variables are never read.
	t.Setenv("WHISK_APIHOST", f.config.APIHost)
	t.Setenv("WHISK_AUTH", f.config.Auth)
	prod := wskctl.EnvironmentOptions{Name: "prod"}
	for name, c := range map[string]struct {
		settings     string
		options      wskctl.EnvironmentOptions
		config       wskctl.Config
		code, remedy string
	}{
		"unknown":          {"namespace: guest", wskctl.EnvironmentOptions{Name: "prd"}, f.config, "unknown-environment", "prod"},
		"not selected":     {"namespace: guest", wskctl.EnvironmentOptions{}, f.config, "wrong-target", `EnvironmentOptions.Name "prod"`},
		"other namespace":  {"namespace: other, envFile: prod.env", prod, wskctl.Config{}, "wrong-target", "use the key of other"},
		"other server":     {"envFile: prod.env", prod, wskctl.Config{APIHost: "127.0.0.1:1"}, "wrong-target", "correct one"},
		"no key":           {"namespace: guest", prod, wskctl.Config{}, "missing-field", "WHISK_AUTH"},
		"key without host": {"namespace: guest", wskctl.EnvironmentOptions{Name: "prod", Env: []string{"WHISK_AUTH=" + f.config.Auth}}, wskctl.Config{}, "wrong-target", "Config.APIHost"},
		"no .env":          {"namespace: guest", prod, f.config, "unresolved-value", "PAYMENTS_TOKEN"},
		"protected":        {"envFile: prod.env, protected: true", prod, wskctl.Config{}, "protected", "ApplyOptions.Confirmed"},
		"envCommand":       {"envCommand: cat prod.env", prod, wskctl.Config{}, "command-not-allowed", "EnvironmentOptions.RunCommands"},
		"verify":           {"envFile: prod.env, verify: exit 0", prod, wskctl.Config{}, "command-not-allowed", "EnvironmentOptions.RunCommands"},
	} {
		t.Run(name, func(t *testing.T) {
			result, err := deployTo(t, f.writeEnvironments(c.settings), c.options, c.config, wskctl.ApplyOptions{})
			problem := firstProblem(t, err)
			assert.Equal(t, c.code, problem.Code)
			assert.Contains(t, problem.Remedy, c.remedy)
			assert.Nil(t, result)
			assert.Zero(t, f.writes.Load())
		})
	}
}

func TestEnvironmentTakesOnlyItsOwnProject(t *testing.T) {
	f := newFixture(t)
	dir := f.writeEnvironments("envFile: prod.env")
	env, err := wskctl.OpenEnvironment(dir, wskctl.EnvironmentOptions{Name: "prod"})
	require.NoError(t, err)
	client, err := env.NewClient(t.Context(), wskctl.Config{})
	require.NoError(t, err)
	defer client.Close()
	_, err = client.Plan(t.Context(), f.load(filepath.Join(dir, "app"), wskctl.LoadOptions{}), env.PlanOptions())
	require.ErrorContains(t, err, "load it with Environment.Load")
}

func TestValidateRunsNoEnvCommand(t *testing.T) {
	dir := newFixture(t).writeEnvironments("envCommand: echo > ran")
	env, err := wskctl.OpenEnvironment(dir, wskctl.EnvironmentOptions{Name: "prod", RunCommands: true})
	require.NoError(t, err)
	diagnostics, err := env.Validate(t.Context())
	require.NoError(t, err)
	assert.Empty(t, diagnostics)
	assert.NoFileExists(t, filepath.Join(dir, "ran"))
}

func TestAFailedVerifyComesWithTheResultAndNoSecret(t *testing.T) {
	f := newFixture(t)
	dir := f.writeEnvironments(`envFile: prod.env, verify: 'echo "$WSKCTL_WEB_URL"; cat prod.env; exit 3'`)
	options := wskctl.EnvironmentOptions{Name: "prod", RunCommands: true, Env: []string{"PATH=" + os.Getenv("PATH")}}
	result, err := deployTo(t, dir, options, wskctl.Config{}, wskctl.ApplyOptions{})
	problem := firstProblem(t, err)
	assert.Equal(t, "verify-failed", problem.Code)
	assert.Equal(t, f.config.APIHost+"/api/v1/web/guest\nPAYMENTS_TOKEN=(secret)\nWHISK_AUTH=(secret)", problem.Detail)
	require.Len(t, result.Changes, 1)
	assert.Equal(t, wskctl.StatusDone, result.Changes[0].Status)
}
