package project_test

import (
	"fmt"
	"io/fs"
	"maps"
	"os"
	"os/exec"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/wskctl/wskctl/pkg/internal/convert"
	"github.com/wskctl/wskctl/pkg/internal/entity"
	"github.com/wskctl/wskctl/pkg/internal/project"
	"github.com/wskctl/wskctl/pkg/internal/testproject"
)

const (
	functionHeader   = "apiVersion: wskctl.dev/v1alpha1\nkind: Function\nmetadata: {name: f}\n"
	onBase           = "resources: [../base]\n"
	withPatch        = onBase + "patches: [{path: patch.yaml}]\n"
	withOperations   = onBase + "patches: [{path: patch.yaml, target: {kind: Function}}]\n"
	theKustomization = "prod/kustomization.yaml"
	thePatch         = "prod/patch.yaml"
	theBase          = "base/f.yaml"
)

// overlay holds the files that a test adds to a base with one function.
type overlay map[string]string

func (o overlay) options() project.Options {
	all := overlay{
		"base/kustomization.yaml": "resources: [f.yaml]",
		"base/f.js":               "// base",
		theBase: functionHeader + `spec:
  code: {path: f.js}
  parameters: {kept: "NO", big: 12345678901234567890123, date: 2026-01-01, list: [null, "", {}], changed: "1"}
  limits:
    memory: 128Mi
`,
	}
	maps.Copy(all, o)
	files := fstest.MapFS{}
	for name, text := range all {
		files[name] = &fstest.MapFile{Data: []byte(text)}
		if target, isLink := strings.CutPrefix(text, "-> "); isLink {
			files[name] = &fstest.MapFile{Data: []byte(target), Mode: fs.ModeSymlink}
		}
	}
	return project.Options{FS: files, WorkDir: ".", Paths: []string{"prod"}}
}

func (o overlay) function(t *testing.T) *entity.Entity {
	t.Helper()
	p := project.Load(t.Context(), o.options())
	assertProblems(t, p)
	require.Len(t, p.Entities(), 1)
	return p.Entities()[0]
}

func TestAPatchKeepsTheOtherParameters(t *testing.T) {
	merge := functionHeader + "spec: {parameters: {changed: 2}}"
	operations := "- {op: replace, path: /spec/parameters/changed, value: 2}\n- {op: add, path: /metadata/annotations, value: {a: b}}"
	for intent, o := range map[string]overlay{
		"a merge patch":      {theKustomization: withPatch, thePatch: merge},
		"one with a target":  {theKustomization: withOperations, thePatch: merge},
		"a JSON patch":       {theKustomization: withOperations, thePatch: operations},
		"a BOM and CRLF":     {theKustomization: "\uFEFF" + withPatch, thePatch: "\uFEFF" + strings.ReplaceAll(merge, "\n", "\r\n")},
		"UTF-16":             {theKustomization: withPatch, thePatch: strings.Join(strings.Split(merge, ""), "\x00") + "\x00"},
		"a component":        {theKustomization: onBase + "components: [../c]", "c/Kustomization": "kind: Component\npatches: [{path: p.yaml}]", "c/p.yaml": merge},
		"a deprecated merge": {theKustomization: "bases: [../base]\ncommonLabels: {a: b}\nimageTags: []\nvars: []\npatchesStrategicMerge: [patch.yaml]", thePatch: merge},
		"a deprecated RFC":   {theKustomization: onBase + "patchesJson6902: [{path: patch.yaml, target: {name: f}}]", thePatch: operations},
		"others' oddities":   {theKustomization: "resources: [../base, pod.yaml]\npatches: [{path: patch.yaml}]", thePatch: merge, "prod/pod.yaml": "{apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {mode: 0644, on: yes}}"},
	} {
		t.Run(intent, func(t *testing.T) {
			f := o.function(t)
			assert.Equal(t, entity.Values{
				"kept": {JSON: `"NO"`}, "big": {JSON: "12345678901234567890123"}, "date": {JSON: `"2026-01-01"`}, "changed": {JSON: "2"},
				"list": {JSON: `[null,"",{}]`},
			}, f.Parameters)
			assert.Equal(t, "// base", f.Exec.Code.Text)
			assert.Equal(t, "base/f.yaml:8", f.Origin.At("spec.limits.memory").String())
		})
	}
}

