package isolate_test

import (
	"bytes"
	"context"
	"crypto/sha256"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/wskctl/wskctl/pkg/internal/builds"
	"github.com/wskctl/wskctl/pkg/internal/diag"
	"github.com/wskctl/wskctl/pkg/internal/entity"
	"github.com/wskctl/wskctl/pkg/internal/install"
	"github.com/wskctl/wskctl/pkg/internal/isolate"
	"github.com/wskctl/wskctl/pkg/internal/npm"
	"github.com/wskctl/wskctl/pkg/internal/project"
	"github.com/wskctl/wskctl/pkg/internal/source"
	"github.com/wskctl/wskctl/pkg/internal/testnpm"
)

func TestMain(m *testing.M) {
	if len(os.Args) == 2 && os.Args[1] == isolate.ChildArgument {
		os.Exit(isolate.RunChild(context.Background(), os.Stdin, os.Stdout))
	}
	os.Exit(m.Run())
}

type fixture struct {
	*testing.T
	pool     *isolate.Pool
	registry *testnpm.Registry
	// failures counts the calls of OnFailure.
	failures atomic.Int32
}

func newFixture(t *testing.T, adjust func(*isolate.Limits)) *fixture {
	t.Parallel()
	f := &fixture{T: t, registry: testnpm.New(t)}
	registry, err := npm.NewRegistry(f.registry.URL, "")
	require.NoError(t, err)
	options := isolate.Options{Limits: isolate.DefaultLimits(), Registry: registry}
	if adjust != nil {
		adjust(&options.Limits)
	}
	f.pool = isolate.NewPool(options, source.NewFetcher(source.Options{}), t.TempDir())
	return f
}

// checkout writes files below a directory of their own. A text that starts with "-> " makes a link.
func (f *fixture) checkout(files map[string]string) string {
	dir := filepath.Join(f.TempDir(), "checkout")
	for name, text := range files {
		file := filepath.Join(dir, name)
		require.NoError(f, os.MkdirAll(filepath.Dir(file), 0o755))
		if target, isLink := strings.CutPrefix(text, "-> "); isLink {
			require.NoError(f, os.Symlink(target, file))
		} else {
			require.NoError(f, os.WriteFile(file, []byte(text), 0o644))
		}
	}
	return dir
}

// built is what a load and its builds have made.
type built struct {
	// digests and code have those of each function, by its name.
	digests, code map[string]string
	diags         diag.List
}

func (b built) String() string { return fmt.Sprint(b.diags) }

// build loads a directory as the operator does, and makes all of its code.
func (f *fixture) build(ctx context.Context, tenant, dir string) built {
	root, err := os.OpenRoot(dir)
	if err != nil {
		f.Error(err) // It may be on another goroutine than the test, where it must not stop it.
		return built{}
	}
	defer root.Close()
	return f.buildWith(ctx, project.Options{FS: root.FS(), Isolate: f.pool.Isolator(isolate.Request{
		Tenant: tenant, Project: "shop", Checkout: dir,
		PrivateRegistry: func(context.Context) (*npm.Registry, error) { return nil, nil },
		Pause:           func(context.Context) func() { return func() {} },
		OnFailure:       func(error) { f.failures.Add(1) },
	})})
}

func (f *fixture) buildWith(ctx context.Context, options project.Options) built {
	options.WorkDir = "."
	options.Paths = []string{"."}
	loaded := project.Load(ctx, options)
	defer loaded.Close()
	b := built{digests: map[string]string{}, code: map[string]string{}, diags: loaded.Diagnostics()}
	if b.diags.HasErrors() {
		return b
	}
	b.diags = append(b.diags, builds.Run(ctx, loaded.Entities(), entity.Catalog{})...)
	for _, e := range loaded.Entities() {
		code := e.Exec.Code
		if code.IsUnbuilt() {
			continue
		}
		if code.Build != nil {
			b.digests[e.Name.Base] = code.Build.Digest
		}
		if code.Check != nil {
			b.diags = append(b.diags, code.Check(ctx, entity.Catalog{})...)
		}
		var data bytes.Buffer
		if err := code.Write(ctx, &data); err != nil {
			f.Error(err)
		}
		b.code[e.Name.Base] = data.String()
	}
	return b
}

