package wskdeploy_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/wskctl/wskctl/pkg/internal/convert"
	"github.com/wskctl/wskctl/pkg/internal/entity"
	"github.com/wskctl/wskctl/pkg/internal/manifest/resource"
	"github.com/wskctl/wskctl/pkg/internal/testproject"
)

func TestInputForms(t *testing.T) {
	env := texts{"S": `a"b`, "N": "42", "B": "yes", "J": `{"z": [1]}`}
	for written, want := range (texts{
		`string`: `=""`, `integer`: `=0`, `float`: `=0`, `boolean`: `=false`, `json`: `={}`, `int`: `="int"`, ``: `=""`,
		`no`: `=false`, `"no"`: `="no"`, `1.50`: `=1.5`, `0x10`: `=16`, `2001-12-14`: `="2001-12-14"`, `12345678901234567890`: `=12345678901234567890`,
		`[a, null, {b: on}]`: `=["a",null,{"b":true}]`, `'{"a": 1}'`: `="{\"a\": 1}"`, `{type: a, other: b}`: `={"other":"b","type":"a"}`,
		`{required: maybe}`: `={"required":"maybe"}`, `{value: string}`: `="string"`, `{description: x}`: `=""`,
		`{default: 1}`: `=1`, `{value: 2, default: 1}`: `=2`, `{type: string, value: 5}`: `=5`, `{type: integer, value: "5"}`: `="5"`,
		`{type: int}`: `=0`, `{type: array}`: `=[]`, `{type: object, value: {a: 1}}`: `={"a":1}`, `{type: json, value: [1]}`: `=[1]`,
		`{type: json, value: '{"a": 1}'}`: `={"a":1}`, `{type: scalar-unit.size, value: 10 GB}`: `="10 GB"`,
		`{type: boolean, required: true, value: false}`: `=false`, `{required: true, value: 0}`: `=0`,
		`$N`: `*="42"`, `{type: integer, value: $N}`: `*=42`, `{type: boolean, value: $B}`: `*=true`, `{type: json, value: $J}`: `*={"z":[1]}`,
		`{type: float, value: "${U:-1.5}"}`: `*=1.5`, `{type: json, value: '{"a": "$S"}'}`: `*={"a":"a\"b"}`,
		`[{$N: [$N]}]`: `*=[{"$N":["42"]}]`, `$5.00`: `="$5.00"`, `$${N}`: `="${N}"`,
	}) {
		t.Run(written, scenario{manifest: " triggers:\n  t:\n   inputs:\n    k: " + written, env: env, want: texts{"t": "trigger k" + want}}.check)
	}
}

func TestInputsThatMayNotMeanWhatTheySay(t *testing.T) {
	for written, want := range map[string][2]string{
		`010`:          {`8`, "k has a number with a leading zero"},
		`089`:          {`89`, "k has a number with a leading zero"},
		`{n: 1, 2: 3}`: {`{"2":3,"false":1}`, `YAML 1.1 reads the key n in k as "false"`},
		`{}`:           {`""`, `the input "k" reads as a description`},
		`{status: ok}`: {`""`, `the input "k" reads as a description`},
		`${a.b}`:       {`"${a.b}"`, "k has a ${ that starts no variable"},
		`$$A`:          {`"$A"`, "$$A is the text $A"},
	} {
		t.Run(written, scenario{
			manifest: " triggers:\n  t:\n   inputs:\n    k: " + written, env: texts{"A": "aa"},
			want: texts{"t": "trigger k=" + want[0]}, diags: []string{"warning: 6: " + want[1]},
		}.check)
	}
}

func TestBadInputs(t *testing.T) {
	for written, want := range (texts{
		`{type: strng}`:                `the input "k" has the unknown type "strng" (did you mean "string"?)`,
		`{type: json, value: "{a"}`:    `the value of the input "k" is not JSON`,
		`{type: integer, value: $A}`:   `the value of the input "k" is not a whole number`,
		`{required: true}`:             `the input "k" is required, and has no value`,
		`{required: true, value: $E}`:  `the input "k" is required, and comes out empty`,
		`$BINARY`:                      `the variable BINARY is not UTF-8`,
		`.inf`:                         `k is infinite`,
		`!hunter2`:                     `k has a YAML tag`,
		`{a: 1, a: 2}`:                 `k has the key "a" twice`,
		`{user: me, password:hunter2}`: `k has an entry with no value`,
	}) {
		s := scenario{manifest: " triggers:\n  t:\n   inputs:\n    k: " + written, env: texts{"A": "hunter2", "E": "", "BINARY": "\xff"}, diags: []string{"error: 6: " + want}}
		t.Run(written, func(t *testing.T) {
			s.check(t)
			assert.NotContains(t, s.load(t).Diagnostics()[0].Message(), "hunter2")
		})
	}
}

const layered = `project:
  inputs: {CITY: Paris, PORT: 80, TOKEN: $SECRET, unused: $NEVER_SET, both: project}
  packages:
    p:
      inputs: {city: $CITY, both: package, zero: 0, flag: false, own: string, object: {a: 1}}
      triggers:
        t:
          inputs: {url: "http://${CITY}:${PORT}", port: $PORT, token: $TOKEN, both: $both}
`

