package project_test

import (
	"encoding/json"
	"maps"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/wskctl/wskctl/pkg/internal/entity"
	"github.com/wskctl/wskctl/pkg/internal/project"
	"github.com/wskctl/wskctl/pkg/internal/stored"
	"github.com/wskctl/wskctl/pkg/internal/testproject"
)

const emptyFunction = "function main() { return {} }\n"

// secretVariables has values that need escaping, or that some formats parse. Each holds 4242, which no manifest does.
func secretVariables() map[string]string {
	return map[string]string{
		"TOKEN": `to"k\en 4242 <é>`, "PORT": "4242", "CONFIG": `{"b": [4242.0], "a": "x4242"}`,
		"SHOP_TOKEN": "shop-4242", "SHOP_CONFIG": `{"user": "u4242"}`,
	}
}

// projectsWithSecrets has, for each format, every way in which a secret can be written.
func projectsWithSecrets() map[string]testproject.Files {
	return map[string]testproject.Files{
		"native": {"app.yaml": `
apiVersion: wskctl.dev/v1alpha1
kind: Function
metadata: {name: f}
spec:
  runtime: nodejs:default
  code: {inline: "function main() {}"}
  web: true
  webAuth: {secretRef: {name: shop}, key: token}
  parametersFrom:
    - {secretRef: {name: shop}, key: token, as: renamed}
    - {secretRef: {name: shop}, key: config, json: true}
  envFrom:
    - {secretRef: {name: shop}, key: token, as: TOKEN}
`},
		"wskdeploy": {"f.js": emptyFunction, "manifest.yaml": `
packages:
  shop:
    inputs:
      header: Bearer ${TOKEN}
      PORT: {type: integer, required: true}
    actions:
      f:
        function: f.js
        inputs:
          lone: $TOKEN
          throughInput: "[${header}]"
          number: {type: integer, value: "${PORT}"}
          joinedNumber: {type: integer, value: "1${PORT}"}
          object: {type: json, value: $CONFIG}
          nested: {value: {z: [1.0, "${TOKEN}", null], port: $PORT, "k\"": plain}}
          inText: {type: json, value: '{"t": "${TOKEN}"}'}
          defaulted: ${ABSENT:-fallback}:${TOKEN:-unused}
`},
		"digitalocean": {"packages/shop/f.js": emptyFunction, "project.yml": `
packages:
  - name: shop
    parameters: ${CONFIG}
    environment: $(TOKEN PORT)
    functions:
      - name: f
        webSecure: ${SHOP_TOKEN}
        environment:
          NUMBER: ${PORT}
          TEXT: ${CONFIG}
        parameters:
          header: Bearer ${TOKEN}
          number: ${PORT}
          quoted: "${PORT}"
          map: $(TOKEN PORT)
          mapText: "$(TOKEN PORT)"
          nested:
            list:
              - ${PORT}
              - x${TOKEN}
              - true
            object: ${CONFIG}
            plain: text
          defaulted: ${ABSENT:-7}
`},
		"openserverless": {"packages/shop/f.js": `//--kind nodejs:default
//--web true
//--web-secure $SHOP_TOKEN
//--param lone $TOKEN
//--param number $PORT
//--param object $CONFIG
//--param header "Bearer $TOKEN"
//--param nested "{\"t\": \"$TOKEN\", \"p\": $PORT}"
` + emptyFunction},
	}
}

func secretsOf(p *project.Project) entity.Values {
	secrets := entity.Values{}
	for _, e := range p.Entities() {
		for field, value := range e.OwnSecrets() {
			secrets[e.Name.String()+" "+field] = value
		}
	}
	return secrets
}

func TestEverySecretCanBeLookedUpByItsStoredSource(t *testing.T) {
	for format, files := range projectsWithSecrets() {
		t.Run(format, func(t *testing.T) {
			options := testproject.Case{Files: files, Variables: secretVariables()}.Options()
			p := project.Load(t.Context(), options)
			require.Empty(t, p.Diagnostics().Errors())
			require.GreaterOrEqual(t, len(secretsOf(p)), 4)
			for _, e := range p.Entities() {
				text, err := json.Marshal(stored.NewEntity(e))
				require.NoError(t, err)
				assert.NotContains(t, string(text), "4242")
				assert.NotContains(t, string(text), "unused")

				var saved stored.Entity
				require.NoError(t, json.Unmarshal(text, &saved))
				restored, err := saved.Restore(nil)
				require.NoError(t, err)
				for field, secret := range restored.OwnSecrets() {
					require.NotNil(t, secret.Source, field)
					value, err := secret.Source.Resolve(t.Context(), project.NewLookup(options))
					require.NoError(t, err, field)
					assert.Equal(t, e.OwnSecrets()[field].JSON, value, field)
				}
			}
		})
	}
}

