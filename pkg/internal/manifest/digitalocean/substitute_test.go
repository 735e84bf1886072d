package digitalocean_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/wskctl/wskctl/pkg/internal/convert"
	"github.com/wskctl/wskctl/pkg/internal/diag"
	"github.com/wskctl/wskctl/pkg/internal/entity"
	"github.com/wskctl/wskctl/pkg/internal/project"
	"github.com/wskctl/wskctl/pkg/internal/testproject"
)

type variables = map[string]string

func TestSubstitution(t *testing.T) {
	const unset = "variables are not set: "
	beside := func(keys, name, text string) files {
		return configured(keys, files{"packages/p/f.js": code, name: text})
	}
	testproject.Run(t, cases{
		"without quotes, a value keeps its type": {
			Files:     configured(`parameters: {a: ${N}, b: "${N}", c: ${B}, d: ${J}, e: ${Z}, f: x${N}, g: $N, h: ${R}}` + "\n    environment: {E: ${N}, J: ${J}}"),
			Variables: variables{"N": "8080", "B": "true", "J": `{"k": [1]}`, "Z": "007", "R": "0.50"},
			Want: lines{
				"p/f secret parameter a=8080", `p/f secret parameter b="8080"`, "p/f secret parameter c=true", "p/f secret parameter h=0.5", `p/f secret parameter d={"k":[1]}`,
				`p/f secret parameter e="007"`, `p/f secret parameter f="x8080"`, `p/f parameter g="$N"`, `p/f secret env E="8080"`, `p/f secret env J="{\"k\": [1]}"`,
			},
		},
		"a value is never read as YAML, or for more variables": {
			Files:     configured("environment:\n      A: ${V}\n      B: '${|V}'"),
			Variables: variables{"V": "a'\"\\n #\n    web: false ${V}"},
			Want:      lines{`p/f secret env A="a'\"\\n #\n    web: false ${V}"`, `p/f secret env B="a'\"\\n #\n    web: false ${V}"`, "p/f annotation web-export=true"},
		},
		"names and settings": {
			Files:     withConfig("packages:\n- name: ${P}\n  functions:\n  - {name: f, runtime: 'nodejs:${R}', web: ${W}, limits: {timeout: ${T}000}, parameters: {${P}: 1}}"),
			Variables: variables{"P": "p", "R": "18", "W": "false", "T": "3"},
			Want:      lines{"p/f runtime nodejs:18", "!p/f annotation web-export", "p/f timeout 3000", "p/f parameter p=1"},
		},
		"a map of variables, on lines that still count": {
			Files:       configured("parameters: $(\n      A\n\tB\n    )\n    environment: ${C  D}\n    mian: x"),
			Variables:   variables{"A": "1", "B": "b", "C": "c", "D": "d"},
			Want:        lines{`p/f secret parameter A="1"`, `p/f secret parameter B="b"`, `p/f secret env D="d"`},
			Diagnostics: lines{"error project.yml:10: function f has the unknown key"},
		},
		"a JSON file":            {Files: beside("parameters: ${<a.json}", "a.json", `{"a": {"b": 1}}`), Want: lines{`p/f secret parameter a={"b":1}`}},
		"a dotenv file":          {Files: beside("environment: ${< a.env }", "a.env", "A=1\n"), Want: lines{`p/f secret env A="1"`}},
		"a missing file":         {Files: configured("parameters: ${<a.json}"), Diagnostics: lines{"error project.yml:5: the file a.json cannot be read"}},
		"a broken file":          {Files: beside("parameters: ${<a.json}", "a.json", "{\n\"a\": hunter2}"), Diagnostics: lines{"error a.json:2: the file starts as JSON"}},
		"a default":              {Files: configured("parameters: {a: ${A:-5}, b: '${B:-}'}"), Want: lines{"p/f secret parameter a=5", `p/f secret parameter b=""`}},
		"comments need nothing":  {Files: configured("# ${A} $(date +%s) ${"), Want: lines{"function p/f"}},
		"a stray opening":        {Files: configured("main: ${A"), Diagnostics: lines{"error project.yml:5: ${ or $( starts no substitution"}},
		"tokens cannot be faked": {Files: configured("parameters: {a: \"\uE0000\uE001\"}"), Want: lines{"p/f secret parameter a=\"\uE0000\uE001\""}},
		"a syntax error shows no value": {
			Files: configured("main: \"${A}\n"), Variables: variables{"A": "hunter2\n\n"}, Diagnostics: lines{"error project.yml:5: invalid YAML"},
		},
		"all that are unset or empty, and nothing that follows": {
			Files:       configured("runtime: ${R}\n    webSecure: ${S}\n    limits: {memory: ${M}}\n    parameters: {a: [x${A}]}\n  - name: ${N}"),
			Variables:   variables{"A": ""},
			Diagnostics: lines{"error project.yml:5: " + unset + "A (project.yml:8), M (project.yml:7), N (project.yml:9), R (project.yml:5), S (project.yml:6);"},
		},
		"validating needs no values":   {Files: configured("webSecure: ${S}\n    environment: $(A B)"), Mode: convert.Offline, Want: lines{"p/f secret env A="}},
		"not even their keys":          {Files: configured("parameters: ${P}\n    environment: ${E}"), Mode: convert.Offline, Want: lines{"function p/f"}},
		"but needs settings":           {Files: configured("main: ${M}"), Mode: convert.Offline, Diagnostics: lines{"error project.yml:5: " + unset + "M"}},
		"undeploying needs only names": {Files: configured("runtime: ${R}\n    file: ${F}\n    parameters: ${P}"), Mode: convert.NamesOnly, Want: lines{"function p/f"}},
		"unset may be allowed": {
			Files: configured("environment: {A: ${A}}"), AllowUnset: true, Want: lines{`p/f secret env A=""`}, Diagnostics: lines{"warning project.yml:5: unset variables"},
		},
		"but never opens a function": {
			Files: configured("webSecure: ${S}"), AllowUnset: true, Diagnostics: lines{"warning project.yml:5: unset", "error project.yml:5: webSecure of function f is empty"},
		},
		"digits are a password": {Files: configured("webSecure: ${S}"), Variables: variables{"S": "123"}, Want: lines{`p/f secret annotation require-whisk-auth="123"`}},
		"the environment beats .env, which may be JSON": {
			Files: beside("environment: $(A B)", ".env", `{"A": "file", "B": 2}`), Variables: variables{"A": "shell"},
			Want: lines{`p/f secret env A="shell"`, `p/f secret env B="2"`},
		},
		"a project that a search finds has its own .env": {
			Files: files{"sub/project.yml": "environment: $(A)", "sub/.env": "A=own", ".env": "A=outer", "sub/packages/p/f.js": code}, Want: lines{`p secret env A="own"`},
		},
		"which a named one replaces": {
			Files: files{"project.yml": "environment: $(A)", ".env": "A=own", "prod.env": "B=1", "packages/p/f.js": code}, EnvFile: "prod.env",
			Diagnostics: lines{"error project.yml:1: " + unset + "A"},
		},
	})
}

func TestOnlyAWholeVariableCanBecomeAReference(t *testing.T) {
	c := testproject.Case{Files: configured("parameters: {a: ${A}, b: '${A}', c: x${A}, d: ${A:-1}}"), Variables: variables{"A": "1"}, Mode: convert.ForRender}
	p := project.Load(t.Context(), c.Options())
	require.Empty(t, p.Diagnostics())
	assert.Equal(t, map[string]entity.Interpolated{
		"spec.parameters.a": {JSON: "1", Variable: "A", Parsed: true},
		"spec.parameters.b": {JSON: `"1"`, Variable: "A"},
		"spec.parameters.c": {JSON: `"x1"`},
		"spec.parameters.d": {JSON: "1"},
	}, testproject.InterpolatedWithoutSources(p.Declarations[1].Interpolated))
}

func TestTheTargetNamespaceIsHandedOn(t *testing.T) {
	p := project.Load(t.Context(), testproject.Case{Files: withConfig("targetNamespace: prod")}.Options())
	require.Len(t, p.Destinations, 1)
	assert.Equal(t, entity.Setting{Text: "prod", Position: diag.Position{File: "project.yml", Line: 1}}, p.Destinations[0].Namespace)
}
