package appbuilder_test

import (
	"fmt"
	"maps"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/wskctl/wskctl/pkg/internal/convert"
	"github.com/wskctl/wskctl/pkg/internal/entity"
	"github.com/wskctl/wskctl/pkg/internal/project"
	"github.com/wskctl/wskctl/pkg/internal/testproject"
)

type (
	files     = testproject.Files
	variables = map[string]string
	lines     = []string
	cases     = map[string]testproject.Case
)

const (
	code = "exports.main = () => ({});\n"
	// plain is an action in flow style, which is not closed.
	plain = "{function: a.js, runtime: 'nodejs:22'"
)

func indent(text string, width int) string {
	return strings.ReplaceAll(text, "\n", "\n"+strings.Repeat(" ", width))
}

// withPackages returns a project whose packages start on line 4.
func withPackages(packages string) files {
	return files{
		"app.config.yaml": "application:\n  runtimeManifest:\n    packages:\n      " + indent(packages, 6) + "\n",
		"package.json":    `{"name": "@acme/shop", "version": "1.2.3"}`,
		"a.js":            code,
	}
}

// withPackage returns a project with the action p/a, and further keys of p that start on line 6.
func withPackage(keys string) files {
	return withPackages("p:\n  actions: {a: " + plain + ", web: 'yes'}}\n  " + indent(keys, 2))
}

// withAction returns a project with the action p/a, whose further keys start on line 9.
func withAction(keys string) files {
	return withPackages("p:\n  actions:\n    a:\n      function: a.js\n      runtime: nodejs:22\n      " + indent(keys, 6))
}

func and(base, more files) files {
	maps.Copy(base, more)
	return base
}

func TestDetection(t *testing.T) {
	const legacy = "packages:\n  p:\n    actions:\n      a: " + plain + "}\n"
	const isOurs, isWskdeploys = "p/a annotation raw-http=false", "!p/a annotation raw-http"
	testproject.Run(t, cases{
		"the file is named": {Files: withAction(""), Paths: lines{"app.config.yaml"}, Want: lines{isOurs}},
		"the older form, by its placeholder": {
			Files: files{"manifest.yml": strings.Replace(legacy, "p:", "__APP_PACKAGE__:", 1), "package.json": "{}", "a.js": code},
			Want:  lines{"function unnamed-app-0.1.0/a"},
		},
		"by its dependencies": {
			Files: files{"manifest.yml": legacy, "package.json": `{"dependencies": {"@adobe/aio-sdk": "^6"}}`, "a.js": code}, Want: lines{isOurs},
		},
		"by .aio":        {Files: files{"manifest.yml": legacy, "package.json": "{}", ".aio": "{}", "a.js": code}, Want: lines{isOurs}},
		"or wskdeploy's": {Files: files{"manifest.yml": legacy, "package.json": "{}", "a.js": code}, Want: lines{"function p/a", isWskdeploys}},
		"the newer form wins": {
			Files: and(withAction(""), files{"manifest.yml": "packages: {old: }"}), Want: lines{"package p", "!package old"},
		},
		"both forms together": {
			Files: files{"app.config.yaml": "extensions:\n  x/y/1: {runtimeManifest: {packages: {q: {}}}}", "manifest.yml": legacy, "a.js": code},
			Want:  lines{isOurs, "package q"},
		},
		"another program's file": {
			Files: files{"app.config.yaml": "application: {port: 1}", "manifest.yaml": legacy, "a.js": code}, Want: lines{"function p/a", isWskdeploys},
		},
		"below another project": {
			Files: files{"apps/one/app.config.yaml": withAction("")["app.config.yaml"], "manifest.yaml": "packages: {mine: }"},
			Want:  lines{"package mine", "!package p"}, Diagnostics: lines{"note apps/one: skipped an App Builder project"},
		},
	})
}

