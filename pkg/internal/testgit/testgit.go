// Package testgit serves a real repository on loopback for tests, with the git program.
package testgit

import (
	"encoding/pem"
	"io"
	"log"
	"net/http"
	"net/http/cgi"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/require"
)

// These are the credentials that the HTTPS server requires.
const (
	Username = "deployer"
	Password = "hunter2-git"
)

// Repository is a git repository with the branch main. It is served over HTTP without credentials, and
// over HTTPS with them.
type Repository struct {
	// Dir is its work tree.
	Dir string
	// URL and SecureURL are its addresses, and CA is the latter's certificate.
	URL, SecureURL string
	CA             []byte
	// Polls counts the requests for its references, and Clones those for a pack.
	Polls, Clones atomic.Int32

	t     testing.TB
	front atomic.Pointer[func(http.ResponseWriter, *http.Request)]
}

// New starts an empty repository.
func New(t testing.TB) *Repository {
	r := &Repository{t: t, Dir: filepath.Join(t.TempDir(), "repo")}
	require.NoError(t, os.Mkdir(r.Dir, 0o755))
	r.Git("init", "--quiet", "--initial-branch", "main")
	program, err := exec.LookPath("git")
	require.NoError(t, err)
	backend := &cgi.Handler{
		Path: program, Args: []string{"http-backend"}, Stderr: io.Discard, Logger: log.New(io.Discard, "", 0),
		Env: []string{"GIT_PROJECT_ROOT=" + filepath.Dir(r.Dir), "GIT_HTTP_EXPORT_ALL=1"},
	}
	handler := http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		if front := r.front.Load(); front != nil {
			(*front)(w, request)
			return
		}
		user, password, _ := request.BasicAuth()
		switch {
		case request.TLS != nil && (user != Username || password != Password):
			http.Error(w, "not for "+password, http.StatusUnauthorized)
			return
		case request.Method == http.MethodPost:
			r.Clones.Add(1)
		default:
			r.Polls.Add(1)
		}
		backend.ServeHTTP(w, request)
	})
	open := httptest.NewServer(handler)
	secure := httptest.NewUnstartedServer(handler)
	secure.Config.ErrorLog = backend.Logger
	secure.StartTLS()
	t.Cleanup(open.Close)
	t.Cleanup(secure.Close)
	r.URL = open.URL + "/repo"
	r.SecureURL = secure.URL + "/repo"
	r.CA = pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: secure.Certificate().Raw})
	return r
}

// GoDown has the handler answer every request in place of git, until Recover is called.
func (r *Repository) GoDown(handler func(http.ResponseWriter, *http.Request)) {
	r.front.Store(&handler)
}

// Recover ends what GoDown has begun.
func (r *Repository) Recover() { r.front.Store(nil) }

// Git runs git in the work tree, without the user's own settings.
func (r *Repository) Git(args ...string) string {
	r.t.Helper()
	author := []string{"-c", "user.name=test", "-c", "user.email=test@example.test"}
	command := exec.CommandContext(r.t.Context(), "git", append(author, args...)...)
	command.Dir = r.Dir
	command.Env = []string{"PATH=" + os.Getenv("PATH"), "GIT_CONFIG_NOSYSTEM=1"}
	output, err := command.CombinedOutput()
	require.NoError(r.t, err, "%s", output)
	return strings.TrimSpace(string(output))
}

// Push writes the files, commits all in the work tree, and returns the commit.
func (r *Repository) Push(files map[string]string) string {
	r.t.Helper()
	for name, text := range files {
		file := filepath.Join(r.Dir, name)
		require.NoError(r.t, os.MkdirAll(filepath.Dir(file), 0o755))
		require.NoError(r.t, os.WriteFile(file, []byte(text), 0o644))
	}
	r.Git("add", "--all")
	r.Git("commit", "--quiet", "--allow-empty", "--message", "change")
	return r.Git("rev-parse", "HEAD")
}
