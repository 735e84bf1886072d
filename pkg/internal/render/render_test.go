package render_test

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"math/rand/v2"
	"os"
	"path"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/wskctl/wskctl/pkg/apis/v1alpha1"
	"github.com/wskctl/wskctl/pkg/internal/convert"
	"github.com/wskctl/wskctl/pkg/internal/project"
	"github.com/wskctl/wskctl/pkg/internal/render"
)

// files is a project's directory.
type files map[string]string

func (f files) options() project.Options {
	fsys := fstest.MapFS{}
	for name, text := range f {
		fsys[name] = &fstest.MapFile{Data: []byte(text)}
	}
	return project.Options{FS: fsys, WorkDir: ".", Paths: []string{"."}}
}

func declare(kind, metadata, spec string) string {
	return fmt.Sprintf("---\n{apiVersion: wskctl.dev/v1alpha1, kind: %s, metadata: {%s}, spec: {%s}}\n", kind, metadata, spec)
}

// noise does not compress.
func noise(size int) string {
	data := make([]byte, size)
	_, _ = rand.NewChaCha8([32]byte{}).Read(data) // it cannot fail
	return string(data)
}

func TestEveryExampleKeepsItsDigests(t *testing.T) {
	examples := os.DirFS("../../../examples")
	rendered := 0
	directories, err := fs.Glob(examples, "*")
	require.NoError(t, err)
	for _, directory := range directories {
		if directory == "builds" || directory == "library" || directory == "orders" || directory == "invoices" {
			continue // they download their dependencies
		}
		if directory == "app-builder" {
			continue // render states provide-api-key, which this format leaves to the server
		}
		projects, err := fs.Glob(examples, path.Join(directory, "overlays", "*"))
		require.NoError(t, err)
		if len(projects) == 0 {
			projects = []string{directory}
		}
		for _, name := range projects {
			t.Run(name, func(t *testing.T) {
				_, c := renderFaithfully(t, project.Options{FS: examples, WorkDir: ".", Paths: []string{name}})
				rendered += len(c.resources)
			})
		}
	}
	assert.Greater(t, rendered, 20)
}

func TestCodeGoesWhereItFits(t *testing.T) {
	const inline, configMap, artifact = "inline", "a ConfigMap", "an artifact"
	for intent, c := range map[string]struct{ file, contents, want string }{
		"CRLF, tabs and trailing spaces": {"src/f.js", "\t// é \r\n\r\nmain()  \r\n\r\n", inline},
		"two byte order marks":           {"src/f.js", "\uFEFF\uFEFF// a\n", inline},
		"UTF-16":                         {"src/f.js", "\xff\xfe/\x00/\x00a\x00", inline},
		"a binary that is no zip":        {"src/exec", "\x7fELF\x00\xff", configMap},
		"a directory":                    {"src", noise(170 << 10), configMap},
		"a larger directory":             {"src", noise(200 << 10), artifact},
		"long text":                      {"src/f.js", strings.Repeat("// a\r\n", 100_000), artifact},
		"text that kubectl escapes":      {"src/f.js", strings.Repeat("<", 50_000), artifact},
	} {
		t.Run(intent, func(t *testing.T) {
			f := files{"f.yaml": declare("Function", "name: f", "runtime: nodejs, code: {path: "+c.file+"}")}
			f[c.file] = c.contents
			if c.file == "src" {
				f["src/index.js"] = c.contents
				delete(f, "src")
			}
			_, applied := renderFaithfully(t, f.options())
			code := applied.resources[0].(*v1alpha1.Function).Spec.Code
			assert.True(t, map[string]bool{inline: code.Inline != "", configMap: code.ConfigMapRef != nil, artifact: code.URL != ""}[c.want])
		})
	}
}

func TestNamesAreValidUniqueAndStable(t *testing.T) {
	declarations := []string{
		declare("Function", "name: list", "package: a, image: i"),
		declare("Function", "name: list", "package: b, image: i"),
		declare("Function", "name: a.list", "image: i"),
		declare("Function", "name: list", "image: i"),
		declare("Function", "name: List", "image: i"),
		declare("Function", "name: _", "image: i"),
		declare("Function", "name: "+strings.Repeat("x", 255), "image: i"),
		declare("Function", "name: mine", "name: My Function, image: i"),
	}
	var all []string
	for _, declaration := range declarations {
		_, alone := renderFaithfully(t, files{"a.yaml": declaration}.options())
		all = append(all, alone.resources[0].GetName())
		assert.Empty(t, validation.IsDNS1123Subdomain(alone.resources[0].GetName()))
	}
	assert.Subset(t, all, []string{"a.list", "b.list", "list", "mine", "list-6f202f54a7"})

	output, together := renderFaithfully(t, files{"a.yaml": strings.Join(declarations, "")}.options())
	var names []string
	for _, object := range together.resources {
		names = append(names, object.GetName())
	}
	assert.ElementsMatch(t, all, names)

	again, _ := renderFaithfully(t, files{"a.yaml": string(output.YAML)}.options())
	assert.Equal(t, string(output.YAML), string(again.YAML), "rendering twice must change nothing")
}

