package digitalocean_test

import (
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/stretchr/testify/require"

	"github.com/wskctl/wskctl/pkg/internal/entity"
	"github.com/wskctl/wskctl/pkg/internal/project"
	"github.com/wskctl/wskctl/pkg/internal/testproject"
)

func FuzzProject(f *testing.F) {
	for _, keys := range []string{
		"web: raw\n    webSecure: ${A}\n    limits: {timeout: ${N}, logs: 3}\n    annotations: {a: [1, {b: null}]}",
		"parameters: ${J}\n    environment: $(A UNSET)\n    file: packages/p/f\n    docker: a\n    remoteBuild: true",
		"triggers: [{name: t, type: scheduled, scheduledDetails: {cron: 0 0 * 1 7, body: ${<a.json}}}]\n  - &s {name: s, sequence: [p/f]}\n- {name: b, binding: {namespace: a, name: b}, shared: true}",
	} {
		f.Add(configured(keys)["project.yml"], "index.js\n../../../lib\n", "*.md\n!/a\n")
	}
	f.Fuzz(func(t *testing.T, config, include, ignore string) {
		c := testproject.Case{Variables: variables{"A": "a", "N": "1000", "J": `{"a": [1]}`}, Files: files{
			"project.yml": config, "a.json": `{"a": 1}`, "lib/a.js": code,
			"packages/p/f/index.js": code, "packages/p/f/.include": include, "packages/p/g/index.js": code, "packages/p/g/.ignore": ignore,
		}}
		if strings.Contains(config+include+ignore, "spec.") || strings.Contains(config, "apiVersion") {
			return // what is quoted could pass for our own words
		}
		for _, diagnostic := range project.Load(t.Context(), c.Options()).Diagnostics().Errors() {
			require.NotEmpty(t, diagnostic.Position.File, diagnostic.String())
			require.Contains(t, diagnostic.Message(), "; ")
			require.NotContains(t, diagnostic.Message(), "spec.")
		}
	})
}

// FuzzSubstitution shows that a value arrives as it is, and changes nothing else.
func FuzzSubstitution(f *testing.F) {
	for _, seed := range []string{"a\"b'c\\n\n    web: false", "${V}", `{"a": 1}`, "1.10", "\uE0000\uE001", "false"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, value string) {
		if value == "" || !utf8.ValidString(value) {
			return
		}
		c := testproject.Case{Files: configured("environment: {A: ${V}, B: '${V}', C: \"<${|V}>\"}\n    main: after"), Variables: variables{"V": value}}
		p := project.Load(t.Context(), c.Options())
		require.Empty(t, p.Diagnostics())
		function := p.Entities()[1]
		require.Equal(t, "after", function.Exec.Main)
		require.True(t, function.IsWeb())
		require.Equal(t, entity.Values{
			"A": {JSON: entity.String(value), Env: true, Secret: true},
			"B": {JSON: entity.String(value), Env: true, Secret: true},
			"C": {JSON: entity.String("<" + value + ">"), Env: true, Secret: true},
		}, testproject.WithoutSources(function.Parameters))
	})
}