func TestIncludes(t *testing.T) {
	const root = "extensions:\n  x/y/1:\n    $include: src/ext.yaml\n"
	const extension = "runtimeManifest:\n  packages:\n    p:\n      actions:\n        $include: deep/actions.yaml\n"
	with := func(actions string) files {
		return files{"app.config.yaml": root, "src/ext.yaml": extension, "src/deep/actions.yaml": actions, "src/deep/a.js": code, "src/a.js": code}
	}
	bomb := files{"app.config.yaml": "application: {$include: 0.yaml}", "40.yaml": "{}"}
	for i := range 40 {
		bomb[fmt.Sprintf("%d.yaml", i)] = fmt.Sprintf("a: {$include: %[1]d.yaml}\nb: {$include: %[1]d.yaml}\n", i+1)
	}
	testproject.Run(t, cases{
		"errors are at the included line": {
			Files: with("a: " + plain + "}\nb: {function: a.js}"), Diagnostics: lines{"error src/deep/actions.yaml:2: the action b has no runtime"},
		},
		"a missing file": {Files: files{"app.config.yaml": root}, Diagnostics: lines{"error app.config.yaml:3: src/ext.yaml cannot be included"}},
		"a cycle":        {Files: with("$include: ../ext.yaml"), Diagnostics: lines{"error src/deep/actions.yaml:1: src/ext.yaml comes to include itself"}},
		"a list":         {Files: with("- a"), Diagnostics: lines{"error src/deep/actions.yaml:1: the file holds a list"}},
		"an empty file":  {Files: with(""), Want: lines{"!package"}, Diagnostics: lines{"error src/deep/actions.yaml:1: the file is empty"}},
		"bad syntax":     {Files: with("a: [\n"), Diagnostics: lines{"error src/deep/actions.yaml:"}},
		"twice":          {Files: with("$include: a\n$include: b"), Diagnostics: lines{"error src/deep/actions.yaml:1: the map has $include twice"}},
		"without end":    {Files: bomb, Diagnostics: lines{"error 3"}},
	})

	// Each path is relative to the file that it is written in, also where it overrides an included one.
	overriding := and(with("a: "+plain+"}\nb: "+plain+", main: included}"), files{"src/ext.yaml": extension + "        b: " + plain + "}\n"})
	origins := map[string]string{}
	for _, e := range load(t, overriding).Entities() {
		origins[e.Name.String()] = e.Origin.File + " " + strings.TrimPrefix(e.Origin.Code, "home/app/") + e.Exec.Main
	}
	assert.Equal(t, map[string]string{
		"p": "src/ext.yaml ", "p/a": "src/deep/actions.yaml src/deep/a.js", "p/b": "src/ext.yaml src/a.js",
	}, origins)
}

func load(t *testing.T, all files) *project.Project {
	t.Helper()
	p := project.Load(t.Context(), testproject.Case{Files: all}.Options())
	t.Cleanup(func() { p.Close() })
	require.Empty(t, p.Diagnostics().Errors())
	return p
}

