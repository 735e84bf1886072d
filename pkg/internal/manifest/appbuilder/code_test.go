package appbuilder_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/wskctl/wskctl/pkg/internal/convert"
	"github.com/wskctl/wskctl/pkg/internal/project"
	"github.com/wskctl/wskctl/pkg/internal/testproject"
)

func withWebpack(text string) files { return and(withAction(""), files{"my-webpack-config.js": text}) }

func withHook(hook string) files {
	all := withAction("")
	all["app.config.yaml"] += "  hooks: {" + hook + "}\n"
	return all
}

func TestWebpackSettings(t *testing.T) {
	refused := func(literal, settings string) testproject.Case {
		return testproject.Case{
			Files:       withWebpack("module.exports = " + literal),
			Diagnostics: lines{"error my-webpack-config.js: the bundler cannot honour these settings of webpack: " + settings + ";"},
		}
	}
	testproject.Run(t, cases{
		"known ones": {Files: withWebpack("\uFEFF'use strict'\r\n/* a: b */ module.exports = { // c\r\n" + `
			experiments: {typescript: false}, output: {filename: 'x.js', libraryTarget: "commonjs2"}, externals: ['a', {b: 'commonjs b'}],
			module: {rules: [{test: /[/"]\/.ts$/i, use: [{loader: 'ts-loader', options: {configFile: 'a.json', transpileOnly: true}}]}]},
		};`)},
		"webpack's own file is not read": {Files: and(withAction(""), files{"webpack.config.js": "module.exports = {entry: 'x'}"})},
		"an unknown key":                 refused(`{node: {}, resolve: {fallback: {}}}`, "node, resolve.fallback"),
		"another loader":                 refused(`{module: {rules: [{loader: "raw-loader"}]}}`, "module.rules[0].loader (raw-loader)"),
		"a pattern of externals":         refused(`{externals: [/^a/]}`, "externals[0]"),
		"an external of another name":    refused(`{externals: {a: "commonjs b"}}`, "externals.a"),
		"a value of another type":        refused(`{mode: 1, resolve: []}`, "mode, resolve"),
		"another kind of library":        refused(`{output: {libraryTarget: "module"}}`, "output.libraryTarget"),
	})
}

func TestOnlyALiteralIsReadWithoutRunningIt(t *testing.T) {
	for _, text := range []string{
		"module.exports = {mode: process.env.MODE}",
		"module.exports = {mode: 'a' + 'b'}",
		"module.exports = {mode: true ? 'a' : 'b'}",
		"module.exports = {}; module.exports.mode = 'none'",
		"module.exports = {}, {}",
		"module.exports = {...other}",
		"module.exports = {mode: `none`}",
		`module.exports = {mode: 'n\x6fne'}`,
		"module.exports = () => ({})",
		"",
	} {
		p := project.Load(t.Context(), testproject.Case{Files: withWebpack(text)}.Options())
		require.Len(t, p.Diagnostics(), 1, text)
		assert.Contains(t, p.Diagnostics()[0].Summary, "a deploy needs the webpack configuration", text)
	}
}

func TestHooksWhereNoneRuns(t *testing.T) {
	const needs = "error app.config.yaml:10: a deploy needs the hook "
	generated := withHook("pre-app-build: make")
	delete(generated, "a.js")
	testproject.Run(t, cases{
		"one that builds is needed": {Files: withHook("pre-app-build: make"), Diagnostics: lines{needs + "pre-app-build"}},
		"so is a guard":             {Files: withHook("pre-app-deploy: check"), Diagnostics: lines{needs + "pre-app-deploy"}},
		"and a configuration": {
			Files: withWebpack("module.exports = () => ({})"), Diagnostics: lines{"error my-webpack-config.js: a deploy needs the webpack"},
		},
		"a later one is not": {
			Files: withHook("post-app-deploy: link"), Diagnostics: lines{"warning app.config.yaml:10: the hook post-app-deploy does not run"},
		},
		"nor one for the web assets": {Files: withHook("build-static: make")},
		"a list is no hook":          {Files: withHook("post-app-deploy: [a]"), Diagnostics: lines{"error app.config.yaml:10:"}},
		"an entry point may be missing": {
			Files: generated, Mode: convert.Offline, Diagnostics: lines{"note app.config.yaml:10: the hook pre-app-build has not run"},
		},
		"so may an import": {
			Files: and(withHook("pre-app-build: make"), files{"a.js": `exports.main = require("./generated")`}), Mode: convert.Offline,
			Diagnostics: lines{"note app.config.yaml:10: the hook pre-app-build has not run"},
		},
		"but not without a hook": {
			Files: withPackages("p: {actions: {a: {function: b.js, runtime: 'nodejs:22'}}}"), Mode: convert.Offline,
			Diagnostics: lines{"error app.config.yaml:4: b.js does not exist"},
		},
	})
}

func TestIncludedFiles(t *testing.T) {
	testproject.Run(t, cases{
		"the env file":          {Files: and(withAction("include: [[prod.env]]"), files{"prod.env": "A=b"}), EnvFile: "prod.env", Diagnostics: lines{"error app.config.yaml:9: prod.env holds secrets"}},
		"outside the archive":   {Files: withAction("include: [[package.json, ..]]"), Diagnostics: lines{`error app.config.yaml:9: "../package.json" is outside`}},
		"the name of the code":  {Files: and(withAction("include: [[bundle.js]]"), files{"bundle.js": "1"}), Diagnostics: lines{"error app.config.yaml:9: the archive needs the name"}},
		"a pattern that is bad": {Files: withAction("include: [['a[']]")},
	})
}

func TestTheDigestIsTheSameInEveryCheckout(t *testing.T) {
	digest := func(dir string) string {
		moved := files{}
		for name, text := range and(withWebpack(`module.exports = {resolve: {alias: {b: "./b.js"}}}`), files{"a.js": `exports.main = require("b")`, "b.js": code}) {
			moved[dir+"/"+name] = text
		}
		p := project.Load(t.Context(), testproject.Case{Files: moved, Paths: lines{dir}}.Options())
		require.Empty(t, p.Diagnostics())
		return p.Entities()[1].Exec.Code.Build.Digest
	}
	assert.Equal(t, digest("here"), digest("over/there"))
}