func function(name, code string) string {
	return fmt.Sprintf("---\napiVersion: wskctl.dev/v1alpha1\nkind: Function\nmetadata: {name: %s}\nspec: {runtime: \"nodejs:20\", code: {%s}}\n", name, code)
}

// script returns a project whose one function is TypeScript.
func script(text string) map[string]string {
	return map[string]string{"f.yaml": function("f", "path: f.ts"), "f.ts": text}
}

const trivial = "export const main = () => ({})"

// withPackage returns a project whose one function imports a package, which it publishes.
func (f *fixture) withPackage(name, code string) map[string]string {
	integrity := f.registry.Publish(fmt.Sprintf(`{"name": %q, "version": "1.0.0"}`, name), map[string]string{"index.js": code})
	return map[string]string{
		"f.yaml":       function("f", "path: f.ts, install: true"),
		"f.ts":         fmt.Sprintf("export const main = () => require(%q)", name),
		"package.json": fmt.Sprintf(`{"dependencies": {%q: "1"}}`, name),
		"package-lock.json": fmt.Sprintf(`{"lockfileVersion": 3, "packages": {"": {}, "node_modules/%s": {"version": "1.0.0", "integrity": %q}}}`,
			name, integrity),
	}
}

func TestTheCodeIsThatOfTheCommandLine(t *testing.T) {
	f := newFixture(t, nil)
	f.registry.Publish(`{"name": "words", "version": "1.0.0", "bin": "index.js"}`, map[string]string{
		"index.js": `module.exports = language => require("./locale/" + language)`, "locale/en.json": `"hello"`,
		"large.txt": strings.Repeat("more than one chunk ", 100_000),
	})
	f.registry.Publish(`{"name": "base", "version": "1.0.0"}`, map[string]string{"tsconfig.json": `{"compilerOptions": {"strict": true}}`})
	dir := f.checkout(map[string]string{
		"functions.yaml": function("bundle", "path: api/bundle.ts, install: true, bundle: {minify: true, define: {EXTRA: '1'}}") +
			function("module", "path: api/module.js, install: true") +
			function("archive", "path: api, install: true") +
			function("plain", "path: plain.js") +
			function("relative", "path: relative.js"),
		"package.json":      `{"workspaces": ["api", "lib"], "devDependencies": {"base": "1"}}`,
		"api/package.json":  `{"name": "api", "dependencies": {"say": "npm:words@1", "lib": "*"}}`,
		"api/tsconfig.json": `{"extends": "base", "compilerOptions": {"paths": {"~/*": ["../lib/*"]}}}`,
		"api/bundle.ts":     `import say from "say"; import text from "say/large.txt"; import {n} from "~/index"; export const main = () => [say("en"), text, n, EXTRA]`,
		"api/module.js":     `import {n} from "lib"; export const main = () => ({n})`,
		"api/index.js":      `exports.main = () => require("say")("en")`,
		"lib/package.json":  `{"name": "lib", "version": "1.0.0"}`,
		"lib/index.js":      "exports.n = 1",
		"plain.js":          "// This would export nothing.\nfunction main() {}",
		"relative.js":       `function main() { return require("./linked") }`,
		"linked.js":         "-> lib/index.js",
	})
	f.registry.Npm(dir, "install", "--package-lock-only")

	isolated := f.build(t.Context(), "tenant", dir)
	require.Empty(t, isolated.diags)
	assert.Len(t, isolated.digests, 4)
	assert.NoDirExists(t, filepath.Join(dir, "node_modules"))

	environment := []string{"PATH=" + os.Getenv("PATH"), "HOME=" + t.TempDir(), "npm_config_registry=" + f.registry.URL}
	local := f.buildWith(t.Context(), project.Options{FS: os.DirFS(dir), Trusted: true, Installer: install.New(dir, environment, "")})
	require.Empty(t, local.diags)
	assert.Equal(t, local.digests, isolated.digests)
	for name, code := range local.code {
		assert.Equal(t, sha256.Sum256([]byte(code)), sha256.Sum256([]byte(isolated.code[name])), name)
	}
}