func TestInputs(t *testing.T) {
	set := variables{"UP": "up", "N": "42", "ODD": "a$$b$&", "MIXED_CASE": "mixed"}
	all := cases{}
	for written, want := range map[string]string{
		"$N": `secret "42"`, "${UP}-x": `secret "up-x"`, "${ UP }": `secret "up"`, "$ODD": `secret "a$$b$&"`,
		"$mixed_Case": `secret "mixed"`, "$LOWER": `secret "low"`, "$lower": `secret "low"`, "${NOPE:-x}": `secret "x"`,
		`'{"a":$UP}'`: `secret "{\"a\":up}"`, "[{k: $UP}]": `secret [{"k":"up"}]`,
		"cost $5": `"cost $5"`, "$": `"$"`, "string": `""`, "integer": "0", "number": "0", "null": "null",
		"{value: 5}": "5", "{type: string, default: $UP}": `secret "up"`, "[{value: 1}]": "[1]",
		"{name: a, value: 5}":                 `{"name":"a","value":5}`,
		"{id: {type: string, default: none}}": `{"id":{"default":"none","type":"string"}}`,
		"yes":                                 `"yes"`, "off": `"off"`, "True": "true", "09": `"09"`, "{on: 1}": `{"on":1}`,
		"2024-01-01": `"2024-01-01T00:00:00.000Z"`, "'2024-01-01'": `"2024-01-01"`, "2024-01-01T02:00:00+01:00": `"2024-01-01T01:00:00.000Z"`,
	} {
		label := "parameter"
		if value, isSecret := strings.CutPrefix(want, "secret "); isSecret {
			label = "secret parameter"
			want = value
		}
		all[written] = testproject.Case{
			Files: and(withAction("inputs:\n  k: "+written), files{".env": "export lower=`low` # comment"}), Variables: set,
			Want: lines{"p/a " + label + " k=" + want},
		}
	}
	all["octal"] = testproject.Case{
		Files: withAction("inputs: {k: 010}"), Want: lines{"p/a parameter k=8"}, Diagnostics: lines{"warning app.config.yaml:9: k has a number with a leading zero"},
	}
	all["unset"] = testproject.Case{
		Files: withAction("inputs: {k: $UP-x, l: a$NOPE}"), Variables: set, Want: lines{`p/a secret parameter k=""`, `p/a secret parameter l="a"`},
		Diagnostics: lines{"warning app.config.yaml:9: unset variables are taken as empty: NOPE (app.config.yaml:9), UP-x"},
	}
	all["validate needs none"] = testproject.Case{Files: withAction("inputs: {k: $NOPE}"), Mode: convert.Offline}
	all["the environment wins"] = testproject.Case{
		Files: and(withAction("inputs: {k: $UP}"), files{".env": "UP=file"}), Variables: set, Want: lines{`p/a secret parameter k="up"`},
	}
	all["own keys win over merged ones"] = testproject.Case{
		Files: withAction("annotations: &a {k: 1, l: 1}\ninputs: {k: 2, <<: *a}"), Want: lines{"p/a parameter k=2", "p/a parameter l=1"},
	}
	all["annotations are not expanded"] = testproject.Case{
		Files: withAction("annotations: {note: $UP}"), Variables: set, Want: lines{`p/a annotation note="$UP"`},
	}
	testproject.Run(t, all)
}

func TestActions(t *testing.T) {
	testproject.Run(t, cases{
		"only what aio sends": {Files: withAction("unknown: 1"), Want: lines{
			"p/a annotation web-export=false", "p/a annotation raw-http=false", "p/a adopt true",
			"!p/a annotation final", "!p/a annotation provide-api-key", "!p/a memory",
		}},
		"web":             {Files: withAction("web: yes"), Want: lines{"p/a annotation web-export=true", "!p/a annotation final"}},
		"raw":             {Files: withAction("annotations: {web-export: raw}"), Want: lines{"p/a annotation web-export=true", "p/a annotation raw-http=true"}},
		"raw without web": {Files: withAction("annotations: {raw-http: true}"), Want: lines{"p/a annotation raw-http=false"}},
		"an image":        {Files: withAction("docker: acme/node\nmain: run"), Want: lines{"p/a runtime blackbox", "p/a image acme/node", "p/a main run"}},
		"gaps in limits":  {Files: withAction("limits: {timeout: 1000}"), Want: lines{"p/a timeout 1000", "p/a memory 256", "p/a logs 10", "!p/a concurrency"}},
		"other names of limits": {
			Files: withAction("limits: {memory: '512', logs: 5, concurrency: 3}"), Want: lines{"p/a timeout 60000", "p/a memory 512", "p/a logs 5", "p/a concurrency 3"},
		},
		"a limit with a unit": {Files: withAction("limits: {memory: 1GB}"), Diagnostics: lines{"error app.config.yaml:9: the limit memory is no whole number"}},
		"a misspelt key":      {Files: withAction("input: {}"), Diagnostics: lines{`warning app.config.yaml:9: the key "input" has no effect (did you mean "inputs"?)`}},
		"a repeated key":      {Files: withAction("runtime: nodejs:20"), Diagnostics: lines{`error app.config.yaml:9: a has the key "runtime" twice`}},
		"a flat include":      {Files: withAction("include: [a.txt]"), Diagnostics: lines{"error app.config.yaml:9: an item of include is no list"}},
		"another language": {
			Files:       withPackages("p: {actions: {a: {function: a.js, runtime: 'python:3'}}}"),
			Diagnostics: lines{"error app.config.yaml:4: App Builder has only Node.js runtimes"},
		},
		"no function": {
			Files: withPackages("p: {actions: {a: {runtime: 'nodejs:22'}}}"), Diagnostics: lines{"error app.config.yaml:4: the action a has no function"},
		},
	})
}

