package provenance_test

import (
	"os"
	"os/exec"
	"os/user"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/wskctl/wskctl/pkg/internal/provenance"
)

type repository struct {
	provenance.Checkout

	t *testing.T
}

// newDirectory returns a directory that is in no repository, for a user without git's settings.
func newDirectory(t *testing.T) repository {
	dir := t.TempDir()
	environ := []string{"PATH=" + os.Getenv("PATH"), "HOME=" + t.TempDir(), "GIT_CONFIG_NOSYSTEM=1", "GIT_CEILING_DIRECTORIES=" + filepath.Dir(dir)}
	return repository{provenance.Checkout{Dir: dir, Environ: environ}, t}
}

func newRepository(t *testing.T) repository {
	r := newDirectory(t)
	r.git("init")
	r.write(".gitattributes", "*.js filter=spy\n")
	r.write(".gitignore", "dist\n")
	r.write("main.js", "one\n")
	r.commit()
	return r
}

func (r repository) git(args ...string) string {
	cmd := exec.CommandContext(r.t.Context(), "git", args...)
	cmd.Dir = r.Dir
	cmd.Env = r.Environ
	output, err := cmd.CombinedOutput()
	require.NoError(r.t, err, "%s", output)
	return strings.TrimSpace(string(output))
}

func (r repository) commit() {
	r.git("add", ".")
	r.git("-c", "user.name=Test", "-c", "user.email=test@example.com", "commit", "-m", "Change")
}

func (r repository) write(name, text string) {
	require.NoError(r.t, os.WriteFile(filepath.Join(r.Dir, name), []byte(text), 0o700))
}

// touch makes git read a file again.
func (r repository) touch(name string, age time.Duration) {
	require.NoError(r.t, os.Chtimes(filepath.Join(r.Dir, name), time.Time{}, time.Now().Add(-age)))
}

func TestCommitAndDirt(t *testing.T) {
	assert.Empty(t, newDirectory(t).Commit(t.Context()))

	r := newRepository(t)
	assert.Equal(t, r.git("rev-parse", "HEAD"), r.Commit(t.Context()))
	r.write("dist", "ignored")
	assert.False(t, r.IsDirty(t.Context()))
	r.write("new.yaml", "untracked")
	assert.True(t, r.IsDirty(t.Context()))
	r.commit()
	assert.False(t, r.IsDirty(t.Context()))
	r.write("main.js", "two\n")
	assert.True(t, r.IsDirty(t.Context()))
}

func TestAuthor(t *testing.T) {
	r := newRepository(t)
	current, err := user.Current()
	require.NoError(t, err)
	assert.Equal(t, current.Username, r.Author(t.Context()))
	r.Environ = append(r.Environ, "GITHUB_ACTOR=actor")
	assert.Equal(t, "actor", r.Author(t.Context()))
	r.git("config", "user.name", "Git User")
	assert.Equal(t, "Git User", r.Author(t.Context()))
}

func TestARepositoryCannotRunCommands(t *testing.T) {
	for _, setting := range []string{"core.fsmonitor", "filter.spy.clean", "filter.spy.process", "core.hooksPath"} {
		t.Run(setting, func(t *testing.T) {
			r := newRepository(t)
			hooks := newDirectory(t)
			trace := filepath.Join(hooks.Dir, "ran")
			hooks.write("post-index-change", "#!/bin/sh\ntouch '"+trace+"'\nexit 1\n")
			value := filepath.Join(hooks.Dir, "post-index-change")
			if setting == "core.hooksPath" {
				value = hooks.Dir
			}
			r.git("config", setting, value)
			r.git("config", "filter.spy.required", "true")
			r.touch("main.js", time.Hour)

			assert.NotEmpty(t, r.Commit(t.Context()))
			assert.False(t, r.IsDirty(t.Context()))
			assert.NoFileExists(t, trace)

			// A plain git status does run it, and may fail for that.
			r.git("config", "filter.spy.required", "false")
			status := exec.CommandContext(t.Context(), "git", "-C", r.Dir, "status")
			status.Env = r.Environ
			_ = status.Run()
			assert.FileExists(t, trace)
		})
	}
}
