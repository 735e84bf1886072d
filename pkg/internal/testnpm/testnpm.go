// Package testnpm serves an npm registry on loopback for tests. npm itself can install from it.
package testnpm

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"crypto/sha512"
	"encoding/base64"
	"encoding/json"
	"maps"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/require"
)

// Registry holds the packages that a test has published.
type Registry struct {
	// URL has no slash at its end.
	URL string

	t testing.TB

	mu sync.Mutex
	// documents has the versions of each package, and tarballs has their contents by path.
	documents map[string]map[string]map[string]any
	tarballs  map[string][]byte
	requests  []Request
	front     func(http.ResponseWriter, *http.Request) (answered bool)
}

// Request is one that the registry has received.
type Request struct{ Path, Authorization string }

// New starts an empty registry.
func New(t testing.TB) *Registry {
	r := &Registry{t: t, documents: map[string]map[string]map[string]any{}, tarballs: map[string][]byte{}}
	server := httptest.NewServer(r)
	t.Cleanup(server.Close)
	r.URL = server.URL
	return r
}

// SetFront has a function see each request first, and perhaps answer it.
func (r *Registry) SetFront(front func(http.ResponseWriter, *http.Request) (answered bool)) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.front = front
}

// Requests returns those since the last call.
func (r *Registry) Requests() []Request {
	r.mu.Lock()
	defer r.mu.Unlock()
	requests := r.requests
	r.requests = nil
	return requests
}

// ServeHTTP implements http.Handler.
func (r *Registry) ServeHTTP(w http.ResponseWriter, request *http.Request) {
	name := strings.TrimPrefix(request.URL.Path, "/")
	r.mu.Lock()
	r.requests = append(r.requests, Request{request.URL.Path, request.Header.Get("Authorization")})
	front := r.front
	tarball := r.tarballs[name]
	versions := maps.Clone(r.documents[name])
	r.mu.Unlock()
	switch {
	case front != nil && front(w, request):
	case tarball != nil:
		_, _ = w.Write(tarball)
	case versions != nil:
		w.Header().Set("Content-Type", "application/json")
		_ = json.NewEncoder(w).Encode(map[string]any{"name": name, "versions": versions})
	default:
		http.NotFound(w, request)
	}
}

// Publish adds a package with a package.json and other files, and returns its integrity.
func (r *Registry) Publish(manifest string, files map[string]string) (integrity string) {
	r.t.Helper()
	all := map[string]string{"package.json": manifest}
	maps.Copy(all, files)
	var entries []Entry
	for _, name := range slices.Sorted(maps.Keys(all)) {
		entries = append(entries, File("package/"+name, all[name]))
	}
	return r.PublishTarball(manifest, Tarball(r.t, entries...))
}

// PublishTarball adds a package whose tarball may be anything, and returns its integrity.
func (r *Registry) PublishTarball(manifest string, tarball []byte) (integrity string) {
	r.t.Helper()
	var document map[string]any
	require.NoError(r.t, json.Unmarshal([]byte(manifest), &document))
	name := document["name"].(string)
	version := document["version"].(string)
	file := name + "/-/" + path.Base(name) + "-" + version + ".tgz"
	integrity = Integrity(tarball)
	document["dist"] = map[string]string{"tarball": r.URL + "/" + file, "integrity": integrity}

	r.mu.Lock()
	defer r.mu.Unlock()
	if r.documents[name] == nil {
		r.documents[name] = map[string]map[string]any{}
	}
	r.documents[name][version] = document
	r.tarballs[file] = tarball
	return integrity
}

// Mirror adds the packages of a lock file, which npm gets from this machine's own registry.
func (r *Registry) Mirror(lockFile string) {
	r.t.Helper()
	data, err := os.ReadFile(lockFile)
	require.NoError(r.t, err)
	var lock struct {
		Packages map[string]struct{ Version string }
	}
	require.NoError(r.t, json.Unmarshal(data, &lock))
	args := []string{"pack", "--json", "--prefer-offline", "--ignore-scripts"}
	for key, entry := range lock.Packages {
		if name, ok := strings.CutPrefix(key, "node_modules/"); ok {
			args = append(args, name+"@"+entry.Version)
		}
	}
	command := exec.CommandContext(r.t.Context(), "npm", args...)
	command.Dir = r.t.TempDir()
	output, err := command.Output()
	require.NoError(r.t, err, "%s", output)
	var packed []json.RawMessage
	require.NoError(r.t, json.Unmarshal(output, &packed))
	for _, manifest := range packed {
		var fields struct{ Filename string }
		require.NoError(r.t, json.Unmarshal(manifest, &fields))
		tarball, err := os.ReadFile(filepath.Join(command.Dir, fields.Filename))
		require.NoError(r.t, err)
		r.PublishTarball(string(manifest), tarball)
	}
}

// Npm runs npm in a directory, against this registry and with an empty cache.
func (r *Registry) Npm(dir string, args ...string) {
	r.t.Helper()
	flags := []string{"--registry", r.URL, "--cache", r.t.TempDir(), "--ignore-scripts", "--no-audit", "--no-fund", "--no-update-notifier"}
	command := exec.CommandContext(r.t.Context(), "npm", append(args, flags...)...)
	command.Dir = dir
	command.Env = []string{"PATH=" + os.Getenv("PATH"), "HOME=" + r.t.TempDir()}
	output, err := command.CombinedOutput()
	require.NoError(r.t, err, "%s", output)
}

// Entry is one of a tarball's.
type Entry struct {
	tar.Header
	Text string
}

// File returns the entry of a regular file.
func File(name, text string) Entry {
	return Entry{tar.Header{Typeflag: tar.TypeReg, Name: name, Mode: 0o644, Size: int64(len(text))}, text}
}

// Tarball returns a tar.gz of the entries.
func Tarball(t testing.TB, entries ...Entry) []byte {
	t.Helper()
	var data bytes.Buffer
	compressed := gzip.NewWriter(&data)
	archive := tar.NewWriter(compressed)
	for _, entry := range entries {
		require.NoError(t, archive.WriteHeader(&entry.Header))
		_, err := archive.Write([]byte(entry.Text))
		require.NoError(t, err)
	}
	_ = archive.Close() // It fails if the last entry claims more than it has, which a test may want.
	require.NoError(t, compressed.Close())
	return data.Bytes()
}

// Integrity returns what a lock file has for a tarball.
func Integrity(tarball []byte) string {
	sum := sha512.Sum512(tarball)
	return "sha512-" + base64.StdEncoding.EncodeToString(sum[:])
}
