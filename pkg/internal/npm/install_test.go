package npm_test

import (
	"archive/tar"
	"crypto/sha1"
	"encoding/base64"
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/wskctl/wskctl/pkg/internal/diag"
	"github.com/wskctl/wskctl/pkg/internal/diskcache"
	"github.com/wskctl/wskctl/pkg/internal/source"
	"github.com/wskctl/wskctl/pkg/internal/testnpm"
)

// listFiles describes each file and link, but for npm's own records.
func listFiles(t *testing.T, files fs.FS) map[string]string {
	listing := map[string]string{}
	require.NoError(t, fs.WalkDir(files, ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() || strings.Contains(name, "/.bin/") || entry.Name() == ".package-lock.json" {
			return err
		}
		if entry.Type() == fs.ModeSymlink {
			target, err := fs.ReadLink(files, name)
			listing[name] = "a link to " + target
			return err
		}
		info, err := fs.Lstat(files, name)
		require.NoError(t, err)
		data, err := fs.ReadFile(files, name)
		listing[name] = fmt.Sprintf("executable: %t, text: %q", info.Mode()&0o100 != 0, data)
		return err
	}))
	return listing
}

func publishEveryKind(t *testing.T, registry *testnpm.Registry) {
	for _, manifest := range []string{
		`{"name": "shared", "version": "1.0.0"}`,
		`{"name": "shared", "version": "2.0.0"}`,
		`{"name": "@scope/old", "version": "1.0.0-beta.1", "dependencies": {"shared": "^1"}}`,
		`{"name": "real", "version": "3.0.0", "scripts": {"postinstall": "touch ran"}}`,
		`{"name": "tool", "version": "1.0.0", "bin": {"tool": "./index.js"}, "peerDependencies": {"peer": "*"}}`,
		`{"name": "peer", "version": "1.0.0"}`,
		`{"name": "for-any", "version": "1.0.0", "os": ["!aix"]}`,
		`{"name": "for-aix", "version": "1.0.0", "os": ["aix"]}`,
		`{"name": "for-mips", "version": "1.0.0", "cpu": ["mips"]}`,
		`{"name": "needs-aix", "version": "1.0.0", "dependencies": {"for-aix": "*"}}`,
	} {
		registry.Publish(manifest, map[string]string{"index.js": manifest, ".gitignore": "dist"})
	}
	registry.Publish(`{"name": "bundler", "version": "1.0.0", "dependencies": {"unpublished": "1"}, "bundleDependencies": ["unpublished"]}`,
		map[string]string{"node_modules/unpublished/package.json": `{"name": "unpublished", "version": "1.0.0"}`})
	const odd = `{"name": "odd", "version": "1.0.0"}`
	program := testnpm.File("odd/run.sh", "true")
	program.Mode = 0o755
	registry.PublishTarball(odd, testnpm.Tarball(t,
		testnpm.File("odd/package.json", odd), program,
		testnpm.File("odd/./lib/twice.js", "first"), testnpm.File("odd/lib/twice.js", "second"),
		testnpm.File("odd/.npmignore", "kept"), testnpm.File("odd/.gitignore", "dropped"),
		testnpm.Entry{Header: tar.Header{Typeflag: tar.TypeSymlink, Name: "odd/link", Linkname: "run.sh"}},
		testnpm.Entry{Header: tar.Header{Typeflag: tar.TypeLink, Name: "odd/hard", Linkname: "odd/run.sh"}},
	))
}

