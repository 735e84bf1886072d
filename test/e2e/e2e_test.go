package e2e

import (
	"context"
	"os"
	"path/filepath"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/wskctl/wskctl/pkg/cli"
	"github.com/wskctl/wskctl/pkg/sandbox"
)

const examplesDirectory = "../../examples"

func TestMain(m *testing.M) {
	program := func() {
		stdout := transcribed(os.Stdout)
		stderr := transcribed(os.Stderr)
		os.Exit(cli.Run(context.Background(), os.Args, os.Stdin, stdout, stderr))
	}
	testscript.Main(m, map[string]func(){"wskctl": program, "wskdeploy": program})
}

func TestScripts(t *testing.T) { runScripts(t, sandbox.Options{}, "*") }

// TestScriptsWithEncryptedParameters repeats the scripts that depend on what a server tells of its secrets.
func TestScriptsWithEncryptedParameters(t *testing.T) {
	runScripts(t, sandbox.Options{EncryptParameters: true}, "environment*", "example-ci", "keep-secrets", "saved-plan*", "release-*")
}

// TestScriptsOnAdobe runs the scripts that need Adobe's validators, runtimes and limits.
func TestScriptsOnAdobe(t *testing.T) {
	runScripts(t, sandbox.Options{Platform: sandbox.Adobe}, "adobe/*")
}

// runScripts runs the scripts whose names match the patterns, each against a sandbox with the options.
func runScripts(t *testing.T, options sandbox.Options, patterns ...string) {
	var files []string
	for _, pattern := range patterns {
		matches, err := filepath.Glob(filepath.Join("testdata", pattern+".txtar"))
		require.NoError(t, err)
		require.NotEmpty(t, matches, pattern)
		files = append(files, matches...)
	}
	testscript.Run(t, testscript.Params{
		Files:              files,
		Setup:              func(env *testscript.Env) error { return setUp(env, options) },
		RequireUniqueNames: true,
		Cmds: map[string]func(*testscript.TestScript, bool, []string){
			"api":        negatable(2, callAPI),
			"alarm":      negatable(2, callAlarms),
			"curl":       negatable(1, curl),
			"route":      plain(3, addRoute),
			"entities":   plain(0, listEntities),
			"requests":   plain(0, countRequests),
			"intercept":  plain(2, intercept),
			"restore":    plain(0, restore),
			"await":      plain(2, await),
			"exits":      plain(2, exits),
			"unwritable": plain(4, runUnwritable),
			"edit":       plain(3, edit),
			"expand":     plain(1, expand),
			"job":        plain(3, runJob),
			"resave":     plain(2, resave),
			"repeat":     plain(3, repeat),
			"generate":   plain(2, generateProject),
			"registries": plain(0, useRegistries),
			"examples":   plain(0, copyExamples),
		},
	})
}

func TestEveryExampleHasAScript(t *testing.T) {
	entries, err := os.ReadDir(examplesDirectory)
	require.NoError(t, err)
	for _, entry := range entries {
		// The example "library" is a Go program, which the tests of pkg/wskctl build and run.
		if entry.IsDir() && entry.Name() != "library" {
			assert.FileExists(t, filepath.Join("testdata", "example-"+entry.Name()+".txtar"))
		}
	}
}
