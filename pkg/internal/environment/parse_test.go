package environment_test

import (
	"bytes"
	"encoding/json"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/santhosh-tekuri/jsonschema/v6"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"sigs.k8s.io/yaml"

	"github.com/wskctl/wskctl/pkg/internal/diag"
	"github.com/wskctl/wskctl/pkg/internal/environment"
)

const schemaFile = "../../../manifests/schema/wskctl.config.schema.json"

// everyKey sets all that the file can.
const everyKey = `name: orders
path: base
history: 10
environments:
  staging: {envFile: .env.staging, properties: ~/staging.wskprops, onDrift: repair}
  prod:
    name: orders-live
    path: overlays/prod
    history: 0
    apihost: ow.example.com
    namespace: orders
    envCommand: sops -d prod.env
    cacert: ca.pem
    prefix: blue-
    prune: true
    protected: true
    onDrift: fail
    rollbackOnFailure: true
    verify: npm run smoke
`

// invalid has files that both the parser and the schema refuse, and the start of the parser's message.
var invalid = map[string]string{
	"[]":                                 "c.yaml:1: the file is",
	"environment: {}":                    `c.yaml:1: the top level has no key "environment" (did you mean "environments"?)`,
	"name: a\nprotected: true":           `c.yaml:2: the top level has no key "protected"`,
	"name: 12":                           "c.yaml:1: name is a number",
	"name: ' '":                          "c.yaml:1: name is blank",
	"history: '10'":                      "c.yaml:1: history is a string",
	"history: -1":                        "c.yaml:1: history is out of range",
	"history: 101":                       "c.yaml:1: history is out of range",
	"history: 1.5":                       "c.yaml:1: history is out of range",
	"environments: [a]":                  "c.yaml:1: environments is a list",
	"environments: {a: b}":               "c.yaml:1: a is a string",
	"environments:\n  a:\n":              "c.yaml:2: the environment a has no settings",
	"environments: {'a b': {}}":          `c.yaml:1: "a b" cannot name an environment`,
	env("protectd: true"):                `c.yaml:3: an environment has no key "protectd" (did you mean "protected"?)`,
	env("protected:"):                    "c.yaml:3: protected has no value",
	env("protected: 'true'"):             "c.yaml:3: protected is a string",
	env("namespace: ''"):                 "c.yaml:3: namespace has no value",
	env("namespace: _"):                  "c.yaml:3: namespace is not the name of a namespace",
	env("onDrift: ignore"):               "c.yaml:3: onDrift has an unknown value",
	env("verify: [npm, test]"):           "c.yaml:3: verify is a list",
	env("auth: user:hunter2"):            "c.yaml:3: auth does not belong in this file",
	env("envFile: a\n    envCommand: b"): "c.yaml:4: the environment a has both envFile and envCommand",
}

func env(settings string) string { return "environments:\n  a:\n    " + settings + "\n" }

func TestParseReadsEveryKey(t *testing.T) {
	file, err := environment.Parse(filepath.Join("app", "c.yaml"), []byte(everyKey), "home")
	require.NoError(t, err)
	assert.Equal(t, "history in "+filepath.Join("app", "c.yaml")+":3", file.Environments[0].Source("history"))
	assert.Empty(t, file.Environments[0].Source("verify"))
	for i := range file.Environments {
		file.Environments[i].Origin = diag.Origin{}
		file.Environments[i].Written = nil
	}
	assert.Equal(t, []environment.Environment{{
		Name: "staging", Project: "orders", Path: filepath.Join("app", "base"), History: 10,
		EnvFile: filepath.Join("app", ".env.staging"), Properties: filepath.Join("home", "staging.wskprops"),
	}, {
		Name: "prod", Project: "orders-live", Path: filepath.Join("app", "overlays", "prod"),
		APIHost: "ow.example.com", Namespace: "orders", EnvCommand: "sops -d prod.env", CACert: filepath.Join("app", "ca.pem"),
		Prefix: "blue-", Prune: true, Protected: true, FailOnDrift: true, RollbackOnFailure: true, Verify: "npm run smoke",
	}}, file.Environments)
}

func TestParseRefuses(t *testing.T) {
	cases := map[string]string{
		"name: a\nname: b":                 "c.yaml:2: ",
		"name: a\n---\nname: b":            "c.yaml:3: the file has a second document",
		"name: [a":                         "c.yaml:",
		"name: a\x00\xff":                  "c.yaml:1: the file is not UTF-8",
		env("apihost: ${HOST}"):            "c.yaml:3: apihost is not valid",
		env("apihost: me:hunter2@host"):    "c.yaml:3: apihost is not valid",
		env("prefix: a/"):                  "c.yaml:3: prefix cannot start a name",
		env("protected: yes"):              "c.yaml:3: protected ",
		"environments: {a: {}, a: {}}":     "c.yaml:1: ",
		"<<<<<<< HEAD\nname: a\n=======\n": "c.yaml:1: ",
	}
	maps.Copy(cases, invalid)
	for text, want := range cases {
		_, err := environment.Parse("c.yaml", []byte(text), "")
		require.Error(t, err, text)
		assert.Contains(t, err.Error(), want, text)
		assert.NotContains(t, err.Error(), "hunter2")
	}
}

func TestTheSchemaAgreesWithTheParser(t *testing.T) {
	text, err := os.ReadFile(schemaFile)
	require.NoError(t, err)
	parsed, err := jsonschema.UnmarshalJSON(bytes.NewReader(text))
	require.NoError(t, err)
	compiler := jsonschema.NewCompiler()
	require.NoError(t, compiler.AddResource("config.json", parsed))
	schema, err := compiler.Compile("config.json")
	require.NoError(t, err)
	validate := func(text string) error {
		var value any
		require.NoError(t, yaml.Unmarshal([]byte(text), &value))
		return schema.Validate(value)
	}

	for _, text := range []string{everyKey, "# nothing yet\n", "environments:\n", "environments: {a: {}}", "history: 100"} {
		_, err := environment.Parse("c.yaml", []byte(text), "")
		require.NoError(t, err, text)
		require.NoError(t, validate(text), text)
	}
	for text := range invalid {
		require.Error(t, validate(text), text)
	}

	var declared struct {
		Definitions struct {
			Environment struct{ Properties map[string]json.RawMessage }
		}
	}
	require.NoError(t, json.Unmarshal(text, &declared))
	assert.Equal(t, environment.Keys(), slices.Sorted(maps.Keys(declared.Definitions.Environment.Properties)))
}

func FuzzParse(f *testing.F) {
	f.Add([]byte(everyKey))
	for text := range invalid {
		f.Add([]byte(text))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		_, err := environment.Parse("c.yaml", data, "")
		if err == nil {
			return
		}
		for _, d := range diag.AllFromError(err) {
			assert.Equal(t, "c.yaml", d.Position.File)
		}
	})
}
