package openserverless_test

import (
	"maps"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/stretchr/testify/require"

	"github.com/wskctl/wskctl/pkg/internal/convert"
	"github.com/wskctl/wskctl/pkg/internal/entity"
	"github.com/wskctl/wskctl/pkg/internal/project"
	"github.com/wskctl/wskctl/pkg/internal/testproject"
)

type (
	files     = testproject.Files
	cases     = map[string]testproject.Case
	lines     = []string
	variables = map[string]string
)

// run makes each case a project of this format, whatever its other files say.
func run(t *testing.T, all cases) {
	t.Helper()
	for intent, c := range all {
		marked := files{"package.json": `{"openserverless": {}}`}
		maps.Copy(marked, c.Files)
		c.Files = marked
		c.Diagnostics = append(lines{"note packages: read as an OpenServerless project"}, c.Diagnostics...)
		all[intent] = c
	}
	testproject.Run(t, all)
}

// flagged has the function p/f.
func flagged(flags string) files { return files{"packages/p/f.py": flags + "\ndef main(args): pass\n"} }

func TestFlags(t *testing.T) {
	const at = "error packages/p/f.py:"
	run(t, cases{
		"without any, a function is private": {Files: flagged(""), Want: lines{"p adopt true", "p/f adopt true", "p/f runtime python:default", "p/f family python", "!p/f annotation web"}},
		"long, short and several on a line": {
			Files: flagged("#--kind=python:3.12 --main run\n# --web raw\n#-t 5000 -m 512 -l 2 -c 3 # why\n//-a note 'two words'"),
			Want:  lines{"p/f runtime python:3.12", "p/f main run", "p/f annotation raw-http=true", "p/f timeout 5000", "p/f memory 512", "p/f logs 2", "p/f concurrency 3", `p/f annotation note="two words"`},
		},
		"other comments are none": {Files: flagged("# -*- coding: utf-8 -*-\n#-----\n# - item\n#-- title\n  #--web true\n# -1 is all"), Want: lines{"!p/f annotation web"}},
		"values are JSON where they can be": {
			Files: flagged(`#-p a 1 -p b '{"c": "$D"}' -p e http://h/?x=1&y=* -p f "" -p g \$H`),
			Want:  lines{"p/f parameter a=1", `p/f parameter b={"c":"$D"}`, `p/f parameter e="http://h/?x=1&y=*"`, `p/f parameter f=""`, `p/f parameter g="$H"`},
		},
		"variables are secret, and never split": {
			Files:     flagged(`#-p a $A -p b "${N}" -p c x$N -p d ${U:-5} -p e "{\"k\": \"$A\"}" --timeout=$N`),
			Variables: variables{"A": `it's "a" --web true`, "N": "6379"},
			Want: lines{
				`p/f secret parameter a="it's \"a\" --web true"`, "p/f secret parameter b=6379", `p/f secret parameter c="x6379"`, "p/f secret parameter d=5",
				`p/f secret parameter e={"k":"it's \"a\" --web true"}`, "p/f timeout 6379", "!p/f annotation web",
			},
		},
		"the environment, then packages/.env, then .env": {
			Files:     files{"packages/p/f.js": "//-p a $A -p b $B -p c $C", "packages/.env": "A=inner\nB=inner", ".env": "B=outer\nC=outer"},
			Variables: variables{"A": "shell"},
			Want:      lines{`p/f secret parameter a="shell"`, `p/f secret parameter b="inner"`, `p/f secret parameter c="outer"`},
		},
		"all that are unset, and nothing that follows": {
			Files:       flagged("#--kind $K\n#-p a $A --web $W\n#--web-secure $S -t $T"),
			Diagnostics: lines{at + "1: variables are not set: A (packages/p/f.py:2), K (packages/p/f.py:1), S (packages/p/f.py:3), T (packages/p/f.py:3), W (packages/p/f.py:2);"},
		},
		"validating needs no values": {Files: flagged("#-p a $A --web true --web-secure $S"), Mode: convert.Offline, Want: lines{"p/f secret parameter a="}},
		"a file of values":           {Files: files{"packages/p/f.js": "//-P a.json", "a.json": `{"a": [1]}`}, Want: lines{"p/f parameter a=[1]"}},
		"a secret for the web":       {Files: flagged("#--web yes --web-secure hunter2"), Want: lines{`p/f secret annotation require-whisk-auth="hunter2"`}},
		"--web beats its annotation": {Files: flagged("#--web false -a web-export true"), Want: lines{"!p/f annotation web"}},
		"an image":                   {Files: flagged("#--docker me/image"), Want: lines{"p/f runtime blackbox", "p/f image me/image"}},
		"which --kind beats":         {Files: flagged("#--kind python:3\n#--docker me/image"), Want: lines{"!p/f image"}, Diagnostics: lines{"warning packages/p/f.py:2: the image is not used"}},
		"what is wrong shows no value": {
			Files: flagged("#--wbe true\n#--web maybe\n#-p a\n#-p a b hunter2\n#-p a 'hunter2\n#-t soon\n#--web-secure true\n#-P gone.json\n#--auth=hunter2"),
			Diagnostics: lines{
				at + `1: the flag --wbe (did you mean "--web"?)`, at + `2: --web cannot be "maybe"`, at + "3: --param lacks a value", at + "4: text follows --param",
				at + "5: a quote is not closed", at + "6: --timeout is no whole number", at + "7: --web-secure true", at + "8: the file gone.json", at + "9: the flag --auth ",
			},
		},
		"a package's flags": {
			Files: files{"packages/p/f.js": "x()", "packages/p.args": "#--shared yes\n--param a $A\n# publishSecrets: true\n"}, Variables: variables{"A": "a"},
			Want: lines{"p publish true", `p secret parameter a="a"`},
		},
		"are not a function's": {Files: files{"packages/p/f.js": "x()", "packages/p.args": "#--web true"}, Diagnostics: lines{"error packages/p.args:1: the flag --web"}},
	})
}

