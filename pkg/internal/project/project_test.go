package project_test

import (
	"archive/zip"
	"bytes"
	"context"
	"crypto/sha256"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"sync/atomic"
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/unicode"

	"github.com/wskctl/wskctl/pkg/internal/convert"
	"github.com/wskctl/wskctl/pkg/internal/entity"
	"github.com/wskctl/wskctl/pkg/internal/project"
	"github.com/wskctl/wskctl/pkg/internal/source"
	"github.com/wskctl/wskctl/pkg/internal/testproject"
)

const shop = `apiVersion: wskctl.dev/v1alpha1
kind: Rule
metadata: {name: settle}
spec: {trigger: hourly, function: shop/checkout}
---
apiVersion: wskctl.dev/v1alpha1
kind: Function
metadata: {name: checkout}
spec:
  package: shop
  runtime: nodejs:20
  code:
    inline: |
      function main() {
        return {price: "5 €"}
      }
  parametersFrom:
    - {secretRef: {name: payments}, key: token}
---
apiVersion: wskctl.dev/v1alpha1
kind: Trigger
metadata: {name: hourly}
---
apiVersion: wskctl.dev/v1alpha1
kind: Package
metadata:
  name: shop
  labels: {wskctl.dev/project: web-shop}
`

// files are by their paths from the working directory.
type files map[string]string

// options load the directory app.
func (f files) options() project.Options {
	fsys := fstest.MapFS{}
	for name, contents := range f {
		fsys["home/"+name] = &fstest.MapFile{Data: []byte(contents)}
	}
	return project.Options{FS: fsys, WorkDir: "home", Paths: []string{"home/app"}}
}

// declare writes a resource on one line, and ends the document on the next.
func declare(kind, metadata, spec string) string {
	return fmt.Sprintf("{apiVersion: wskctl.dev/v1alpha1, kind: %s, metadata: {%s}, spec: {%s}}\n---\n", kind, metadata, spec)
}

func load(t *testing.T, o project.Options) *project.Project {
	t.Helper()
	p := project.Load(t.Context(), o)
	t.Cleanup(func() { assert.NoError(t, p.Close()) })
	return p
}

func names(p *project.Project) []string {
	var names []string
	for _, e := range p.Entities() {
		names = append(names, e.String())
	}
	return names
}

func assertProblems(t *testing.T, p *project.Project, want ...string) {
	t.Helper()
	require.Len(t, p.Diagnostics(), len(want))
	for i, diagnostic := range p.Diagnostics() {
		assert.Contains(t, diagnostic.Severity.String()+" "+diagnostic.String(), want[i])
		assert.NotContains(t, diagnostic.Message(), "hunter2")
	}
}

func TestFilesAsPeopleSaveThem(t *testing.T) {
	utf16 := func(order unicode.Endianness, mark unicode.BOMPolicy) func(string) string {
		return func(text string) string {
			encoded, err := unicode.UTF16(order, mark).NewEncoder().String(text)
			require.NoError(t, err)
			return encoded
		}
	}
	for intent, save := range map[string]func(string) string{
		"clean":                  func(text string) string { return text },
		"with a byte order mark": func(text string) string { return "\uFEFF" + text },
		"with CRLF":              strings.NewReplacer("\n", "\r\n").Replace,
		"as UTF-16":              utf16(unicode.LittleEndian, unicode.UseBOM),
		"as unmarked UTF-16":     utf16(unicode.BigEndian, unicode.IgnoreBOM),
		"without a last newline": strings.TrimSpace,
	} {
		t.Run(intent, func(t *testing.T) {
			p := load(t, files{"app/shop.YML": save(shop), "app/.env": save("# keys\nPAYMENTS_TOKEN=\"a$B\" # live\n")}.options())
			assertProblems(t, p)
			assert.Equal(t, "web-shop", p.Name)
			assert.Equal(t, "app", p.Directory)
			require.Equal(t, []string{"package shop", "function shop/checkout", "trigger hourly", "rule settle"}, names(p))
			function := p.Entities()[1]
			assert.False(t, function.Incomplete)
			assert.Equal(t, "function main() {\n  return {price: \"5 €\"}\n}\n", function.Exec.Code.Text)
			assert.Equal(t, entity.Values{"token": {JSON: `"a$B"`, Secret: true}}, testproject.WithoutSources(function.Parameters))
			assert.Equal(t, "app/shop.YML:11", function.Origin.At("spec.runtime").String())
			assert.Equal(t, "app/shop.YML:18", function.Origin.At("spec.parameters.token").String())
		})
	}
}