func TestUnchangedFilesTakeNoProcessAndNoDownload(t *testing.T) {
	f := newFixture(t, nil)
	dir := f.checkout(f.withPackage("one", "exports.n = 1"))
	first := f.build(t.Context(), "tenant", dir)
	require.Empty(t, first.diags)
	require.Len(t, f.registry.Requests(), 1)

	release := f.pool.Occupy(t, "tenant")
	assert.Equal(t, first, f.build(t.Context(), "tenant", dir))
	assert.Empty(t, f.registry.Requests())
	release()

	require.NoError(t, os.WriteFile(filepath.Join(dir, "f.ts"), []byte(`export const main = () => [require("one")]`), 0o644))
	assert.NotEqual(t, first.digests, f.build(t.Context(), "tenant", dir).digests)
	assert.Empty(t, f.registry.Requests())
	assert.Empty(t, f.build(t.Context(), "another", dir).diags)
	assert.Len(t, f.registry.Requests(), 1, "tenants share no packages")
}

func TestOneTenantHoldsUpNoOther(t *testing.T) {
	f := newFixture(t, nil)
	hanging := make(chan struct{}, 3)
	f.registry.SetFront(func(_ http.ResponseWriter, r *http.Request) bool {
		if strings.HasPrefix(r.URL.Path, "/hangs/") {
			hanging <- struct{}{}
			<-r.Context().Done()
		}
		return false
	})
	ctx, cancel := context.WithCancel(t.Context())
	ended := make(chan built)
	start := func(files map[string]string) {
		dir := f.checkout(files)
		go func() { ended <- f.build(ctx, "slow", dir) }()
	}
	// The slow tenant has more downloads and more builds than there are processes.
	for range 3 {
		start(f.withPackage("hangs", ""))
		<-hanging
	}
	release := f.pool.Occupy(t, "slow")
	defer release()
	for range 3 {
		start(script(trivial))
	}

	assert.Empty(t, f.build(t.Context(), "quick", f.checkout(f.withPackage("one", ""))).diags)
	cancel()
	for range 6 {
		assert.True(t, (<-ended).diags.HasErrors())
	}
}

func TestALimitIsReportedAndNotTriedAgain(t *testing.T) {
	large := "module.exports = [" + strings.Repeat("{},", 2_000_000) + "]"
	lessMemory := func(l *isolate.Limits) { l.Memory = 96 << 20 }
	for says, c := range map[string]struct {
		adjust func(*isolate.Limits)
		files  func(*fixture) map[string]string
	}{
		"f.yaml:5: finding the functions' imports needs more than 96 MiB of memory": {lessMemory, func(*fixture) map[string]string {
			return script(large)
		}},
		"bundling needs more than 96 MiB of memory": {lessMemory, func(f *fixture) map[string]string { return f.withPackage("large", large) }},
		"reading the lock file needs more than 96 MiB": {lessMemory, func(f *fixture) map[string]string {
			files := f.withPackage("one", "")
			files["package-lock.json"] = `{"packages": {"": {"os": [` + strings.Repeat(`"",`, 3_000_000) + `""]}}}`
			return files
		}},
		"nested too deeply": {lessMemory, func(*fixture) map[string]string {
			// Were the scan to fail only softly, this file would be sent as it is.
			return map[string]string{"f.yaml": function("f", "path: f.js"), "f.js": "export default " + strings.Repeat("[", 200_000)}
		}},
		"takes longer than 1ms": {func(l *isolate.Limits) { l.Time = time.Millisecond }, func(*fixture) map[string]string { return script(large) }},
	} {
		t.Run(says, func(t *testing.T) {
			f := newFixture(t, c.adjust)
			dir := f.checkout(c.files(f))
			first := f.build(t.Context(), "tenant", dir)
			require.Len(t, first.diags.Errors(), 1)
			assert.Contains(t, first.String(), says)
			assert.Contains(t, first.String(), "render --artifacts")
			assert.Zero(t, f.failures.Load(), "trying again is of no use")

			defer f.pool.Occupy(t, "tenant")()
			assert.Equal(t, first, f.build(t.Context(), "tenant", dir))
		})
	}
}

func TestPackagesThatExceedTheCache(t *testing.T) {
	f := newFixture(t, func(l *isolate.Limits) { l.Cache.Tenant = 1 << 20 })
	result := f.build(t.Context(), "tenant", f.checkout(f.withPackage("large", strings.Repeat(" ", 1<<20))))
	assert.Contains(t, result.String(), "package-lock.json: the packages and the bundles take more than 1 MiB on disk")
}