func TestAnInstallationIsThatOfNpmCi(t *testing.T) {
	for _, version := range []string{"2", "3"} {
		t.Run("lockfileVersion "+version, func(t *testing.T) {
			t.Parallel()
			f := newFixture(t)
			publishEveryKind(t, f.public)
			dir := t.TempDir()
			writeFiles(t, dir, map[string]string{
				"app/package.json": `{
					"workspaces": ["packages/*"],
					"dependencies": {
						"shared": "^2", "@scope/old": "1.0.0-beta.1", "alias": "npm:real@3", "bundler": "1", "odd": "1",
						"beside": "file:../beside", "vendored": "file:vendor/vendored.tgz"
					},
					"bundleDependencies": ["@scope/old"],
					"devDependencies": {"tool": "1"},
					"optionalDependencies": {"for-any": "1", "for-mips": "1", "needs-aix": "1"}
				}`,
				"app/packages/api/package.json": `{"name": "@own/api", "version": "1.0.0", "dependencies": {"shared": "^1", "@own/lib": "*"}}`,
				"app/packages/lib/package.json": `{"name": "@own/lib", "version": "1.0.0"}`,
				"beside/package.json":           `{"name": "beside", "version": "1.0.0", "devDependencies": {"unpublished": "1"}}`,
				"app/vendor/vendored.tgz": string(testnpm.Tarball(t,
					testnpm.File("package/package.json", `{"name": "vendored", "version": "1.0.0"}`))),
			})
			f.public.Npm(filepath.Join(dir, "app"), "install", "--package-lock-only", "--lockfile-version", version)
			writeFiles(t, dir, map[string]string{"app/node_modules/stale/index.js": "committed by mistake"})
			before := listFiles(t, os.DirFS(dir))

			overlay, err := f.install(os.DirFS(dir))
			require.NoError(t, err)
			ours := listFiles(t, overlay)
			assert.Equal(t, before, listFiles(t, os.DirFS(dir)), "the checkout is left as it is")
			throughLink, err := fs.ReadFile(overlay, "app/node_modules/@own/api/node_modules/shared/index.js")
			require.NoError(t, err)
			assert.Contains(t, string(throughLink), "1.0.0")

			f.public.Requests()
			_, err = f.install(os.DirFS(dir))
			require.NoError(t, err)
			assert.Empty(t, f.public.Requests(), "the cache has them all")

			f.public.Npm(filepath.Join(dir, "app"), "ci", "--include=dev")
			assert.Equal(t, listFiles(t, os.DirFS(dir)), ours)
			assert.Contains(t, ours, "app/node_modules/bundler/node_modules/unpublished/package.json")
		})
	}
}

func TestATarballThatIsRefusedLeavesNothing(t *testing.T) {
	huge := testnpm.Entry{Header: tar.Header{Typeflag: tar.TypeReg, Name: "package/huge", Size: 1 << 40}}
	var many []testnpm.Entry
	for i := range 3000 {
		many = append(many, testnpm.File(fmt.Sprintf("package/%d", i), ""))
	}
	for says, tarball := range map[string][]byte{
		`"package/../../outside", which is too long or leads outside it`: testnpm.Tarball(t, testnpm.File("package/../../outside", "x")),
		"unpacks to more than 512 MiB":                                   testnpm.Tarball(t, huge),
		`cannot be unpacked: "b": not a directory`:                       testnpm.Tarball(t, testnpm.File("package/a", ""), testnpm.File("package/a/b", "")),
		"cannot be unpacked: unexpected EOF":                             testnpm.Tarball(t, many...)[:200],
		diskcache.ErrTooLarge.Error():                                    testnpm.Tarball(t, many...),
	} {
		f := newFixture(t)
		_, err := f.install(lockedOne("", f.public.PublishTarball(manifestOfOne, tarball)))
		require.ErrorContains(t, err, says)
		assert.True(t, source.IsPermanent(err) || says == diskcache.ErrTooLarge.Error(), says)
		left, _ := os.ReadDir(f.cacheDir)
		assert.Empty(t, left, says)
	}
}

func TestLinksAndAbsolutePathsInATarballLeadNowhere(t *testing.T) {
	f := newFixture(t)
	outside := t.TempDir()
	overlay, err := f.install(lockedOne("", f.public.PublishTarball(manifestOfOne, testnpm.Tarball(t,
		testnpm.Entry{Header: tar.Header{Typeflag: tar.TypeSymlink, Name: "package/link", Linkname: outside}},
		testnpm.File("package/link/file", "x"),
		testnpm.File(outside+"/absolute", "x"),
	))))
	require.NoError(t, err)
	assert.Empty(t, listFiles(t, os.DirFS(outside)))
	assert.Contains(t, listFiles(t, overlay), "app/node_modules/one/link/file")
}

func TestTheStrongestChecksumMustMatch(t *testing.T) {
	tarball := testnpm.Tarball(t, testnpm.File("package/package.json", manifestOfOne))
	sum := sha1.Sum(tarball)
	weak := "sha1-" + base64.StdEncoding.EncodeToString(sum[:])
	for integrity, matches := range map[string]bool{weak: true, weak + " " + testnpm.Integrity(nil): false, testnpm.Integrity(nil): false} {
		f := newFixture(t)
		f.public.PublishTarball(manifestOfOne, tarball)
		_, err := f.install(lockedOne("", integrity))
		if matches {
			require.NoError(t, err)
			continue
		}
		require.EqualError(t, err, "one@1.0.0 cannot be installed: its tarball does not match its integrity in the lock file")
		assert.True(t, source.IsPermanent(err))
		left, _ := os.ReadDir(f.cacheDir)
		assert.Empty(t, left)
	}
}