func TestPackages(t *testing.T) {
	twoUnits := func(first, second string) files {
		const unit = "  %s: {runtimeManifest: {packages: {p: %s}}}\n"
		return files{"app.config.yaml": "extensions:\n" + fmt.Sprintf(unit, "x/1", first) + fmt.Sprintf(unit, "y/1", second), "a.js": code}
	}
	testproject.Run(t, cases{
		"the placeholder": {
			Files: withPackages("__APP_PACKAGE__:\n  actions: {a: " + plain + "}}\n  sequences: {s: {actions: __APP_PACKAGE__/a}}"),
			Want:  lines{"package shop-1.2.3", "shop-1.2.3/s sequence [shop-1.2.3/a]"},
		},
		"default": {
			Files: withPackages("default:\n  inputs: {k: 1}\n  actions: {a: " + plain + "}}\n  sequences: {s: {actions: 'a, default/a'}}"),
			Want:  lines{"function a", "s sequence [a a]", "!package"}, Diagnostics: lines{"warning app.config.yaml:5: the default package is no real package"},
		},
		"shared by units": {
			Files: twoUnits("{inputs: {k: 1, l: 1}, public: true, actions: {a: "+plain+"}}}", "{inputs: {k: 2}, actions: {a: "+plain+"}, b: "+plain+"}}}"),
			Want:  lines{"p parameter k=2", "p parameter l=1", "p publish true", "function p/a", "function p/b"},
		},
		"the last action counts": {
			Files: twoUnits("{actions: {a: "+plain+"}}}", "{actions: {a: "+plain+", main: last}}}"),
			Want:  lines{"p/a main last"}, Diagnostics: lines{"warning app.config.yaml:2: the action p/a is declared again"},
		},
		"unless it is less protected": {
			Files:       twoUnits("{actions: {a: "+plain+", web: true, annotations: {require-adobe-auth: true}}}}", "{actions: {a: "+plain+", web: true}}}"),
			Diagnostics: lines{"error app.config.yaml:3: p/a has require-adobe-auth at app.config.yaml:2"},
		},
		"public with variables": {
			Files: withPackage("public: true\ninputs: {k: $K}"), Variables: variables{"K": testproject.Secret},
			Diagnostics: lines{"warning app.config.yaml:6: every account can read"},
		},
		"a binding": {
			Files: withPackage("dependencies: {tools: {location: /whisk.system/utils, inputs: {k: 1}}}"),
			Want:  lines{"tools binds /whisk.system/utils", "tools parameter k=1"},
		},
		"a repository": {
			Files: withPackage("dependencies: {tools: {location: example.com/a/b}}"), Diagnostics: lines{"error app.config.yaml:6: the location of the dependency tools"},
		},
	})
}