func TestBundlesThatDoNotFitTogetherAreMadeApart(t *testing.T) {
	f := newFixture(t, func(l *isolate.Limits) { l.Memory = 128 << 20 })
	files := f.withPackage("large", `module.exports = "`+strings.Repeat("x", 2<<20)+`"`)
	for i := range 3 {
		files[fmt.Sprintf("%d.ts", i)] = files["f.ts"]
		files["f.yaml"] += function(fmt.Sprintf("f%d", i), fmt.Sprintf("path: %d.ts, install: true", i))
	}
	result := f.build(t.Context(), "tenant", f.checkout(files))
	require.Empty(t, result.diags)
	assert.Len(t, result.code, 4)
}

func TestNoPathLeavesTheCheckout(t *testing.T) {
	f := newFixture(t, nil)
	outside := f.checkout(map[string]string{
		"index.js": `exports.n = "hunter2"`, "package.json": `{"name": "outside"}`, "tsconfig.json": `{"compilerOptions": {"jsxFactory": "hunter2"}}`,
	})
	// Each checkout is as deep as this directory.
	climb := "../../" + filepath.Base(filepath.Dir(outside)) + "/checkout"
	importing := func(specifier string, more ...string) map[string]string {
		files := script(fmt.Sprintf("export {n as main} from %q", specifier))
		for i := 0; i < len(more); i += 2 {
			files[more[i]] = more[i+1]
		}
		return files
	}
	viaPackage := f.withPackage("climbs", fmt.Sprintf("module.exports = require(%q)", "../../"+climb))
	for name, files := range map[string]map[string]string{
		"a relative import":       importing(climb),
		"an absolute import":      importing(outside),
		"a relative link":         importing("./link", "link", "-> "+climb),
		"an absolute link":        importing("./link", "link", "-> "+outside),
		"a link in node_modules":  importing("outside", "node_modules/outside", "-> "+outside),
		"the paths of a tsconfig": importing("alias", "tsconfig.json", `{"compilerOptions": {"paths": {"alias": ["`+climb+`", "`+outside+`"]}}}`),
		"its baseUrl":             importing("index", "tsconfig.json", `{"compilerOptions": {"baseUrl": "`+climb+`"}}`),
		"what it extends":         importing("./own", "own.ts", "export const n = 1", "tsconfig.json", `{"extends": "`+climb+`/tsconfig.json"}`),
		"a file: dependency":      importing("outside", "package.json", `{"dependencies": {"outside": "file:`+climb+`"}}`),
		"the main of a package":   importing("./own", "own/package.json", `{"main": "../`+climb+`/index.js"}`),
		"a computed import":       script(fmt.Sprintf("export const main = (p: any) => require(%q + p.name)", climb+"/")),
		"an installed package":    viaPackage,
		"a Secret":                importing("./secret.json", "secret.json", `{"apiVersion": "v1", "kind": "Secret", "metadata": {"name": "s"}}`),
	} {
		result := f.build(t.Context(), "tenant", f.checkout(files))
		assert.True(t, result.diags.HasErrors(), name)
		assert.Empty(t, result.code, name)
		assert.NotContains(t, result.String(), "hunter2", name)
	}
	assert.Zero(t, f.failures.Load())
}

func TestWhatIsNotInstalledHere(t *testing.T) {
	f := newFixture(t, nil)
	for _, lock := range []string{"yarn.lock", "pnpm-lock.yaml", "bun.lock"} {
		for _, code := range []string{"path: src/index.js, install: true", "path: src, install: true"} {
			result := f.build(t.Context(), "tenant", f.checkout(map[string]string{
				"f.yaml": function("f", code), "src/index.js": `require("one")`, "package.json": `{"dependencies": {"one": "1"}}`, lock: "one: {}",
			}))
			assert.Contains(t, result.String(), "and not from "+lock+"; commit what wskctl render --artifacts prints")
		}
	}
}

func TestAScriptThatCannotBeBundledIsSentWithAWarning(t *testing.T) {
	f := newFixture(t, nil)
	const code = `function main() { return require("./missing") }`
	result := f.build(t.Context(), "tenant", f.checkout(map[string]string{"f.yaml": function("f", "path: f.js"), "f.js": code}))
	assert.Equal(t, code, result.code["f"])
	assert.False(t, result.diags.HasErrors())
	assert.Contains(t, result.String(), `f.js cannot be bundled, and may not run as it is: "./missing" names no file`)
}
