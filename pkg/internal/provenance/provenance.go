// Package provenance finds out which commit a project is deployed from, and by whom. It asks git,
// and keeps git from running the commands that a repository's configuration can name. What it
// cannot find out is left empty, since a project need not be in a repository.
package provenance

import (
	"cmp"
	"context"
	"os/exec"
	"os/user"
	"slices"
	"strings"

	"github.com/wskctl/wskctl/pkg/internal/shell"
)

// Checkout is a directory that may be in a git repository.
type Checkout struct {
	Dir string
	// Environ has the variables of the process, in the form of os.Environ.
	Environ []string
}

// Commit returns the commit that is checked out.
func (c Checkout) Commit(ctx context.Context) string {
	commit, _ := c.git(ctx, "rev-parse", "--verify", "--quiet", "HEAD")
	return commit
}

// IsDirty reports whether the repository has changes, or new files that it does not ignore. It is
// slow in a large repository. A tree that cannot be compared does not pass for a clean one.
func (c Checkout) IsDirty(ctx context.Context) bool {
	// To compare a file, git would pipe it through the filters that the repository defines.
	args := []string{"-c", "core.fsmonitor="}
	filters, _ := c.git(ctx, "config", "--null", "--name-only", "--get-regexp", `^filter\.`)
	for name := range strings.FieldsFuncSeq(filters, func(r rune) bool { return r == 0 }) {
		if strings.Contains(name, "=") {
			// Such a name cannot be overridden with -c.
			return true
		}
		args = append(args, "-c", name+"=")
	}
	// Each submodule has filters of its own, so only its commit is compared.
	changes, err := c.git(ctx, append(args, "status", "--porcelain", "--untracked-files=normal", "--ignore-submodules=dirty")...)
	return err != nil || changes != ""
}

// Author returns git's user, else the person who started the CI job, else the user of the operating system.
func (c Checkout) Author(ctx context.Context) string {
	name, _ := c.git(ctx, "config", "--get", "user.name")
	for _, variable := range []string{
		"GITHUB_TRIGGERING_ACTOR", "GITHUB_ACTOR", "GITLAB_USER_LOGIN", "BUILDKITE_BUILD_CREATOR", "CIRCLE_USERNAME", "BUILD_REQUESTEDFOR",
	} {
		name = cmp.Or(name, c.getenv(variable))
	}
	if name != "" {
		return name
	}
	if current, err := user.Current(); err == nil {
		return current.Username
	}
	return ""
}

func (c Checkout) getenv(name string) string {
	for _, variable := range slices.Backward(c.Environ) {
		if value, found := strings.CutPrefix(variable, name+"="); found {
			return value
		}
	}
	return ""
}

// git returns what a git command prints, or an empty string if it fails.
func (c Checkout) git(ctx context.Context, args ...string) (string, error) {
	cmd := exec.CommandContext(ctx, "git", args...)
	cmd.Dir = c.Dir
	cmd.Env = append(shell.WithoutCredentials(c.Environ),
		// A write to the index would run a hook.
		"GIT_OPTIONAL_LOCKS=0",
		// A partial clone would fetch what it lacks, with a program that the repository may name.
		"GIT_NO_LAZY_FETCH=1", "GIT_ALLOW_PROTOCOL=none",
	)
	output, err := cmd.Output()
	if err != nil {
		return "", err
	}
	return strings.TrimSpace(string(output)), nil
}