func TestLayout(t *testing.T) {
	run(t, cases{
		"a directory has its flags in its main file": {
			Files: files{"packages/p/f/__main__.py": "#--web true", "packages/p/f/a.py": "#--memory 1", "packages/p/f/.hidden": "", "packages/p/f/requirements.txt": "# none", "packages/p/f/virtualenv/a": "", "packages/p/f.zip": ""},
			Want:  lines{"p/f archive [__main__.py a.py]", "p/f annotation web-export=true", "!p/f memory"},
		},
		"what is no function": {Files: files{"packages/p/docs/a.py": "", "packages/p/a.md": "", "packages/p/__init__.py": ""}, Want: lines{"!function", "!package"}},
		"the main file tells the runtime, whatever else is wrong": {
			Files: files{"packages/p/f/index.js": "//--kind ' ' --web maybe"}, Want: lines{"p/f runtime nodejs:default"}, Diagnostics: lines{"error packages/p/f/index.js:1: --web cannot"},
		},
		"a name ends at its dot":    {Files: files{"packages/p/f.JS": "x()", "packages/p/f.test.js": "x()"}, Diagnostics: lines{"error packages/p/f.test.js: packages/p/f.JS is also the function f"}},
		"Go needs no build":         {Files: files{"packages/p/f/go.mod": "", "packages/p/f/a.go": ""}, Want: lines{"p/f archive [a.go go.mod]", "p/f runtime go:default"}},
		"a library is skipped":      {Files: files{"packages/ui/package.json": "{}", "packages/ui/index.js": "x()"}, Want: lines{"!function"}, Diagnostics: lines{"note packages/ui: skipped"}},
		"static files are not sent": {Files: files{"packages/p/f.js": "x()", "web/index.html": ""}, Diagnostics: lines{"note web: static files"}},
		"dependencies": {
			Files: files{
				"packages/p/js/index.js": "main()", "packages/p/js/package.json": "{}", "packages/p/php/index.php": "main()", "packages/p/php/composer.json": "{}",
				"packages/p/py/__main__.py": "main()", "packages/p/py/requirements.txt": "six",
			},
			Want: lines{
				"p/js build npm install --no-package-lock", "p/php build composer install --no-dev --no-interaction",
				"p/py build rm -rf __pycache__/site-packages && python3 -m pip install --no-compile --upgrade -r requirements.txt --target __pycache__/site-packages",
			},
		},
		"other globs": {
			Files: files{"package.json": `{"openserverless": {"singles": ["./packages/p/*.rb"]}}`, "packages/p/f.rb": "#--kind ruby:default", "packages/p/g.js": "x()"},
			Want:  lines{"p/f runtime ruby:default", "!function p/g"},
		},
		"that cannot be read": {Files: files{"package.json": "{\n" + `"openserverless": {"mains": 1}}`, "packages/p/f.js": "x()"}, Diagnostics: lines{"error package.json:2: openserverless has a setting"}},
		"manifests come last, in order": {
			Files: files{
				"packages/p/f.js": "//-p gone $UNSET", "packages/p/g.js": "//--web true", "packages/p.args": "#-p a 1 -p b 1", "packages/.env": "C=c",
				"packages/1.yaml":   "packages:\n  p:\n    inputs: {b: 2, c: $C}\n    actions:\n      f: {function: p/f.js, main: run}",
				"packages/p/2.yaml": "packages:\n  p:\n    sequences:\n      s: {actions: 'f, g'}",
			},
			Want: lines{"p parameter a=1", "p parameter b=2", `p secret parameter c="c"`, "p/f main run", "!p/f secret", "p/g annotation web-export=true", "p/s sequence [p/f p/g]"},
		},
	})
}