func TestSequencesEventsAndAPIs(t *testing.T) {
	testproject.Run(t, cases{
		"the names in a sequence": {
			Files: withPackage("sequences: {s: {actions: 'a, q/b,/q/b , ns/q/b,/ns/q/b', web: raw}}"),
			Want:  lines{"p/s sequence [p/a q/b q/b /ns/q/b /ns/q/b]", "p/s annotation raw-http=true"},
		},
		"an empty sequence":      {Files: withPackage("sequences: {s: {}}"), Diagnostics: lines{"error app.config.yaml:6: the sequence s has no actions"}},
		"a sequence's inputs":    {Files: withPackage("sequences: {s: {actions: [a], inputs: {k: 1}}}"), Diagnostics: lines{"warning app.config.yaml:6: OpenWhisk discards"}},
		"a sequence of its name": {Files: withPackage("sequences: {a: {actions: b}}"), Diagnostics: lines{"error app.config.yaml:6: p/a is both"}},
		"a feed gets decoded inputs": {
			Files:     withPackage("triggers: {t: {feed: /ns/q/feed, inputs: {on: 'true', count: '5', body: $BODY}}}"),
			Variables: variables{"BODY": `{"a": 1}`},
			Want:      lines{`t parameter on="true"`, "t feed on=true", `t feed count="5"`, `t secret feed body={"a":1}`, `t secret parameter body="{\"a\": 1}"`},
		},
		"rules": {
			Files: withPackages("p:\n  actions: {a: " + plain + "}}\n  triggers: {t: {}}\n  rules: {own: {trigger: t, action: a}, stale: {trigger: t, action: old/a}}\n" +
				"q:\n  rules: {other: {trigger: t, action: p/a}}"),
			Want:        lines{"own on t", "own runs p/a", "stale runs p/a", "other runs p/a"},
			Diagnostics: lines{"warning app.config.yaml:7: the rule runs p/a, as the project declares no old/a"},
		},
		"half a rule": {Files: withPackage("rules: {r: {action: a}}"), Diagnostics: lines{"error app.config.yaml:6: the rule r has no trigger"}},
		"a bad base path": {
			Files: withPackage("apis: {n: {'v 1': {x: {a: {method: get}}}}}"), Diagnostics: lines{`error app.config.yaml:6: "/v 1" is no valid base path`},
		},
		"no method": {Files: withPackage("apis: {n: {v1: {x: {a: {}}}}}"), Diagnostics: lines{"error app.config.yaml:6: the route has no valid method"}},
	})

	entities := load(t, withPackage("apis:\n  list: {v1: {pets: {a: {method: get}}}}\n  one: {v1: {'pets/{id}': {a: {method: PUT, response: http}}}}")).Entities()
	api := entities[len(entities)-1]
	require.Equal(t, entity.APIName("/v1"), api.Name)
	var routes lines
	for _, route := range api.Routes() {
		routes = append(routes, fmt.Sprint(route.Method, " ", route.Path, " ", route.Function, " ", route.Response))
	}
	assert.Equal(t, lines{"GET /pets p/a json", "PUT /pets/{id} p/a http"}, routes)
}

func TestProjectName(t *testing.T) {
	assert.Equal(t, "shop", load(t, withAction("")).Name)
	assert.Empty(t, load(t, and(withAction(""), files{"package.json": `{"name": ""}`})).Name)
}

func TestAFileThatSeemsCutOffStopsAPrune(t *testing.T) {
	assert.Empty(t, load(t, withAction("")).Unread())
	assert.Len(t, load(t, and(withPackages("$include: p.yaml"), files{"p.yaml": "p:\n  actions:\n"})).Unread(), 1)
}

func TestNoteAboutWhatAioDeploys(t *testing.T) {
	const whole = "extensions:\n  x/1:\n    operations: {view: [{type: web}]}\n    events: {registrations: {a: {}}}\n" +
		"    runtimeManifest: {database: {auto-provision: true}, packages: {p: {}}}\n"
	testproject.Run(t, cases{
		"one part": {Files: and(withAction(""), files{"web-src/index.html": ""}), Diagnostics: lines{"note web-src: wskctl does not deploy the project's web assets;"}},
		"all": {Files: files{"app.config.yaml": whole, "web-src/index.html": ""}, Diagnostics: lines{
			"note web-src: wskctl does not deploy the project's web assets, event registrations, entry in the extension registry and database; run aio app deploy --no-actions",
		}},
	})
}