// Kustomize writes to the process's stderr, so only a process can show that it is quiet.
func TestKustomizePrintsNothing(t *testing.T) {
	cmd := exec.CommandContext(t.Context(), os.Args[0], "-test.run=^TestAPatchKeepsTheOtherParameters$")
	var stderr strings.Builder
	cmd.Stderr = &stderr
	require.NoError(t, cmd.Run())
	assert.Empty(t, stderr.String())
}

func TestAPathIsRelativeToTheFileThatSetsIt(t *testing.T) {
	for intent, o := range map[string]overlay{
		"a merge patch": {theKustomization: withPatch, thePatch: functionHeader + "spec: {code: {path: f.js}}", "prod/f.js": "// prod"},
		"a JSON patch in a subdirectory": {
			theKustomization: onBase + "patches: [{path: p/p.yaml, target: {name: f}}]",
			"prod/p/p.yaml":  "[{op: replace, path: /spec/code/path, value: f.js}]", "prod/p/f.js": "// prod",
		},
		"an inline patch": {theKustomization: onBase + `patches: [{target: {name: f}, patch: "[{op: add, path: /spec/code, value: {path: f.js}}]"}]`, "prod/f.js": "// prod"},
	} {
		t.Run(intent, func(t *testing.T) { assert.Equal(t, "// prod", o.function(t).Exec.Code.Text) })
	}

	t.Run("and an include to its own", func(t *testing.T) {
		const spec = "spec: {runtime: nodejs, code: {path: %s, include: [lib.js]}}"
		files := overlay{theBase: functionHeader + fmt.Sprintf(spec, "../prod/src"), "base/lib.js": "// lib", "prod/src/index.js": "// prod", theKustomization: onBase}
		want := files.function(t).Exec.Code.Digest
		maps.Copy(files, overlay{theBase: functionHeader + fmt.Sprintf(spec, "gone"), theKustomization: withPatch, thePatch: functionHeader + "spec: {code: {path: src}}"})
		assert.Equal(t, want, files.function(t).Exec.Code.Digest)
	})
}

func TestGeneratedValues(t *testing.T) {
	files := overlay{
		theBase:                   functionHeader + "spec: {name: f, runtime: r, code: {path: .}, parametersFrom: [{secretRef: {name: s}}, {configMapRef: {name: c}}]}",
		"base/kustomization.yaml": "resources: [f.yaml]\nsecretGenerator: [{name: s, envs: [s.txt]}]\nconfigMapGenerator: [{name: c, literals: [a=NO, b=base]}]",
		"base/s.txt":              "\uFEFF# comment\r\ntoken=\"hunter2\"\r\n",
		theKustomization:          onBase + "namePrefix: p-\nnamespace: prod\nconfigMapGenerator: [{name: c, behavior: merge, literals: ['b=\"007\"'], files: [c=c.txt]}]",
		"prod/c.txt":              " a\r\nb",
	}
	f := files.function(t)
	assert.Equal(t, entity.Values{"token": {JSON: `"\"hunter2\""`, Secret: true}, "a": {JSON: `"NO"`}, "b": {JSON: `"007"`}, "c": {JSON: `" a\r\nb"`}}, testproject.WithoutSources(f.Parameters))

	files["base/s.txt"] = "token=other"
	assert.Equal(t, f.Exec.Code.Digest, files.function(t).Exec.Code.Digest, "the Secret's file must stay out of the archive")

	options := files.options()
	delete(options.FS.(fstest.MapFS), "base/s.txt")
	assertProblems(t, project.Load(t.Context(), options), "error base/kustomization.yaml:2: the path \"s.txt\" cannot be read")
	options.Mode = convert.Offline
	assertProblems(t, project.Load(t.Context(), options))
}