func TestARegistryThatMisbehaves(t *testing.T) {
	for _, c := range []struct {
		says      string
		permanent bool
		answer    func(http.ResponseWriter)
	}{
		{"does not match its integrity", true, func(w http.ResponseWriter) { fmt.Fprint(w, "<html>Sign in</html>") }},
		{"503 Service Unavailable", false, func(w http.ResponseWriter) { w.WriteHeader(http.StatusServiceUnavailable) }},
		{"larger than 128 MiB", true, func(w http.ResponseWriter) { w.Header().Set("Content-Length", "200000000") }},
		{"larger than 128 MiB", true, func(w http.ResponseWriter) {
			for chunk := strings.Repeat("x", 1<<20); ; {
				if _, err := io.WriteString(w, chunk); err != nil {
					return
				}
			}
		}},
		{"the reply was cut off", false, func(w http.ResponseWriter) {
			w.Header().Set("Content-Length", "100")
			fmt.Fprint(w, "\x1f\x8b")
		}},
	} {
		f := newFixture(t)
		f.public.SetFront(func(w http.ResponseWriter, _ *http.Request) bool {
			c.answer(w)
			return true
		})
		_, err := f.install(lockedOne("", testnpm.Integrity(nil)))
		require.ErrorContains(t, err, c.says)
		assert.Equal(t, c.permanent, source.IsPermanent(err), c.says)
	}
}

func TestTheAddressPolicyHolds(t *testing.T) {
	f := newFixture(t)
	f.allowed = nil
	_, err := f.install(lockedOne(f.public.URL+"/one/-/one-1.0.0.tgz", f.public.Publish(manifestOfOne, nil)))
	require.ErrorContains(t, err, "127.0.0.1 is a loopback or link-local address")
	assert.True(t, source.IsPermanent(err))
	assert.Empty(t, f.public.Requests())
}

func TestTheTokenGoesOnlyToItsRegistry(t *testing.T) {
	const tarball = "/one/-/one-1.0.0.tgz"
	anonymous := []testnpm.Request{{Path: tarball}}
	withToken := []testnpm.Request{{Path: tarball, Authorization: "Bearer hunter2"}}
	type requests struct{ public, private, other []testnpm.Request }
	for name, c := range map[string]struct {
		resolved string
		// private is what the private registry does: "has" the package, "lacks" it, or "redirects" to the other.
		private string
		want    requests
	}{
		"no URL":                         {"", "has", requests{private: withToken}},
		"a URL of the public registry":   {"https://registry.npmjs.org/any/path", "has", requests{private: withToken}},
		"a public package":               {"", "lacks", requests{private: withToken, public: anonymous}},
		"a URL of the private registry":  {"PRIVATE" + tarball, "has", requests{private: withToken}},
		"a URL at another port":          {"OTHER" + tarball, "has", requests{other: anonymous}},
		"a redirect to a storage server": {"", "redirects", requests{private: withToken, other: anonymous}},
	} {
		f := newFixture(t)
		private := testnpm.New(t)
		other := testnpm.New(t)
		integrity := f.public.Publish(manifestOfOne, nil)
		other.Publish(manifestOfOne, nil)
		switch c.private {
		case "has":
			private.Publish(manifestOfOne, nil)
		case "redirects":
			private.SetFront(func(w http.ResponseWriter, r *http.Request) bool {
				http.Redirect(w, r, other.URL+tarball, http.StatusTemporaryRedirect)
				return true
			})
		}
		f.private = f.registryAt(private.URL+"/\n", "hunter2\n")
		_, err := f.install(lockedOne(strings.NewReplacer("PRIVATE", private.URL, "OTHER", other.URL).Replace(c.resolved), integrity))
		require.NoError(t, err, name)
		assert.Equal(t, c.want, requests{f.public.Requests(), private.Requests(), other.Requests()}, name)
	}
}

func TestNoErrorHoldsTheTokenOrTheRegistrysPath(t *testing.T) {
	for _, answer := range []string{
		"HTTP/1.1 401 not hunter2\r\nContent-Length: 7\r\n\r\nhunter2",
		"HTTP/1.1 302 Found\r\nLocation: gopher://hunter2/hunter2\r\n\r\n",
		"HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\n0\r\nhunter2\r\n\r\n",
		"hunter2\r\n\r\n",
	} {
		f := newFixture(t)
		f.public.SetFront(func(w http.ResponseWriter, _ *http.Request) bool {
			connection, _, _ := http.NewResponseController(w).Hijack()
			fmt.Fprint(connection, answer)
			return connection.Close() == nil
		})
		f.private = f.registryAt(f.public.URL+"/hunter2", "hunter2")
		_, err := f.install(lockedOne("", testnpm.Integrity(nil)))
		require.ErrorContains(t, err, "downloading it from 127.0.0.1")
		assert.NotContains(t, diag.FromError(err).Message(), "hunter2")
	}
}