func TestEveryErrorComesAtOnce(t *testing.T) {
	p := load(t, files{
		"app/a.yaml": shop + "---\nkind: [\n",
		"app/b.yaml": declare("Function", "name: b", "pakage: shop, code: {path: gone.js}, limits: {memory: 128Mi, timeout: 3}") +
			declare("Trigger", "name: hourly", "") +
			declare("Trigger", "name: shop, labels: {wskctl.dev/project: other}", "connectionRef: {name: prod}"),
	}.options())
	assertProblems(t, p,
		`error app/a.yaml:18: spec.parametersFrom[0]: the key "token" of Secret "payments" is not set`,
		"error app/a.yaml:30: invalid YAML",
		"error app/b.yaml:1: spec.code.path: app/gone.js does not exist",
		"error app/b.yaml:1: spec.limits.timeout is not valid",
		`error app/b.yaml:1: unknown field "pakage"`,
		"error app/b.yaml:3: trigger hourly is also declared at app/a.yaml:22",
		`error app/b.yaml:5: the connection is "prod" here, but "default" at app/a.yaml:4`,
		`error app/b.yaml:5: the project is called "other" here, but "web-shop" at app/a.yaml:28`,
		"error app/b.yaml:5: trigger shop has the name of package shop at app/a.yaml:27",
	)
	require.Equal(t, []string{"package shop", "function shop/b", "function shop/checkout", "trigger hourly", "rule settle"}, names(p))
	faulty := p.Entities()[1]
	assert.True(t, faulty.Incomplete)
	assert.Equal(t, "nodejs:default", faulty.Exec.Runtime)
	assert.Equal(t, entity.Limits{"memory": 128}, faulty.Limits)
}

func TestAnUnreadableFieldCausesNoFurtherError(t *testing.T) {
	for _, spec := range []string{
		"code: a.js", "code: {file: a.js}", "sequence: a", "sequence: [a, [b]]", "image: [i]",
		"runtime: [r], code: {inline: a();}", "image: i, web: 'true', rawHTTP: true", "image: i, package: [p]",
		"image: i, parametersFrom: [{secretRef: s}]", "code: {path: dist/a.js, build: make}",
	} {
		t.Run(spec, func(t *testing.T) {
			assertProblems(t, load(t, files{"app/a.yaml": declare("Function", "name: f", spec)}.options()), "error app/a.yaml:1: ")
		})
	}
}

func TestAStrayPackageLeavesATriggerDeclared(t *testing.T) {
	p := load(t, files{"app/a.yaml": declare("Trigger", "name: t", "package: p")}.options())
	assertProblems(t, p, `error app/a.yaml:1: unknown field "package"`)
	assert.Equal(t, []string{"trigger t"}, names(p))
}

func TestOfflineWarnsOfKubernetesNames(t *testing.T) {
	o := files{"app/a.yaml": shop + "---\n" + declare("Trigger", "name: myTrigger", "") + declare("Function", "name: checkout", "image: i")}.options()
	o.Mode = convert.Offline
	assertProblems(t, load(t, o),
		`warning app/a.yaml:30: Kubernetes would refuse the metadata.name "myTrigger"`,
		`warning app/a.yaml:32: the metadata.name "checkout" is also used at app/a.yaml:8`)
	o.Mode = convert.NamesOnly
	assertProblems(t, load(t, o))
}

func TestStdin(t *testing.T) {
	o := files{"app/a.py": "pass;"}.options()
	o.Paths = nil
	o.BaseDir = "home/app"
	o.Stdin = strings.NewReader(declare("Function", "name: a", "code: {path: a.py}") + declare("Function", "name: b", "code: {path: b.py}"))
	p := load(t, o)
	assertProblems(t, p, "error <stdin>:3: spec.code.path: app/b.py does not exist; create it, or correct the path, which is relative to the base directory")
	assert.Equal(t, "pass;", p.Entities()[0].Exec.Code.Text)
	assert.Empty(t, p.Directory)
}

func TestLoadStopsWaitingForStdin(t *testing.T) {
	silent, writer := io.Pipe()
	defer writer.Close()
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	assertProblems(t, project.Load(ctx, project.Options{FS: fstest.MapFS{}, Stdin: silent}), "error loading was interrupted")
}