func TestKeepSecretsLoadsEveryFormatWithoutItsSecrets(t *testing.T) {
	for format, files := range projectsWithSecrets() {
		t.Run(format, func(t *testing.T) {
			full := project.Load(t.Context(), testproject.Case{Files: files, Variables: secretVariables()}.Options())
			options := testproject.Case{Files: files}.Options()
			require.NotEmpty(t, project.Load(t.Context(), options).Diagnostics().Errors())

			options.KeepSecrets = true
			p := project.Load(t.Context(), options)
			require.Empty(t, p.Diagnostics().Errors())
			for i, e := range p.Entities() {
				assert.False(t, e.Incomplete, "%s", e)
				assert.Equal(t, entity.NewMark(full.Entities()[i], entity.Owner{}, "").Digest, entity.NewMark(e, entity.Owner{}, "").Digest)
				for field := range full.Entities()[i].OwnSecrets() {
					standsFor := func(u entity.UnreadSource) bool { return field == u.Prefix+u.Name || u.Name == "" }
					assert.True(t, e.OwnSecrets()[field].IsMissing() || slices.ContainsFunc(e.UnreadSources, standsFor), "%s of %s", field, e)
				}
			}
		})
	}
}

func TestKeepSecretsStillNeedsTheVariablesOfOtherFields(t *testing.T) {
	options := testproject.Case{Files: testproject.Files{
		"packages/shop/f.js": emptyFunction,
		"project.yml":        "targetNamespace: ${WHERE}\nparameters:\n  token: ${TOKEN}\npackages:\n  - name: shop\n",
	}}.Options()
	options.KeepSecrets = true
	errors := project.Load(t.Context(), options).Diagnostics().Errors()
	require.Len(t, errors, 1)
	assert.Equal(t, "variables are not set: WHERE (project.yml:1)", errors[0].Summary)
}

func TestASecretThatIsNotAVariableHasNoSource(t *testing.T) {
	fromFile := testproject.Case{Files: testproject.Files{
		"packages/shop/f.js": emptyFunction, "secrets.json": `{"a": {"b4242": {}}}`,
		"project.yml": "parameters: ${<secrets.json}\npackages:\n  - name: shop\n    functions:\n      - name: f\n" +
			"        webSecure: ${ABSENT:-pw4242}\n        parameters:\n          in:\n            - ${<secrets.json}\n",
	}}.Options()
	fromFlag := testproject.Case{Variables: map[string]string{"A": "a"}, Files: testproject.Files{
		"manifest.yaml": "packages:\n  shop:\n    inputs:\n      given: x\n    triggers:\n      t:\n        inputs:\n          in: ${A}${given}\n",
	}}.Options()
	fromFlag.Parameters = map[string]entity.JSON{"given": `"4242 ${A}"`}
	for _, options := range []project.Options{fromFile, fromFlag} {
		p := project.Load(t.Context(), options)
		require.Empty(t, p.Diagnostics().Errors())
		require.GreaterOrEqual(t, len(secretsOf(p)), 2)
		for field, secret := range secretsOf(p) {
			assert.Nil(t, secret.Source, field)
		}
	}
}

func TestASourceSaysWhereItsValueWasFound(t *testing.T) {
	files := maps.Clone(projectsWithSecrets()["wskdeploy"])
	files[".env"] = "# Development\nTOKEN=t\n"
	secrets := secretsOf(project.Load(t.Context(), testproject.Case{Files: files, Variables: map[string]string{"PORT": "1", "CONFIG": "{}"}}.Options()))
	for field, want := range map[string]string{
		"throughInput": "TOKEN at .env:2",
		"nested":       "TOKEN at .env:2 and the variable PORT",
		"defaulted":    "the default for the variable ABSENT and TOKEN at .env:2",
	} {
		assert.Equal(t, want, secrets["shop/f parameters."+field].Source.String())
	}
}