func FuzzProject(f *testing.F) {
	f.Add("#--web true --web-secure $A\n#-p a \"[\\\"$A\\\"]\" -a b '1'\n//--kind=${U:-go:1} -t $N -P a.json", "#--shared yes\n-p a $U", `{"openserverless": {"mains": ["**/*.py"]}}`)
	f.Add("#--docker a --native --main $U -a exec 1 -a final false", "", `{"openserverless": {}}`)
	f.Fuzz(func(t *testing.T, source, args, settings string) {
		if strings.Contains(source+args, "spec.") {
			return // what is quoted could pass for our own words
		}
		c := testproject.Case{Variables: variables{"A": "a", "N": "1000"}, Files: files{
			"package.json": settings, "a.json": `{"a": 1}`, "packages/p.args": args, "packages/p/f.py": source, "packages/p/g/__main__.py": source,
		}}
		for _, diagnostic := range project.Load(t.Context(), c.Options()).Diagnostics().Errors() {
			require.NotEmpty(t, diagnostic.Position.File, diagnostic.String())
			require.Contains(t, diagnostic.Message(), "; ")
			require.NotContains(t, diagnostic.Message(), "spec.")
		}
	})
}

// FuzzFlags shows that any text can be passed, in quotes or in a variable.
func FuzzFlags(f *testing.F) {
	for _, seed := range []string{`a "b" 'c' \d $E ${F} # g`, "--web true", " "} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		if !utf8.ValidString(text) || strings.ContainsAny(text, "\x00\r\n") {
			return
		}
		text = "<" + text // which is no JSON
		single := strings.ReplaceAll(text, `'`, `'\''`)
		double := strings.NewReplacer(`\`, `\\`, `"`, `\"`, `$`, `\$`).Replace(text)
		c := testproject.Case{Files: flagged("#--web true\n#-p a '" + single + `' -p b "` + double + `" -p c $V`), Variables: variables{"V": text}}
		p := project.Load(t.Context(), c.Options())
		require.Empty(t, p.Diagnostics().Errors())
		want := entity.String(text)
		require.Equal(t, entity.Values{"a": {JSON: want}, "b": {JSON: want}, "c": {JSON: want, Secret: true}}, testproject.WithoutSources(p.Entities()[1].Parameters))
	})
}