func TestWhatIsKeptAndWhatIsNot(t *testing.T) {
	output, c := renderFaithfully(t, files{"a.yaml": declare("Trigger", `name: t, namespace: ns, uid: "1", annotations: {a: b}`,
		`suspend: true, adoptFrom: old, connectionRef: {name: c}, parameters: {"on": "NO", price: "${x}"},
		parametersFrom: [{secretRef: {name: s}, key: k}, {configMapRef: {name: c}}]`) + `---
{apiVersion: v1, kind: Secret, metadata: {name: s}, stringData: {k: hunter2}}
---
{apiVersion: v1, kind: ConfigMap, metadata: {name: c}, data: {a: "010"}}
`}.options())
	trigger := c.resources[0].(*v1alpha1.Trigger)
	assert.Equal(t, v1alpha1.OperatorSpec{Suspend: true, AdoptFrom: "old", ConnectionRef: &v1alpha1.LocalReference{Name: "c"}}, trigger.Spec.OperatorSpec)
	assert.Equal(t, map[string]string{"a": "b", "kustomize.toolkit.fluxcd.io/substitute": "disabled"}, trigger.Annotations)
	assert.Equal(t, "ns", trigger.Namespace)
	assert.Empty(t, trigger.UID)
	require.Len(t, output.Diagnostics, 1)
	assert.Contains(t, output.Diagnostics[0].Message(), `the cluster must have Secret "s" (keys: k)`)
}

func TestDiagnostics(t *testing.T) {
	usesC := declare("Trigger", "name: t", "parametersFrom: [{configMapRef: {name: c}}]")
	const broken = "---\n{apiVersion: v1, kind: ConfigMap, metadata: {name: c}, data: {a: 1}}"
	for want, text := range map[string]string{
		"error a.yaml:2: the code of function f is too large":       declare("Function", "name: f", "runtime: nodejs, code: {inline: "+strings.Repeat("a; ", 100_000)+"}"),
		"error a.yaml:4: in a cluster, this Package and the one at": declare("Package", "name: p", "name: a") + declare("Package", "name: p", "name: b"),
		"error a.yaml:2: Kubernetes would refuse metadata.labels":   declare("Package", "name: p, labels: {a: b c}", ""),
		`Kubernetes would refuse the name of Secret "S"`:            declare("Package", "name: p", "envFrom: [{secretRef: {name: S}}]"),
		"error a.yaml:4: data.a must be a string":                   usesC + broken,
		"note a.yaml:2: left out a ConfigMap":                       broken,
		`note the cluster must have ConfigMap "c"`:                  usesC,
		"warning a.yaml:2: the password of function f":              declare("Function", "name: f", "image: i, web: true, webAuth: {value: p}"),
		"warning a.yaml:2: the Package holds an integer beyond":     declare("Package", "name: p", "parameters: {a: 12345678901234567890123}"),
		"warning a.yaml:2: the Package is too large":                declare("Package", "name: p", "env: {A: "+strings.Repeat("a", 300_000)+"}"),
	} {
		t.Run(want, func(t *testing.T) {
			output := render.Render(t.Context(), load(t, files{"a.yaml": text}.options(), convert.ForRender), render.Options{Project: "app"})
			require.NotEmpty(t, output.Diagnostics)
			assert.Contains(t, output.Diagnostics[0].Severity.String()+" "+output.Diagnostics[0].String(), want)
			if len(output.Diagnostics.Errors()) > 0 {
				assert.Empty(t, output.YAML)
			}
		})
	}
}

func TestAFailedArtifactLeavesNone(t *testing.T) {
	dir := t.TempDir()
	err := render.SaveArtifacts(t.Context(), dir, []render.Artifact{
		{Name: "a", Write: func(context.Context, io.Writer) error { return nil }},
		{Name: "b", Write: func(context.Context, io.Writer) error { return errors.New("changed") }},
	})
	require.ErrorContains(t, err, "writing b: changed")
	left, err := os.ReadDir(dir)
	require.NoError(t, err)
	assert.Empty(t, left)
}
