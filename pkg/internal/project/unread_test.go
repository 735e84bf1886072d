package project_test

import (
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/wskctl/wskctl/pkg/internal/project"
	"github.com/wskctl/wskctl/pkg/internal/source"
	"github.com/wskctl/wskctl/pkg/internal/source/git"
	"github.com/wskctl/wskctl/pkg/internal/testgit"
	"github.com/wskctl/wskctl/pkg/internal/testproject"
)

const (
	keptPackage = "apiVersion: wskctl.dev/v1alpha1\nkind: Package\nmetadata: {name: kept}\n"
	lfsPointer  = "version https://git-lfs.github.com/spec/v1\noid sha256:4d7a\nsize 120\n"
	mainCode    = "function main() { return {} }\n"
)

// loadBeside loads files together with a sound manifest.
func loadBeside(t *testing.T, files testproject.Files) *project.Project {
	t.Helper()
	all := testproject.Files{"kept.yaml": keptPackage}
	maps.Copy(all, files)
	return project.Load(t.Context(), testproject.Case{Files: all}.Options())
}

// obstacles is all that would stop a prune.
func obstacles(p *project.Project) string {
	return fmt.Sprint(slices.Concat(p.Diagnostics().Errors(), p.Unread()))
}

func TestDamagedFileStopsAPruneInEveryFormat(t *testing.T) {
	damaged := map[string]string{
		"empty":         "",
		"whitespace":    " \n\t\n",
		"separator":     "---\n",
		"header":        "# Copyright 2026\n# Licensed und",
		"null":          "null\n",
		"zeroed":        strings.Repeat("\x00", 4096),
		"link as text":  "../shared/functions.yaml",
		"dangling link": testproject.Link + "gone.yaml",
		"LFS":           lfsPointer,
		"git-annex":     "/annex/objects/SHA256E-s120--4d7a.yaml\n",
		"git-crypt":     "\x00GITCRYPT\x00\x9c\xff\x01",
		"SOPS":          `{"data": "ENC[AES256_GCM,data:abc]", "sops": {"version": "3.9.0"}}`,
		"vault":         "$ANSIBLE_VAULT;1.1;AES256\n6638643965\n",
		"binary":        "\x1f\x8b\x08\x01{{\xff\xfe",
		"conflict":      "<<<<<<< HEAD\na: 1\n=======\na: 2\n>>>>>>> main\n",
		"cut off":       "apiVersion: wsk",
		"cut off JSON":  `{"apiVersion": "wsk`,
		"HTML":          "<!DOCTYPE html>\n<title>Error: 502</title>\n",
		"404":           "404: Not Found",
		"tool's error":  "Error: no such file\n",
	}
	projects := map[string]testproject.Files{
		"more.yaml":       {},
		"sub/more.json":   {},
		"w/manifest.yaml": {},
		"deployment.yaml": {"manifest.yaml": "packages: {p: {actions: {f: {function: f.js}}}}", "f.js": mainCode},
		"do/project.yml":  {"do/packages/p/f.js": mainCode},
		"listed.yaml":     {"kustomization.yaml": "resources: [kept.yaml, listed.yaml]"},
	}
	for file, others := range projects {
		for kind, contents := range damaged {
			t.Run(file+" "+kind, func(t *testing.T) {
				files := maps.Clone(others)
				files[file] = contents
				assert.Contains(t, obstacles(loadBeside(t, files)), file)
			})
		}
	}
}

func TestManifestThatIsCutOffAnywhereStopsAPrune(t *testing.T) {
	for _, whole := range []string{
		"apiVersion: wskctl.dev/v1alpha1\nkind: Package\nmetadata: {name: lost}",
		"kind: Package\napiVersion: wskctl.dev/v1alpha1\nmetadata: {name: lost}",
		"apiVersion: ibmcloud.ibm.com/v1alpha1\nkind: Package\nmetadata: {name: lost}",
		"apiVersion: v1\nkind: List\nitems:\n- apiVersion: wskctl.dev/v1alpha1\n  kind: Package\n  metadata: {name: lost}",
		`{"apiVersion": "wskctl.dev/v1alpha1", "kind": "Package", "metadata": {"name": "lost"}}`,
	} {
		for end := 1; end < len(whole); end++ {
			assert.Contains(t, obstacles(loadBeside(t, testproject.Files{"more.yaml": whole[:end]})), "more.yaml", "%q", whole[:end])
		}
	}
	second := loadBeside(t, testproject.Files{"kept.yaml": keptPackage + "---\napiVersion: wsk"})
	assert.Contains(t, obstacles(second), "kept.yaml:5: this may have declared entities, but was not read: the document is only the start")
}

