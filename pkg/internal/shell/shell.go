// Package shell runs the commands of build steps, and package managers, on this machine.
package shell

import (
	"context"
	"errors"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"time"

	"github.com/wskctl/wskctl/pkg/internal/entity"
)

const (
	// lingerTime is how long to wait for the output of a daemon that a command has left running.
	lingerTime = time.Second
	// minParallel is how many commands may run at once even on a small machine, since most builds wait
	// for downloads.
	minParallel = 4
)

var colorCodes = regexp.MustCompile(`\x1b\[[0-9;]*[mK]`)

// Shell runs commands with sh, or with cmd on Windows. It is safe for concurrent use.
type Shell struct {
	root    string
	environ []string
	turns   chan struct{}
}

// New returns a Shell for the file system whose root is the given directory.
// Commands get the variables of environ, except the credentials for OpenWhisk,
// which a third party's install script must not see.
func New(root string, environ []string) *Shell {
	return &Shell{root: root, environ: WithoutCredentials(environ), turns: make(chan struct{}, max(runtime.GOMAXPROCS(0), minParallel))}
}

// WithoutCredentials returns a copy of an environment that lacks the credentials for OpenWhisk, and aio's tokens.
// The copy is never nil, because exec takes nil for the process's own environment.
func WithoutCredentials(environ []string) []string {
	return slices.DeleteFunc(append([]string{}, environ...), func(variable string) bool {
		name, _, _ := strings.Cut(strings.ToUpper(variable), "=")
		return name == "WHISK_AUTH" || name == "WHISK_TOKEN" || name == "APIGW_ACCESS_TOKEN" || entity.IsAioTokenVariable(name)
	})
}

// With returns a Shell whose commands also get these variables, which may be credentials.
func (s *Shell) With(variables ...string) *Shell {
	return &Shell{root: s.root, environ: slices.Concat(s.environ, variables), turns: s.turns}
}

// Run runs a command, with no input, in a directory of the file system. If it
// fails, output is the end of what it printed. When ctx ends, the command is
// killed along with all that it started.
func (s *Shell) Run(ctx context.Context, dir, command string) (output string, err error) {
	output, err = s.Capture(ctx, dir, command)
	if err == nil {
		return "", nil
	}
	return output, err
}

// Capture is like Run, but returns the output on success too.
func (s *Shell) Capture(ctx context.Context, dir, command string) (output string, err error) {
	return s.run(ctx, newCommand(ctx, command), filepath.Join(s.root, filepath.FromSlash(dir)))
}

// Exec is like Run, but starts a program itself, so that no shell reads the arguments. The program
// and the directory are paths of the operating system, and the output is returned on success too.
func (s *Shell) Exec(ctx context.Context, dir, program string, args ...string) (output string, err error) {
	return s.run(ctx, newProcess(ctx, program, args...), dir)
}

// Find returns the path of a program on the PATH that commands get, which need not be this process's.
// It skips relative directories, so that a project cannot supply the program.
func (s *Shell) Find(name string) (program string, found bool) {
	var dirs []string
	for _, variable := range s.environ {
		key, value, _ := strings.Cut(variable, "=")
		if key == "PATH" || runtime.GOOS == "windows" && strings.EqualFold(key, "PATH") {
			dirs = filepath.SplitList(value)
		}
	}
	for _, dir := range dirs {
		program, err := exec.LookPath(filepath.Join(dir, name))
		if err == nil && filepath.IsAbs(program) {
			return program, true
		}
	}
	return "", false
}

func (s *Shell) run(ctx context.Context, cmd *exec.Cmd, dir string) (output string, err error) {
	select {
	case s.turns <- struct{}{}:
		defer func() { <-s.turns }()
	case <-ctx.Done():
		return "", context.Cause(ctx)
	}
	var printed tail
	cmd.Dir = dir
	cmd.Env = s.environ
	if cmd.Stdout == nil {
		cmd.Stdout = &printed
	}
	cmd.Stderr = &printed
	cmd.WaitDelay = lingerTime
	err = cmd.Run()
	if ctx.Err() != nil {
		return "", context.Cause(ctx)
	}
	if errors.Is(err, exec.ErrWaitDelay) {
		err = nil
	}
	return colorCodes.ReplaceAllString(printed.String(), ""), err
}
