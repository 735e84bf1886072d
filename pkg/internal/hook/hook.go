// Package hook runs a project's hooks on this machine.
package hook

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/wskctl/wskctl/pkg/internal/diag"
	"github.com/wskctl/wskctl/pkg/internal/entity"
	"github.com/wskctl/wskctl/pkg/internal/lazyregexp"
	"github.com/wskctl/wskctl/pkg/internal/manifest/resource"
	"github.com/wskctl/wskctl/pkg/internal/redact"
	"github.com/wskctl/wskctl/pkg/internal/shell"
)

// activeVariable lists the directories whose hooks are running, so that a hook can call wskctl itself.
const activeVariable = "WSKCTL_ACTIVE_HOOKS"

// These are results of a hook.
const (
	done      entity.JSON = "true"
	undecided entity.JSON = "null"
)

// secretName matches the names of the process's own variables whose values are kept out of a hook's output.
var secretName = lazyregexp.New(`(?i)AUTH$|SECRET|TOKEN|PASSWORD|_KEY`)

// Runner runs hooks. It is safe for concurrent use.
type Runner struct {
	root    string
	environ []string
}

// New returns a Runner for the file system whose root is the given directory. Hooks get the variables of environ.
func New(root string, environ []string) *Runner { return &Runner{root: root, environ: environ} }

// IsCaller reports whether this process was started by one of the hooks that run in a directory of the file system.
func (r *Runner) IsCaller(dir string) bool {
	return slices.Contains(filepath.SplitList(r.variable(activeVariable)), r.onDisk(dir))
}

// RunHook runs a hook with further variables, which those of the process override. The output is the end
// of what it printed, without the secrets among the variables.
func (r *Runner) RunHook(ctx context.Context, h resource.Hook, variables map[string]string) (result entity.JSON, output string, err error) {
	var environ []string
	for name, value := range variables {
		environ = append(environ, name+"="+value)
	}
	dir := r.onDisk(h.Dir)
	environ = append(environ, r.environ...)
	sh := shell.New(r.root, environ)
	if h.Stage >= resource.BeforeDeploy {
		// Unlike a build, which may run a third party's install scripts, these are there to work with the server.
		sh = sh.With(environ...)
	}
	node, hasNode := sh.Find("node")
	sh = sh.With(r.prepend("PATH", filepath.Join(dir, "node_modules", ".bin")), r.prepend(activeVariable, dir))

	result = undecided
	if h.Script != "" && !hasNode {
		return "", "", diag.Advise(errors.New("node is not on the PATH"), "install Node.js")
	} else if h.Script != "" {
		result, output, err = runScript(ctx, sh, node, dir, h)
	}
	if err == nil && result == undecided && h.Command != "" {
		var printed string
		printed, err = sh.Capture(ctx, h.Dir, h.Command)
		output = strings.TrimSpace(output + "\n" + printed)
		result = done
	}
	return result, r.redactor(h, variables).Redact(output), err
}

// runScript passes the input in a file, since it may hold secrets and others can see a command line.
func runScript(ctx context.Context, sh *shell.Shell, node, dir string, h resource.Hook) (result entity.JSON, output string, err error) {
	temporary, err := os.MkdirTemp("", "wskctl-hook-")
	if err != nil {
		return "", "", fmt.Errorf("making a temporary directory: %w", err)
	}
	defer os.RemoveAll(temporary)
	script := filepath.Join(temporary, "hook.cjs")
	input := filepath.Join(temporary, "input.json")
	resultFile := filepath.Join(temporary, "result.json")
	if err := errors.Join(os.WriteFile(script, []byte(h.Script), 0o600), os.WriteFile(input, []byte(h.Input), 0o600)); err != nil {
		return "", "", fmt.Errorf("writing its input: %w", err)
	}
	output, err = sh.Exec(ctx, dir, node, script, input, resultFile)
	if err != nil {
		return "", output, err
	}
	data, err := os.ReadFile(resultFile)
	if errors.Is(err, fs.ErrNotExist) { // The project's code has ended the process, with success.
		return done, output, nil
	}
	return entity.JSON(data), output, err
}

func (r *Runner) redactor(h resource.Hook, variables map[string]string) redact.Redactor {
	var secrets []entity.JSON
	add := func(name, value string) {
		if secret := entity.String(value); redact.IsDistinctive(secret) && !slices.Contains(h.Public, strings.ToUpper(name)) {
			secrets = append(secrets, secret)
		}
	}
	for _, value := range h.Secrets {
		add("", value)
	}
	for name, value := range variables {
		add(name, value)
	}
	for _, variable := range r.environ {
		if name, value, _ := strings.Cut(variable, "="); secretName().MatchString(name) {
			add(name, value)
		}
	}
	return redact.OfValues(secrets...)
}

func (r *Runner) onDisk(dir string) string { return filepath.Join(r.root, filepath.FromSlash(dir)) }

// variable ignores case, as Windows does.
func (r *Runner) variable(name string) string {
	for _, variable := range slices.Backward(r.environ) {
		if key, value, _ := strings.Cut(variable, "="); strings.EqualFold(key, name) {
			return value
		}
	}
	return ""
}

// prepend returns a variable that is a list of directories, with one more at its start.
func (r *Runner) prepend(name, dir string) string {
	dirs := append([]string{dir}, filepath.SplitList(r.variable(name))...)
	return name + "=" + strings.Join(dirs, string(filepath.ListSeparator))
}