func TestOtherProgramsFilesDoNotStopAPrune(t *testing.T) {
	p := loadBeside(t, testproject.Files{
		"compose.yaml":          "services:\n  db: {image: postgres, ports: [5432:5432]}\n",
		"ci/build.yml":          "on: push\njobs: {a: {steps: [{run: 'echo ${{ github.sha }}'}]}}\n",
		"ci/tags.yml":           "Resources: {A: !Ref B}\n",
		"ci/typo.yml":           "stages: [build\n",
		"chart/templates/a.yml": "{{- if .Values.on }}\napiVersion: v1\nkind: Service\n{{- end }}\n",
		"k8s/service.yaml":      "apiVersion: v1\nkind: Service\nmetadata: {name: a}\n---\n",
		"k8s/argo.yaml":         "apiVersion: argoproj.io/v1alpha1\nkind: Application\nmetadata: {name: a}\n",
		"playbook.yml":          "- hosts: all\n",
		"pnpm-workspace.yaml":   "packages: [apps/*]\n",
		"secrets.enc.yaml":      "token: ENC[AES256_GCM,data:abc]\nsops: {version: 3.9.0}\n",
		"settings.yaml":         "project: {name: a, colour: red}\n",
		"latin1.yaml":           "title: caf\xe9\n",
		"retired.yaml":          "# apiVersion: wskctl.dev/v1alpha1\n# kind: Package\n",
		"tsconfig.json":         "{\n  // strict\n  \"compilerOptions\": {},\n}\n",
		"event.json":            `{"message": "hello"}`,
		"none.json":             "{}",
		"rows.json":             "[1, 2]",
		"README.md":             testproject.Link + "gone.md",
		"docs":                  testproject.Link + "../docs",
		"../docs/mkdocs.yml":    "site_name: a\n",
		"venv/pyvenv.cfg":       "home = /usr/bin\n",
		"venv/bin/python":       testproject.Link + "/usr/bin/gone",
		"fn.yaml":               "apiVersion: wskctl.dev/v1alpha1\nkind: Function\nmetadata: {name: f}\nspec: {runtime: 'nodejs:20', code: {path: src}}\n",
		"src/index.js":          mainCode,
		"src/empty.json":        "",
	})
	assert.Equal(t, "[]", obstacles(p))
	assert.Len(t, p.Entities(), 2)
}

func TestWhatIsMissingIsAnErrorOrOnlyStopsAPrune(t *testing.T) {
	for want, files := range map[string]testproject.Files{
		"more.yaml: the file is a Git LFS pointer": {"more.yaml": lfsPointer},
		"more.yaml: the link cannot be followed":   {"more.yaml": testproject.Link + "gone.yaml"},
		`the path "typo.yaml" cannot be read`:      {"kustomization.yaml": "resources: [kept.yaml, typo.yaml]"},
	} {
		assert.Contains(t, fmt.Sprint(loadBeside(t, files).Diagnostics().Errors()), want)
	}
	for want, files := range map[string]testproject.Files{
		"the file is empty":               {"more.yaml": ""},
		"the link cannot be followed":     {"more": testproject.Link + "../gone"},
		"the file is a Git LFS pointer":   {"data.json": lfsPointer},
		"it is a link to a directory":     {"more": testproject.Link + "../more", "../more/a.yaml": keptPackage},
		"manifest.yaml:3: this may have":  {"manifest.yaml": "packages:\n  p:\n    actions:\n"},
		"ends on a key without a value":   {"manifest.yaml": "packages:\n  p:"},
		"iCloud has removed":              {".more.yaml.icloud": "bplist00"},
		"the kustomization lists nothing": {"kustomization.yaml": "resources: [kept.yaml, base]", "base/kustomization.yaml": "resources:\n"},
	} {
		p := loadBeside(t, files)
		assert.Empty(t, p.Diagnostics().Errors(), want)
		assert.Contains(t, fmt.Sprint(p.Unread()), want)
	}
}

func TestIrregularFileStopsAPrune(t *testing.T) {
	for _, mode := range []fs.FileMode{fs.ModeDir, fs.ModeNamedPipe} {
		files := fstest.MapFS{"kept.yaml": {Data: []byte(keptPackage)}, "more.yaml": {Mode: mode}}
		p := project.Load(t.Context(), project.Options{FS: files, WorkDir: ".", Paths: []string{"."}})
		assert.Contains(t, fmt.Sprint(p.Unread()), "more.yaml")
	}
}

