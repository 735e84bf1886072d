package appbuilder_test

import (
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/stretchr/testify/require"

	"github.com/wskctl/wskctl/pkg/internal/entity"
	"github.com/wskctl/wskctl/pkg/internal/project"
	"github.com/wskctl/wskctl/pkg/internal/testproject"
)

// FuzzProject shows that every error has a place and a remedy, and that no web function is left with
// an annotation that only seems to protect it.
func FuzzProject(f *testing.F) {
	for _, seed := range []files{
		withAction("web: raw\ninputs: {a: $A, b: [{value: 1}], c: 2024-01-01}\nlimits: {timeout: 100}\nannotations: {$include: more.yaml}"),
		withAction("include: [[a.js, lib]]\ndocker: a\nannotations: {require-whisk-auth: $A, include-ims-credentials: true}"),
		withPackage("sequences: {s: &s {actions: 'a,/n/q/b', web: yes, annotations: {$include: more.yaml}}, t: *s}\ndependencies: {b: {location: /n/q}}"),
		withPackage("triggers: {t: {feed: /n/q/f, inputs: {a: $J}}}\nrules: {r: {trigger: t, action: p/a}}\napis: {n: {v1: {x: {a: {method: get}}}}}"),
	} {
		f.Add(seed["app.config.yaml"], "require-adobe-auth: true\n", seed["package.json"])
	}
	f.Fuzz(func(t *testing.T, config, included, packageJSON string) {
		if all := config + included + packageJSON; strings.Contains(all, "spec.") || strings.Contains(all, "apiVersion") {
			return // What is quoted could pass for our own words.
		}
		c := testproject.Case{Variables: variables{"A": "a", "J": `{"a": [1]}`}, Files: files{
			"app.config.yaml": config, "more.yaml": included, "package.json": packageJSON, ".aio": "{}", "a.js": code,
		}}
		p := project.Load(t.Context(), c.Options())
		defer p.Close()
		for _, diagnostic := range p.Diagnostics().Errors() {
			require.NotEmpty(t, diagnostic.Position.File, diagnostic.String())
			require.Contains(t, diagnostic.Message(), "; ")
			require.NotContains(t, diagnostic.Message(), "spec.")
		}
		for _, e := range p.Entities() {
			if e.IsWeb() && !p.Diagnostics().HasErrors() {
				require.NotEqual(t, entity.Bool(true), e.Annotations["require-adobe-auth"].JSON, e.String())
			}
		}
	})
}

// FuzzSubstitution shows that a variable's value arrives as it is.
func FuzzSubstitution(f *testing.F) {
	for _, seed := range []string{"a\"b'c\\n\nweb: true", "$V", "$$", "$&", `{"value": 1}`, "string", ""} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, value string) {
		if !utf8.ValidString(value) {
			return
		}
		c := testproject.Case{Files: withPackages("p: {inputs: {a: $V, b: '<${V}>'}}"), Variables: variables{"V": value}}
		p := project.Load(t.Context(), c.Options())
		require.Empty(t, p.Diagnostics())
		require.Equal(t, entity.Values{
			"a": {JSON: entity.String(value), Secret: true},
			"b": {JSON: entity.String("<" + value + ">"), Secret: true},
		}, testproject.WithoutSources(p.Entities()[0].Parameters))
	})
}