func TestPrecedence(t *testing.T) {
	const plain = ` flag=false object={"a":1} own="" zero=0`
	run(t, map[string]scenario{
		"inputs are variables": {manifest: layered, env: texts{"SECRET": "s"}, want: texts{
			"p": `package both="package" city="Paris"` + plain,
			"t": `trigger both="package" port=80 token*="s" url="http://Paris:80"`,
		}},
		"the environment comes first": {manifest: layered, env: texts{"TOKEN": "t", "CITY": "Rome", "PORT": "", "own": "o"}, want: texts{
			"p": `package both="package" city*="Rome" flag=false object={"a":1} own*="o" zero=0`,
			"t": `trigger both="package" port=80 token*="t" url*="http://Rome:80"`,
		}},
		"the deployment file merges by key, and feeds no variable": {
			manifest: layered,
			files: texts{"deployment.yaml": `project: {packages: {p: {
  inputs: {both: string, more: {value: {a: 1}}, city: {description: kept}},
  annotations: {note: $N},
  triggers: {t: {inputs: {token: {default: given}}}}}}}`},
			env: texts{"N": "n"},
			want: texts{
				"p": `package both="string" city="Paris" flag=false more={"a":1} object={"a":1} own="" zero=0 @note*="n"`,
				"t": `trigger both="package" port=80 token="given" url="http://Paris:80"`,
			},
		},
		"the command line comes last": {
			manifest: layered, files: texts{"deployment.yaml": "packages: {p: {triggers: {t: {inputs: {token: file}}}}}"},
			settings: resource.Settings{Parameters: map[string]entity.JSON{"token": `{"a":"$N"}`, "CITY": `"Oslo"`, "typo": "1"}},
			env:      texts{"N": "n"},
			want: texts{
				"p": `package both="package" city*="Oslo"` + plain,
				"t": `trigger both="package" port=80 token*={"a":"n"} url*="http://Oslo:80"`,
			},
			diags: []string{`warning:  the parameter "typo" is ignored`},
		},
		"an input comes first in a name, given a dollar sign": {
			manifest: " inputs: {NAME: input, t: renamed}\n triggers: {$NAME: , t: , 'x${NAME}': }", env: texts{"NAME": "env"},
			want: texts{"input": "trigger", "t": "trigger", "xenv": "trigger"},
		},
		"a required input may come from the deployment file": {
			manifest: " triggers: {t: {inputs: {k: {required: true}}}}", files: texts{"deployment.yml": "packages: {p: {triggers: {t: {inputs: {k: v}}}}}"},
			want: texts{"t": `trigger k="v"`},
		},
	})
}

func TestUnsetVariables(t *testing.T) {
	const values = ` inputs: {KEY: {required: true}, via: $VIA}
 actions:
  a: {function: a.js, web: true, require-whisk-auth: $AUTH, inputs: {k: {required: true, type: integer, value: $N}, v: $via}}`
	const fields = " actions: {a: {function: $FILE, runtime: $KIND, web: $WEB, limits: {timeout: $MS}}}\n rules: {r: {trigger: $T, action: $A}}"
	run(t, map[string]scenario{
		"values are needed to deploy": {manifest: values, diags: []string{"error: 3: variables are not set: AUTH (manifest.yaml:5), KEY (manifest.yaml:3), N (manifest.yaml:5), VIA (manifest.yaml:3);"}},
		"but not to validate":         {manifest: values, depth: convert.Offline},
		"nor to render":               {manifest: values, depth: convert.ForRender},
		"fields are needed to validate": {manifest: fields, depth: convert.Offline, diags: []string{
			"error: 3: variables are not set: A (manifest.yaml:4), FILE (manifest.yaml:3), KIND (manifest.yaml:3), MS (manifest.yaml:3), T (manifest.yaml:4), WEB (manifest.yaml:3);",
		}},
		"but not to undeploy":     {manifest: fields, depth: convert.NamesOnly, want: texts{"p/a": "function", "r": "rule"}},
		"nor is a required input": {manifest: " actions: {a: {function: gone.js, inputs: {k: {required: true}}}}", depth: convert.NamesOnly},
		"names are always needed": {
			manifest: "packages:\n $P:\n  actions: {$A: {function: a.js}}\n  sequences: {s: {actions: $A}}\n  apis: {x: {y: {z: {$A: GET}}}}", depth: convert.NamesOnly,
			diags: []string{"error: 2: variables are not set: A (manifest.yaml:3), P (manifest.yaml:2);"},
		},
		"they may be allowed": {
			manifest: " triggers: {t: {inputs: {a: 'x${U}', b: {type: integer, value: $U}}}}", settings: resource.Settings{AllowUnset: true},
			want: texts{"t": `trigger a*="x" b*=0`}, diags: []string{"warning: 3: unset variables are taken as empty"},
		},
		"but not where a value is a must": {manifest: values, settings: resource.Settings{AllowUnset: true}, diags: []string{
			"warning: 3: unset variables", `error: 3: the input "KEY" is required`, "error: 5: require-whisk-auth comes out empty", `error: 5: the input "k" is required`,
		}},
	})
}

func TestRenderLearnsWhichVariableAValueIs(t *testing.T) {
	loaded := scenario{depth: convert.ForRender, manifest: ` inputs: {token: $TOKEN}
 triggers: {t: {feed: f, inputs: {a: $token, b: {type: json, value: $J}, c: "x${C}", d: plain}}}`}.load(t)
	assert.Equal(t, map[string]entity.Interpolated{
		"spec.feed.parameters.a": {Variable: "TOKEN"}, "spec.feed.parameters.b": {Variable: "J", Parsed: true}, "spec.feed.parameters.c": {},
	}, testproject.InterpolatedWithoutSources(loaded.Declarations[1].Interpolated))
}

func TestVariablesCannotFillTheMemory(t *testing.T) {
	scenario{
		manifest: " inputs: {big: " + strings.Repeat("x", 1<<20) + "}\n triggers: {t: {inputs: {k: '" + strings.Repeat("$big", 1000) + "'}}}",
		diags:    []string{"error:  with this, the inputs come to more than 64 MiB of text"},
	}.check(t)
}