func TestSubmoduleWithoutFilesStopsAPrune(t *testing.T) {
	for submodule, files := range map[string]map[string]string{
		"more":           {"kept.yaml": keptPackage},
		"packages/other": {"project.yml": "packages: []\n", "packages/p/f.js": mainCode},
		"packages/ops":   {"packages/p/f.js": "//--web true\n" + mainCode},
	} {
		t.Run(submodule, func(t *testing.T) {
			check := func(files fs.FS) {
				t.Helper()
				p := project.Load(t.Context(), project.Options{FS: files, WorkDir: ".", Paths: []string{"."}})
				assert.Empty(t, p.Diagnostics().Errors())
				assert.Regexp(t, submodule+": .*the directory is a git submodule", fmt.Sprint(p.Unread()))
			}
			repository := testgit.New(t)
			commit := repository.Push(files)
			repository.Git("update-index", "--add", "--cacheinfo", "160000,"+commit+","+submodule)
			repository.Git("commit", "--quiet", "--message", "submodule")

			_, checkout, err := git.Fetch(t.Context(), source.NewFetcher(source.Options{}).WithTempDir(t.TempDir()), git.Request{URL: repository.URL})
			require.NoError(t, err)
			defer func() { assert.NoError(t, checkout.Remove()) }()
			check(checkout.FS())

			repository.Git("reset", "--quiet", "--hard")
			check(os.DirFS(repository.Dir))

			require.NoError(t, os.RemoveAll(filepath.Join(repository.Dir, ".git")))
			plain := project.Load(t.Context(), project.Options{FS: os.DirFS(repository.Dir), WorkDir: ".", Paths: []string{"."}})
			assert.NotContains(t, obstacles(plain), "submodule", "an empty directory alone is none")

			modules := fmt.Sprintf("[submodule \"a\"]\n\tpath = %s\n\turl = ../a\n", submodule)
			require.NoError(t, os.WriteFile(filepath.Join(repository.Dir, ".gitmodules"), []byte(modules), 0o600))
			check(os.DirFS(repository.Dir))
		})
	}
}

func TestEmptyProjectNamesTheFilesThatWereNotRead(t *testing.T) {
	const serverless = "service: shop\nprovider: {name: openwhisk}\nfunctions: {a: {handler: a.main}}\n"
	testproject.Run(t, map[string]testproject.Case{
		"Serverless":    {Files: testproject.Files{"serverless.yml": serverless}, Diagnostics: []string{"error serverless.yml: this file is for the Serverless Framework"}},
		"in TypeScript": {Files: testproject.Files{"serverless.ts": "export {}"}, Diagnostics: []string{"error serverless.ts: this file is for the Serverless Framework"}},
		"named":         {Files: testproject.Files{"serverless.yml": serverless}, Paths: []string{"serverless.yml"}, Diagnostics: []string{"error serverless.yml: this file is for"}},
		"Adobe":         {Files: testproject.Files{"ext.config.yaml": "runtimeManifest:\n  packages: {}\n"}, Diagnostics: []string{"error ext.config.yaml: this file is a part of an Adobe"}},
		"beside ours":   {Files: testproject.Files{"serverless.yml": serverless, "kept.yaml": keptPackage}, Want: []string{"package kept"}},
	})
}

func TestSyntaxErrorsNameTheirCause(t *testing.T) {
	const jsonStart = "{\n  \"apiVersion\": \"wskctl.dev/v1alpha1\",\n"
	for want, contents := range map[string]string{
		"a.yaml:1: invalid YAML: the line is a Markdown code fence": "```yaml\n" + keptPackage + "```\n",
		"a.yaml:5: invalid YAML: the line is indented with a tab":   keptPackage + "spec:\n\tpublish: true\n",
		"a.yaml:4: the file has merge conflict markers":             keptPackage + "<<<<<<< HEAD\nspec: {}\n=======\n>>>>>>> main\n",
		"spec has a no-break space after a colon":                   keptPackage + "spec:\n  publish:\u00A0true\n",
		"a.yaml:3: invalid JSON: it has no comments":                jsonStart + "  // the kind\n  \"kind\": \"Package\"\n}\n",
		"a.yaml:1: invalid JSON: it has no comments":                "// a package\n" + jsonStart + "  \"kind\": \"Package\"\n}\n",
		`unknown kind "Lambda" in ibmcloud.ibm.com`:                 "apiVersion: ibmcloud.ibm.com/v1alpha1\nkind: Lambda\nspec: {runtime: r}\n",
		"a.yaml:4: invalid JSON; check":                             jsonStart + "  \"kind\": \"Package\"\n  \"spec\": {}\n}\n",
		"a.yaml:3: invalid JSON at the end of the file":             jsonStart + "  \"kind\": \"Pack",
		"a.yaml:4: the file holds zero bytes":                       keptPackage + strings.Repeat("\x00", 64),
	} {
		assert.Contains(t, fmt.Sprint(loadBeside(t, testproject.Files{"a.yaml": contents}).Diagnostics().Errors()), want)
	}
}
