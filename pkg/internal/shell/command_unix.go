//go:build unix

package shell

import (
	"context"
	"os/exec"
	"syscall"
)

// newCommand gives the command a session of its own. That makes it a process
// group, and takes the terminal away, so that a prompt fails rather than waits.
func newCommand(ctx context.Context, command string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, "sh", "-c", command)
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) }
	return cmd
}