func TestProblemsInAnOverlay(t *testing.T) {
	const secret = "apiVersion: v1\nkind: Secret\nmetadata: {name: s}\nstringData: {a: hunter2}\n"
	usesSecret := functionHeader + "spec: {code: {path: f.js}, envFrom: [{secretRef: {name: s}}]}"
	diamonds := overlay{theKustomization: "resources: [../d0]", "d30/kustomization.yaml": onBase}
	for i := range 30 {
		diamonds[fmt.Sprintf("d%d/kustomization.yaml", i)] = fmt.Sprintf("resources: [../d%d, ../d%[1]d]", i+1)
	}
	var many, keys strings.Builder
	for i := range 2001 {
		fmt.Fprintf(&many, "---\n{kind: Pod, metadata: {name: p%d}}\n", i)
		fmt.Fprintf(&keys, "k%d: v,", i)
	}
	for want, o := range map[string]overlay{
		`error base/f.yaml:4: unknown field "wep"`:              {theKustomization: withPatch, thePatch: functionHeader + "spec: {main: m}", theBase: functionHeader + "spec: {code: {path: f.js}, wep: true}"},
		`error prod/patch.yaml:6: unknown field "memroy"`:       {theKustomization: withPatch, thePatch: functionHeader + "spec:\n  limits:\n    memroy: 1Gi"},
		"error prod/patch.yaml:4: spec.code.path: prod/x.js":    {theKustomization: withPatch, thePatch: functionHeader + "spec: {code: {path: x.js}}"},
		"error prod/patch.yaml:4: spec.parameters.a is a word":  {theKustomization: withPatch, thePatch: functionHeader + "spec: {parameters: {a: NO}}"},
		"error base/f.yaml:4: spec.parameters.a is a word":      {theKustomization: withOperations, thePatch: "[{op: add, path: /spec/main, value: m}]", theBase: functionHeader + "spec: {code: {path: f.js}, parameters: {a: NO}}"},
		`error prod/patch.yaml:4: spec has the key "web" twice`: {theKustomization: withPatch, thePatch: functionHeader + "spec: {web: true, web: false}"},
		"error prod/kustomization.yaml:6: spec.parameters.a is a number with a leading zero": {
			theKustomization: onBase + "patches:\n- target: {name: f}\n  patch: |\n    - op: add\n      value: 0644\n      path: /spec/parameters/a\n",
		},
		"error prod/patch.yaml:1: the items of spec.code.include come from": {
			theKustomization: withOperations, thePatch: "[{op: add, path: /spec/code/include/-, value: f.js}]", theBase: functionHeader + "spec: {runtime: r, code: {path: f.js, include: [f.js]}}",
		},
		"error prod/patch.yaml:1: invalid YAML":                                           {theKustomization: withPatch, thePatch: "a: [hunter2"},
		"error prod/patch.yaml:1: the patch matches no resource":                          {theKustomization: withPatch, thePatch: secret},
		"error prod/patch.yaml:1: a path of the patch does not":                           {theKustomization: withOperations, thePatch: "[{op: add, path: /spec/env/A, value: hunter2}]"},
		"error prod/patch.yaml:1: a test of the patch fails":                              {theKustomization: withOperations, thePatch: "[{op: test, path: /kind, value: hunter2}]"},
		"error prod/patch.yaml:1: a field is a map, a list":                               {theKustomization: withPatch, thePatch: functionHeader + "spec: {limits: [hunter2]}"},
		"error prod/patch.yaml:1: copy is not supported":                                  {theKustomization: withOperations, thePatch: "[{op: copy, from: /spec, path: /spec/a}]"},
		"error prod/patch.yaml:1: a JSON patch needs a target":                            {theKustomization: withPatch, thePatch: "[]"},
		"warning prod/patch.yaml:1: the patch changes nothing":                            {theKustomization: onBase + "patches: [{path: patch.yaml, target: {name: g}}]", thePatch: "[]"},
		`warning base/f.yaml:3: kustomize renames "f" to "p-f"`:                           {theKustomization: onBase + "namePrefix: p-"},
		"error prod/s.yaml:6: another resource has this kind":                             {theKustomization: "resources: [s.yaml]", "prod/s.yaml": secret + "---\n" + secret},
		"error prod/s.yaml:5: a key is empty":                                             {theKustomization: "resources: [s.yaml]\nsecretGenerator: [{name: s, behavior: merge}]", "prod/s.yaml": secret + `data: {"": eA==}`},
		`error prod/s.yaml:1: Secret "s" is encrypted with SOPS`:                          {theKustomization: "resources: [../base, s.yaml]\nsecretGenerator: [{name: s, behavior: merge}]", "prod/s.yaml": secret + "sops: {a: b}", theBase: usesSecret},
		"error prod/s.env:1: the value is encrypted with SOPS":                            {theKustomization: onBase + "secretGenerator: [{name: s, envs: [s.env]}]", "prod/s.env": "a=ENC[AES256_GCM,data:x]", theBase: usesSecret},
		"error prod/kustomization.yaml:2: this is no assignment":                          {theKustomization: onBase + "secretGenerator: [{name: s, literals: [hunter2]}]", theBase: usesSecret},
		"error prod/kustomization.yaml:2: there is nothing of this":                       {theKustomization: onBase + "secretGenerator: [{name: s, behavior: merge, literals: [a=hunter2]}]"},
		`error prod/kustomization.yaml:1: unknown field "resource"`:                       {theKustomization: "resource: [../base]"},
		"error prod/kustomization.yaml:1: remote bases":                                   {theKustomization: "resources: ['https://u:hunter2@git.invalid/a.yaml']"},
		"error prod/kustomization.yaml:2: remote bases":                                   {theKustomization: onBase + "components: ['git@git.invalid:a/b']"},
		"error prod/kustomization.yaml:2: transformers is not":                            {theKustomization: onBase + "transformers: [exec.yaml]"},
		"error prod/kustomization.yaml:2: helmCharts is not":                              {theKustomization: onBase + "helmCharts: [{name: a}]"},
		"error prod/kustomization.yaml:2: replacements is not":                            {theKustomization: onBase + "replacements: [{path: r.yaml}]"},
		"error prod/kustomization.yaml:2: create is not":                                  {theKustomization: onBase + "labels: [{pairs: {a: b}, fields: [{path: a/b, create: true}]}]"},
		"error prod/kustomization.yaml:1: the path \"../../etc\" cannot be read: outside": {theKustomization: "resources: [../../etc]"},
		"error prod/kustomization.yaml:1: base/f.yaml is outside":                         {theKustomization: "resources: [link.yaml]", "prod/link.yaml": "-> ../base/f.yaml"},
		"error base/kustomization.yaml:1: prod holds a kustomization that builds on it":   {theKustomization: onBase, "base/kustomization.yaml": "resources: [../prod]"},
		"error prod: prod has 2 kustomization files":                                      {theKustomization: onBase, "prod/Kustomization": onBase},
		"more than 100 kustomizations":                                                    diamonds,
		"more than 2000 keys":                                                             {theKustomization: withPatch, thePatch: functionHeader + "spec: {env: {" + keys.String() + "}}"},
		"more than 2000 resources":                                                        {theKustomization: "resources: [s.yaml]", "prod/s.yaml": many.String()},
		"error prod/patch.yaml:1: with this, the build may come to more than 500000 values": {
			theKustomization: "resources: [s.yaml]\npatches: [{path: patch.yaml, target: {kind: Pod}}]", "prod/s.yaml": many.String()[:strings.LastIndex(many.String(), "---")],
			thePatch: functionHeader + "spec: [" + strings.Repeat("0,", 1000) + "]",
		},
		"name the one to use (prod/eu, prod/us), or": {
			"prod/base/kustomization.yaml": "resources: [f.yaml]", "prod/c/kustomization.yaml": "kind: Component",
			"prod/eu/kustomization.yaml": onBase, "prod/us/kustomization.yaml": onBase,
			"prod/z/f.yaml": functionHeader + "spec: {runtime: r, code: {path: ../code}}", "prod/code/kustomization.yaml": "a: 1",
		},
	} {
		t.Run(want, func(t *testing.T) {
			diags := project.Load(t.Context(), o.options()).Diagnostics()
			require.Len(t, diags, 1)
			assert.Contains(t, diags[0].Severity.String()+" "+diags[0].String(), want)
			assert.NotContains(t, diags[0].String(), "hunter2")
		})
	}
}

func TestAnOverlaysName(t *testing.T) {
	options := overlay{theKustomization: onBase}.options()
	options.Paths = []string{theKustomization, "prod"}
	p := project.Load(t.Context(), options)
	assertProblems(t, p)
	assert.Equal(t, []string{"", "prod"}, []string{p.Name, p.Directory})

	p = project.Load(t.Context(), overlay{theKustomization: onBase + "labels: [{pairs: {wskctl.dev/project: shop}}]"}.options())
	assert.Equal(t, "shop", p.Name)
}