func TestSecretsStayOutOfArchives(t *testing.T) {
	const secret = "{apiVersion: v1, kind: Secret, metadata: {name: s}, stringData: {a: hunter2}}"
	o := files{
		"app/a.yaml": declare("Function", "name: all", "runtime: r, code: {path: .}") + declare("Function", "name: sub", "runtime: r, code: {path: sub}"),
		"app/b.yaml": secret, "app/keys.txt": secret, "app/prod.env": "A=hunter2",
		"app/sub/c.yaml": secret, "app/sub/schema.json": `{"example": {"kind": "Secret"}}`,
	}.options()
	o.Paths = append(o.Paths, "home/app/keys.txt")
	o.EnvFile = "home/app/prod.env"
	p := load(t, o)
	assertProblems(t, p)
	var data bytes.Buffer
	require.NoError(t, p.Entities()[0].Exec.Code.Write(t.Context(), &data))
	archive, err := zip.NewReader(bytes.NewReader(data.Bytes()), int64(data.Len()))
	require.NoError(t, err)
	var got []string
	for _, file := range archive.File {
		got = append(got, file.Name)
	}
	assert.Equal(t, []string{"a.yaml", "sub/schema.json"}, got)
}

func TestCodeIsDownloadedOnceAndRemovedOnClose(t *testing.T) {
	const code = "def main(): pass"
	var requests atomic.Int32
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		requests.Add(1)
		user, password, _ := r.BasicAuth()
		assert.Equal(t, "me:hunter2", user+":"+password)
		_, _ = io.WriteString(w, code)
	}))
	defer server.Close()
	spec := fmt.Sprintf("code: {url: '%s/a.py?v=1', sha256: '%x', secretRef: {name: repo}}", server.URL, sha256.Sum256([]byte(code)))
	o := files{"app/a.yaml": declare("Function", "name: a", spec) + declare("Function", "name: b", spec), ".env": "REPO_USERNAME=me\nREPO_PASSWORD=hunter2"}.options()
	temp := t.TempDir()
	o.Fetcher = source.NewFetcher(source.Options{TempDir: temp})

	p := load(t, o)
	assertProblems(t, p)
	var got strings.Builder
	require.NoError(t, p.Entities()[1].Exec.Code.Write(t.Context(), &got))
	assert.Equal(t, code, got.String())
	assert.Equal(t, "python:default", p.Entities()[1].Exec.Runtime)
	assert.EqualValues(t, 1, requests.Load())

	require.NoError(t, p.Close())
	left, err := os.ReadDir(temp)
	require.NoError(t, err)
	assert.Empty(t, left)
}

// FuzzLoad checks that any manifest gives entities or errors with a line, and never a panic.
func FuzzLoad(f *testing.F) {
	f.Add(shop)
	f.Add(declare("Function", "name: f", "web: true, webAuth: {value: 1}, limits: {memory: 1Gi}, code: {path: ., include: ['*', {from: a, to: b}], exclude: [a]}"))
	f.Add(declare("Trigger", "name: t", "parameters: &a {b: [1, ~]}, feed: {name: f, parameters: {<<: *a}}") + "{apiVersion: v1, kind: Secret, metadata: {name: s}, data: {a: YQ==}}")
	f.Add(`{"kind": "List", "items": [{"apiVersion": "wskctl.dev/v1alpha1", "kind": "Package", "metadata": {"name": "p"}}]}`)
	f.Add("{apiVersion: ibmcloud.ibm.com/v1alpha1, kind: Function, metadata: {name: f}, spec: {native: true, code: a, limits: {memory: 1}, parameters: [{name: a, valueFrom: {secretKeyRef: {name: s, key: k}}}]}}")
	f.Add("{apiVersion: openwhisk.seed.ibm.com/v1beta1, kind: Package, metadata: {name: p}, spec: {bind: /a/b, service: s, annotations: [{name: a, value: [1]}]}}")
	f.Add("{apiVersion: openwhisk.seed.ibm.com/v1beta1, kind: Function, metadata: {name: s}, spec: {runtime: sequence, functions: 'a, b/c'}}")
	f.Fuzz(func(t *testing.T, text string) {
		p := load(t, files{"app/a.yaml": text}.options())
		for _, diagnostic := range p.Diagnostics().Errors() {
			assert.Positive(t, diagnostic.Position.Line, diagnostic.Message())
		}
		for _, e := range p.Entities() {
			assert.False(t, e.Incomplete && len(p.Diagnostics().Errors()) == 0, "an incomplete entity needs an error")
		}
	})
}

func BenchmarkLoad(b *testing.B) {
	var text strings.Builder
	for i := range 10_000 {
		text.WriteString(declare("Function", fmt.Sprint("name: f", i), "code: {path: a.js}, web: true, parameters: {a: 1}"))
	}
	o := files{"app/a.yaml": text.String(), "app/a.js": "a();"}.options()
	for b.Loop() {
		require.Len(b, project.Load(b.Context(), o).Entities(), 10_000)
	}
}
